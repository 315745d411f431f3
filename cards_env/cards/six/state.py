"""The hidden state of a batch of SixCards games. A square is row × columns + column."""

from typing import NamedTuple

import numpy as np

from cards_env.cards.six.game import SixCardsGame
from cards_env.core.game import Status

NO_CARD = -1
# The columns of `Tally.counts`. The last two are the move after the latest question, and its subject.
STATEMENTS, TRUE, NEW, QUESTIONS, ANSWERED, LAST_ASKED, LAST_SUBJECT = range(7)


class Player(NamedTuple):
    """One seat, with a row for each game."""

    square: np.ndarray
    hand: np.ndarray  # a bit for each card
    action: np.ndarray
    seen: np.ndarray  # its observation, which is all that it remembers
    mask: np.ndarray
    said: np.ndarray  # (games, messages, 3), on the last move


class Tally(NamedTuple):
    """What the measures of talk need. Each array is (seats, games, ...)."""

    counts: np.ndarray
    reports: np.ndarray  # for each card, the statements about it
    asked: np.ndarray  # for each subject, the move after an open question about it, or 0


class Frame(NamedTuple):
    """What is the same in every game."""

    rows: int
    columns: int
    hand: int
    sight: int
    areas: np.ndarray  # (areas, squares)
    area_starts: np.ndarray  # the first square of each

    @classmethod
    def of(cls, game: SixCardsGame) -> "Frame":
        sight = min(game.sight, game.rows + game.columns)
        return cls(game.rows, game.columns, game.hand, sight, game.areas, game.areas.argmax(1))


class State(NamedTuple):
    frame: Frame
    players: tuple[Player, Player]
    card_at: np.ndarray  # (games, squares)
    where: np.ndarray  # (games, 2 × cards): `Rules.hidden`
    coins: np.ndarray  # the key of each game's draws after the deal
    stepped: np.ndarray  # whether the game played the last step
    status: Status
