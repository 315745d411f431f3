"""What to say on finding the card: true words, chosen for hearers who take them literally."""

from typing import NamedTuple

import numpy as np

from cards_agents.cards.grice.listeners import SimulatedListeners
from cards_agents.cards.routes import Timelines
from cards_agents.pomdp import Policy
from cards_agents.pomdp.arithmetic import log
from cards_env.cards import CardsGame

SILENCE = -1
ANY_HEARER = 0.02  # the worth of a unit of log belief to a hearer whose plans are unknown; a move is worth about 0.04
WORTH_SAYING = 0.001


class Advice(NamedTuple):
    """By the card's region and the move on which it is found. The last move stands for all later ones."""

    words: np.ndarray  # (regions, moves, moves since): a message, or SILENCE
    waits: np.ndarray  # (regions, moves): the mean moves that ListenerBot then takes, with 0 if it was there first


def plan_advice(game: CardsGame, policy: Policy, lines: Timelines) -> Advice:
    """Each word is the one that most helps ListenerBot, from wherever it may be, and a hearer who knows only the words.

    By the last move ListenerBot has searched everywhere, so those words are for the second hearer alone.
    """
    longest = lines.searches.max()
    cards, found_on = np.indices((game.regions, longest + 1)).reshape(2, -1)
    listeners, games = SimulatedListeners(game, policy, lines, cards, found_on), np.arange(len(cards))
    allowed = np.vstack([game.truth | (game.lift == game.lift.max(0)), np.ones(game.regions, bool)]).T[cards]
    words, waits = np.zeros((len(cards), longest), np.int8), np.zeros(len(cards))
    beliefs = np.tile(game.prior, (len(cards), 1))
    for since in range(longest):
        waits += listeners.chances.sum(1)
        listeners.move()
        after = beliefs[:, None] * listeners.likelihood
        after /= after.sum(2, keepdims=True)
        worth = listeners.worth(allowed) + ANY_HEARER * log(after[games, :, cards])
        worth[:, SILENCE] += WORTH_SAYING if since else -np.inf
        best = np.where(allowed, worth, -np.inf).argmax(1)
        words[:, since], beliefs = np.where(best < len(game.messages), best, SILENCE), after[games, best]
        listeners.hear(best)
    return Advice(words.reshape(game.regions, -1, longest), waits.reshape(game.regions, -1))


def each_once(words: np.ndarray) -> np.ndarray:
    """The same table, with silence in place of each repeat."""
    is_repeat = np.tril(words[..., None] == words[..., None, :], -1).any(-1)
    return np.where(is_repeat, SILENCE, words)
