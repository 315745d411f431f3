"""The kinds of partner that GriceBot expects, and how long a game takes beside each."""

from typing import NamedTuple

import numpy as np

from cards_agents.cards.routes import Partners, Timelines
from cards_agents.pomdp.arithmetic import matmul


class Kinds(NamedTuple):
    """How likely each kind is before the game. Only their ratios matter."""

    gricebot: float = 0.3
    listener: float = 0.55  # ListenerBot, which never speaks
    speaker: float = 0.15  # searches and hears as ListenerBot does, and says true words when it has found the card


def beside_teller(lines: Timelines, chances: np.ndarray, hops: np.ndarray) -> Partners:
    """For a partner who follows one of these timelines, tells where the card is, and comes straight when told."""
    moves = np.arange(lines.places.shape[1])
    theirs, told_at = lines.searches.T[:, None], lines.places.T[np.minimum(moves + 1, moves[-1])]
    arrives = np.minimum(theirs, moves[:, None] + 2 + hops[:, told_at])  # (card, move, timeline)
    return Partners(matmul(arrives * (theirs >= moves[:, None]), chances), lines.finds(chances))


def beside_listeners(lines: Timelines, prior: np.ndarray, waits: np.ndarray) -> tuple[Partners, Partners]:
    """For a partner who searches and hears as ListenerBot does: one who never speaks, and one who tells."""
    finds = lines.finds(prior)
    moves = np.arange(finds.shape[1])
    lengths = moves + waits[:, np.minimum(moves, waits.shape[1] - 1)]
    return Partners(lengths, np.zeros_like(finds)), Partners(lengths - moves * (finds.cumsum(1) - finds), finds)


def mixture(partners: list[Partners], weights: list[float]) -> Partners:
    return Partners(
        *(matmul(np.stack(tables, -1), np.divide(weights, sum(weights))) for tables in zip(*partners, strict=True))
    )


def gain_of_report(mine: np.ndarray, lines: Timelines, move: int, untold: np.ndarray, prior: np.ndarray) -> float:
    """How much sooner the card is found, if the player spends this move on naming the `untold` regions as searched.

    `mine` is the move on which it will search each region. A partner on one of `lines` saves a move for each region
    that it can then leave out.
    """
    theirs = lines.searches
    ahead = theirs > move + 1
    skipped = ((untold & ahead)[:, None] & (theirs[:, None] < theirs[..., None])).sum(2)
    gains = np.minimum(mine, theirs) - np.minimum(mine + 1, theirs - skipped)
    return float(matmul(prior, matmul(gains * (ahead & (mine > move)), prior)))
