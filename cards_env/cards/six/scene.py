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
    players: list[tuple[int, int] | None]  # row and column
    hands: list[list[int] | None]
    speech: list[str]
    status: str

    @classmethod
    def of_seat(cls, game: SixCardsGame, seat: str, seen: Arrays, status: str) -> "Scene":
        heard = decode(seen["message"]) if game.english else "".join(map(game.words, game.just_heard(seen)))
        order = 1 if seat == SEATS[0] else -1
        players, hands = [_square(game, seen), None], [game.cards_held(seen), None]
        return cls(game.map(seen).copy(), players[::order], hands[::order], ["", heard][::order], status)

    @classmethod
    def of_spectator(
        cls, game: SixCardsGame, seen: list[Arrays], card_at: np.ndarray, speech: list[str], status: str
    ) -> "Scene":
        is_wall, cards = game.map(seen[0]) == WALL, card_at.reshape(game.rows, game.columns)
        squares = np.select([is_wall, cards < 0], [WALL, EMPTY], FACE_UP + cards.astype(int))
        return cls(
            squares, [_square(game, own) for own in seen], [game.cards_held(own) for own in seen], speech, status
        )

    def text(self) -> str:
        grid = [[MARKS.get(code) or f"{subject_name(code - FACE_UP):<3}" for code in row] for row in self.map.tolist()]
        lines = []
        for number, (seat, square, hand, said) in enumerate(
            zip(SEATS, self.players, self.hands, self.speech, strict=True)
        ):
            about = "unseen"
            if square is not None and hand is not None:
                grid[square[0]][square[1]] = "[*]" if self.players[0] == self.players[1] else f"[{number}]"
                on = f", on {subject_name(self.map[square] - FACE_UP)}" if self.map[square] >= FACE_UP else ""
                about = (
                    f"row {square[0]}, column {square[1]}{on}, holds {' '.join(map(subject_name, hand)) or 'nothing'}"
                )
            lines.append(f"{seat}: {about}{f', says {said!r}' * bool(said)}")
        return "\n".join([*map("".join, grid), self.status, *lines])


def _square(game: SixCardsGame, seen: Arrays) -> tuple[int, int]:
    row, column = game.field(seen, "square").tolist()
    return row, column
