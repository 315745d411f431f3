"""A literal partner's belief, tracked exactly: one ListenerBot for each region in which it may have begun."""

import numpy as np

from cards_agents.cards.grice.routes import Timelines
from cards_agents.cards.grice.wording import SILENCE
from cards_agents.pomdp import Policy
from cards_env.cards import CardsGame

WORTH_SAYING = 0.002  # the least gain in the partner's value, where a move is worth about 0.04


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

    def __init__(self, game: CardsGame, policy: Policy, lines: Timelines, games: int) -> None:
        self.game, self.policy, self.lines = game, policy, lines
        self.likelihood = np.vstack([game.likelihood, np.ones(game.regions)], dtype=np.float32)  # last, silence's
        self.places = np.zeros((games, game.regions), np.int64)
        self.chances = np.zeros((games, game.regions))
        self.beliefs = np.zeros((games, game.regions, game.regions), np.float32)

    def begin(self, games: np.ndarray, moves: np.ndarray, cards: np.ndarray) -> None:
        """Catches up with listeners who have heard nothing for so many moves."""
        self.places[games] = self.lines.places.T[np.minimum(moves, self.lines.places.shape[1] - 1)]
        self.beliefs[games] = self.game.prior * (self.lines.searches > moves[:, None, None])
        self.chances[games] = self.game.prior * (self.lines.searches.T[cards] > moves[:, None])

    def move(self, games: np.ndarray, cards: np.ndarray) -> None:
        rows, starts = self.chances[games].nonzero()
        listeners = games[rows], starts
        here = self.places[listeners]
        actions = self.policy.act_each(here, self.beliefs[listeners])
        searches = actions == self.game.search
        self.places[listeners] = np.where(searches, here, actions)
        self.beliefs[(*listeners, here)] *= ~searches
        self.chances[listeners] *= ~searches | (here != cards[rows])

    def best_words(self, games: np.ndarray, cards: np.ndarray) -> np.ndarray:
        """The true word after which the listeners' plans are worth most, with the card where it is, or else silence."""
        allowed = np.vstack([self.game.truth, np.ones(self.game.regions, bool)]).T[cards]
        rows, starts, words = (allowed[:, None] & (self.chances[games] > 0)[..., None]).nonzero()
        listeners = games[rows], starts
        here, beliefs = self.places[listeners], self.beliefs[listeners] * self.likelihood[words]
        values = np.zeros(len(rows))
        for region in np.unique(here):
            alphas, there = self.policy.alphas[region], here == region
            values[there] = alphas[self.policy.best_plans(region, beliefs[there]), cards[rows[there]]]
        values += 0.01 * beliefs[np.arange(len(rows)), cards[rows]] / beliefs.sum(1)  # a step towards changing its plan
        worth = np.zeros(allowed.shape)
        np.add.at(worth, (rows, words), self.chances[listeners] * values)
        gains = np.where(allowed, worth - worth[:, SILENCE, None], -np.inf)
        return np.where(gains.max(1) > WORTH_SAYING * self.chances[games].sum(1), gains.argmax(1), SILENCE)

    def hear(self, games: np.ndarray, words: np.ndarray) -> None:
        beliefs = self.beliefs[games] * self.likelihood[words, None]
        self.beliefs[games] = beliefs / (beliefs.sum(2, keepdims=True) + 1e-30)


def moves_with_listener(game: CardsGame, policy: Policy, lines: Timelines) -> np.ndarray:
    """(regions, moves): the mean length of a game beside ListenerBot, for one who finds the card then and advises."""
    found_on, cards = np.indices((lines.searches.max(), game.regions)).reshape(2, -1)
    listeners, games = SimulatedListeners(game, policy, lines, len(cards)), np.arange(len(cards))
    listeners.begin(games, found_on, cards)
    moves = found_on.astype(float)
    for _ in range(lines.searches.max()):
        games = games[listeners.chances[games].any(1)]
        moves[games] += listeners.chances[games].sum(1)
        listeners.move(games, cards[games])
        listeners.hear(games, listeners.best_words(games, cards[games]))
    table = np.tile(np.arange(lines.places.shape[1], dtype=float), (game.regions, 1))
    table[cards, found_on] = moves
    return table
