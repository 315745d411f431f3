"""One moment of a SixCards game, as a spectator or one player knows it."""

from dataclasses import dataclass

import numpy as np

from cards_env.cards.six.deck import subject_name
from cards_env.cards.six.game import EMPTY, FACE_DOWN, FACE_UP, SEATS, UNSEEN, WALL, SixCardsGame
from cards_env.files.storage import Arrays
from cards_env.text import decode

MARKS = {WALL: "###", UNSEEN: " ~ ", EMPTY: " . ", FACE_DOWN: " ? "}


@dataclass(frozen=True)
class Scene:
    """The lists have an entry for each seat, which is None where the viewer does not know it."""

    map: np.ndarray  # (rows, columns), as in an observation
    explored: np.ndarray  # the same, with the most that any player in view knows of each square
    players: list[tuple[int, int] | None]  # row and column
    hands: list[list[int] | None]
    proposals: list[int | None]  # the run or the suit that each proposed last
    speech: list[str]
    status: str
    hand_size: int

    @classmethod
    def of_seat(cls, game: SixCardsGame, seat: str, seen: Arrays, status: str) -> "Scene":
        order, squares = 1 if seat == SEATS[0] else -1, game.map(seen).copy()
        players, hands = [square_of(game, seen), None][::order], [game.cards_held(seen), None][::order]
        proposals = [subject_in(game, seen, name) for name in ("proposal_said", "proposal_heard")][::order]
        return cls(
            squares, squares, players, hands, proposals, ["", words_heard(game, seen)][::order], status, game.hand
        )

    @classmethod
    def of_spectator(
        cls, game: SixCardsGame, seen: list[Arrays], card_at: np.ndarray, speech: list[str], status: str
    ) -> "Scene":
        explored, cards = np.maximum(*map(game.map, seen)), card_at.reshape(game.rows, game.columns)
        squares = np.select([explored == WALL, cards < 0], [WALL, EMPTY], FACE_UP + cards.astype(int))
        proposals = [subject_in(game, own, "proposal_said") for own in seen]
        return cls(
            squares, explored, [square_of(game, own) for own in seen], [game.cards_held(own) for own in seen],
            proposals, speech, status, game.hand,
        )  # fmt: skip

    def text(self) -> str:
        marks, lines = {}, []
        for number, (seat, square, hand, said) in enumerate(
            zip(SEATS, self.players, self.hands, self.speech, strict=True)
        ):
            about = "unseen"
            if square is not None and hand is not None:
                marks[square] = "[*]" if square in marks else f"[{number}]"
                on = f", on {subject_name(self.map[square] - FACE_UP)}" if self.map[square] >= FACE_UP else ""
                about = (
                    f"row {square[0]}, column {square[1]}{on}, holds {' '.join(map(subject_name, hand)) or 'nothing'}"
                )
            lines.append(f"{seat}: {about}{f', says {said!r}' * bool(said)}")
        return "\n".join([map_text(self.map, marks), self.status, *lines])


def map_text(squares: np.ndarray, marks: dict[tuple[int, int], str]) -> str:
    """Three characters a square, with the numbers of the rows and columns. `marks` cover what is on their squares."""
    grid = [[MARKS.get(code) or f"{subject_name(code - FACE_UP):^3}" for code in row] for row in squares.tolist()]
    for (row, column), mark in marks.items():
        grid[row][column] = mark
    head = " " * 4 + "".join(f"{column:^3}" for column in range(squares.shape[1]))
    return "\n".join([head, *(f"{number:>3} {''.join(row)}" for number, row in enumerate(grid))])


def square_of(game: SixCardsGame, seen: Arrays) -> tuple[int, int]:
    row, column = game.field(seen, "square").tolist()
    return row, column


def subject_in(game: SixCardsGame, seen: Arrays, field: str) -> int | None:
    (number,) = game.field(seen, field).tolist()
    return number - 1 if number else None


def words_heard(game: SixCardsGame, seen: Arrays) -> str:
    """What the partner said on the last move, on one line."""
    return " ".join(decode(seen["message"]).split() if game.english else map(game.words, game.just_heard(seen)))
