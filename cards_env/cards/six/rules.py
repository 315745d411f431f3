"""SixCards-v0: the rules over a batch."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cards_env.cards.board import Board
from cards_env.cards.six import mazes as generated
from cards_env.cards.six import moving, talking
from cards_env.cards.six.deck import CARDS, END_CARD, FIRST_CARD, FIRST_RUN, FIRST_SUIT, SUBJECTS
from cards_env.cards.six.game import SEATS, SixCardsGame
from cards_env.cards.six.messages import MOST_IN_A_TEXT, Message
from cards_env.cards.six.scene import Scene
from cards_env.cards.six.state import ANSWERED, NEW, QUESTIONS, STATEMENTS, TRUE, Frame, Player, State, Tally
from cards_env.core.kernels import BOOL, INDEX, CompiledRules, bind, like
from cards_env.errors import InputError, a_path, one_of
from cards_env.files.storage import Arrays, StrPath
from cards_env.scenes import SceneRules
from cards_env.text import decode

if TYPE_CHECKING:
    from PIL.Image import Image

FEWEST_SQUARES = CARDS + 1  # so that a card can always be dropped somewhere


class Kernels(NamedTuple):
    deal: Callable[..., None]
    step: Callable[..., None]
    overhear: dict[str, Callable[..., None]]  # by speaker


class SixCardsRules(CompiledRules, SceneRules):
    """Two players collect six consecutive cards of one suit, in a new maze every deal."""

    game: SixCardsGame
    kernels: Kernels

    def __init__(
        self,
        name: str,
        num_envs: int,
        *,
        mazes: str = "train",
        board: StrPath | Board | None = None,
        hand: int = 3,
        sight: int = 3,
        english: bool = False,
        max_cycles: int = 250,
    ) -> None:
        one_of("mazes", mazes, generated.MAZES)
        if board is not None and mazes != "train":
            raise InputError("board fixes the maze of every deal, so it does not go with mazes. Leave one out.")
        fixed = None if board is None else _fixed_board(board)
        shape = (generated.ROWS, generated.COLUMNS) if fixed is None else fixed.is_open.shape
        game = SixCardsGame(name, shape, fixed, mazes, hand, sight, english, max_cycles)
        super().__init__(game, num_envs)

        def zeros(kind: type, *shape: int) -> np.ndarray:
            return np.zeros((num_envs, *shape), kind)

        def by_seat(kind: type, *shape: int) -> np.ndarray:
            return np.zeros((2, num_envs, *shape), kind)

        one, other = (
            Player(
                zeros(np.int32), zeros(np.int64), self.actions[seat], seen["observation"], seen["action_mask"],
                zeros(np.int32, MOST_IN_A_TEXT if english else 1, 3),
            )
            for seat, seen in self.observations.items()
        )  # fmt: skip
        card_at = zeros(np.int8, game.rows * game.columns)
        self.state = State(
            Frame.of(game), (one, other), card_at, self.hidden, zeros(np.int64), zeros(bool), self.status
        )
        self.tally = Tally(by_seat(np.int32, 8), by_seat(np.int32, CARDS), by_seat(np.int32, SUBJECTS))
        self.english = None
        if english:
            from cards_env.cards.six.english import English

            self.english = English(game, self.state, self.observations)

    def bind_kernels(self) -> Kernels:
        game, state, indices, live = self.game, self.state, np.zeros(1, np.int64), self.success
        numbers = generated.MAZES[game.mazes] if game.board is None else range(0)
        is_open = np.zeros(game.rows * game.columns, bool) if game.board is None else game.board.is_open.flatten()
        mazes = moving.Mazes(numbers.start, len(numbers), is_open, np.zeros((2, len(is_open) + 1), np.int32))
        return Kernels(
            bind(moving.deal, (state, mazes), (indices, 0, indices)),
            bind(moving.step, (state, self.tally), (0, live)),
            {
                speaker: bind(talking.overhear, (state.frame, state.stepped, hearer.seen), (self._messages(speaker),))
                for speaker, hearer in zip(SEATS, state.players[::-1], strict=True)
            },
        )

    def _messages(self, seat: str) -> np.ndarray:
        return self.state.players[seat != SEATS[0]].said.reshape(self.num_envs, -1)

    def deal(self, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
        self.kernels.deal(np.ascontiguousarray(games, INDEX), key, np.ascontiguousarray(numbers, INDEX))
        for array in self.tally:
            array[:, games] = 0
        if self.english:
            self.english.clear(games)

    def step(self, live: np.ndarray) -> None:
        self.kernels.step(self.max_cycles, np.ascontiguousarray(live, BOOL))
        if self.english:
            self.english.put_into_words(self.state.stepped)

    def say(self, seat: str, index: int, text: str) -> None:
        if not self.english:
            raise InputError(f"{seat} can send text in {self.game.name} only with english=True.")
        self.english.take(seat, index, text)

    def spoken(self) -> Arrays:
        return self.english.said if self.english else {seat: self._messages(seat) for seat in SEATS}

    def overhear(self, seat: str, messages: np.ndarray) -> None:
        meant = self.english.deliver(seat, messages) if self.english else messages
        self.kernels.overhear[seat](like(self._messages(seat), meant))

    def words(self, seat: str, messages: np.ndarray) -> list[str]:
        return decode(messages) if self.english else [self.game.words(Message(*row)) for row in messages.tolist()]

    def talk_counts(self, seat: str) -> Arrays:
        number, players = SEATS.index(seat), self.state.players
        counts, reports = self.tally.counts[number], self.tally.reports[number]
        in_hands = (players[0].hand | players[1].hand)[:, None] >> np.arange(CARDS) & 1
        in_run = (FIRST_CARD[FIRST_RUN:FIRST_SUIT, None] <= np.arange(CARDS)) & (
            np.arange(CARDS) < END_CARD[FIRST_RUN:FIRST_SUIT, None]
        )
        collected = in_run[(in_hands @ in_run.T).argmax(1)]
        return {
            "statements": counts[:, STATEMENTS].copy(),
            "true": counts[:, TRUE].copy(),
            "new": counts[:, NEW].copy(),
            "reports": reports.sum(1) * self.success,
            "relevant": (reports * collected).sum(1) * self.success,
            "questions": counts[:, QUESTIONS].copy(),
            "answered": counts[:, ANSWERED].copy(),
        }

    def default_partner(self, seat: str) -> str:
        return "collector"

    def scene(self, index: int, seat: str | None = None) -> Scene:
        """One game as a spectator sees it, or as `seat` does."""
        seen = {each: {key: array[index] for key, array in own.items()} for each, own in self.observations.items()}
        ending = ": won" if self.success[index] else ": out of moves" if self.truncated[index] else ""
        status = f"move {self.moves[index]}{ending}"
        if seat is not None:
            return Scene.of_seat(self.game, seat, seen[seat], status)
        speech = [self.words(speaker, said[index, None])[0] for speaker, said in self.spoken().items()]
        return Scene.of_spectator(self.game, list(seen.values()), self.state.card_at[index], speech, status)

    def draw_scene(self, scene: Scene, beliefs: Arrays) -> "Image":
        from cards_env.cards.six.views.picture import draw_picture

        return draw_picture(scene)


def _fixed_board(given: StrPath | Board) -> Board:
    from cards_env.cards.board.files import checked, read_board

    name = "The board" if isinstance(given, Board) else f"The board {given}"
    board = checked(given, name) if isinstance(given, Board) else read_board(a_path("board", given))
    if len(board) < FEWEST_SQUARES:
        raise InputError(
            f"{name} has {len(board)} open squares. The {CARDS} cards need {FEWEST_SQUARES}, with one left to drop on."
        )
    return board
