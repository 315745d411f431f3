"""ListenerBot as GriceBot models it, exactly: one for each region in which it may have begun."""

import numpy as np

from cards_agents.cards.routes import Timelines
from cards_agents.pomdp import Policy
from cards_env.cards import CardsGame


def silent_searches(game: CardsGame, policy: Policy) -> Timelines:
    """What ListenerBot does from each start when it hears nothing."""
    lines, everyone = Timelines.blank(game.regions, game.world), np.arange(game.regions)
    lines.places[:, 0], last = everyone, lines.places.shape[1] - 3
    for move in range(1, last + 3):
        here = lines.places[:, move - 1]
        actions = policy.act_each(here, (game.prior * (lines.searches == 0)).astype(np.float32))
        lines.places[:, move] = np.where(actions == game.search, here, actions)
        first_time = (actions == game.search) & (lines.searches[everyone, here] == 0)
        lines.searches[first_time, here[first_time]] = min(move, last)
    lines.searches[lines.searches == 0] = last
    return lines


class SimulatedListeners:
    """Arrays are (games, starts, ...). One that finds the card is dropped, as the game would have been won."""

    def __init__(self, game: CardsGame, policy: Policy, lines: Timelines, cards: np.ndarray, moves: np.ndarray) -> None:
        """In each game the card is in `cards`, and the listeners have heard nothing for so many `moves`."""
        self.game, self.policy, self.cards = game, policy, cards
        self.likelihood = np.vstack([game.likelihood, np.ones(game.regions)], dtype=np.float32)  # last, silence's
        self.places = lines.places.T[moves]
        self.beliefs = (game.prior * (lines.searches > moves[:, None, None])).astype(np.float32)
        self.chances = game.prior * (lines.searches.T[cards] > moves[:, None])

    def move(self) -> None:
        listeners = self.chances.nonzero()
        here = self.places[listeners]
        actions = self.policy.act_each(here, self.beliefs[listeners])
        searches = actions == self.game.search
        self.places[listeners] = np.where(searches, here, actions)
        self.beliefs[(*listeners, here)] *= ~searches
        self.chances[listeners] *= ~searches | (here != self.cards[listeners[0]])

    def worth(self, allowed: np.ndarray) -> np.ndarray:
        """For each of (games, words), silence last: what their plans are worth after it, with the card where it is."""
        games, starts, words = (allowed[:, None] & (self.chances > 0)[..., None]).nonzero()
        here, beliefs = self.places[games, starts], self.beliefs[games, starts] * self.likelihood[words]
        values, cards = np.zeros(len(games)), self.cards[games]
        for region in np.unique(here):
            alphas, there = self.policy.alphas[region], here == region
            values[there] = alphas[self.policy.best_plans(region, beliefs[there]), cards[there]]
        values += 0.01 * beliefs[np.arange(len(games)), cards] / beliefs.sum(1)  # a step towards changing its plan
        worth = np.zeros(allowed.shape)
        np.add.at(worth, (games, words), self.chances[games, starts] * values)
        return worth

    def hear(self, words: np.ndarray) -> None:
        beliefs = self.beliefs * self.likelihood[words, None]
        self.beliefs = beliefs / (beliefs.sum(2, keepdims=True) + 1e-30)
