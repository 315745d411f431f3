"""An agent with no planner: it heads for the likeliest region, and says once where the card is."""

import numpy as np
from scipy.sparse.csgraph import shortest_path

from cards_env import CannotPlay, Game
from cards_env.cards import CardsGame


class Sweeper:
    """Cards-v0: an example plug-in, which searches greedily and tells the truth."""

    def __init__(self, game: Game, seat: str) -> None:
        if not isinstance(game, CardsGame) or game.name != "Cards-v0":
            raise CannotPlay("sweeper plays Cards-v0.")
        self.game = game
        self.distance = shortest_path(game.world.adjacent, unweighted=True)

    def reset(self, rng: np.random.Generator) -> None:
        self.belief = self.game.prior.copy()

    def act(self, observation: dict[str, np.ndarray]) -> int:
        game = self.game
        here = game.field(observation, "region").argmax()
        if game.field(observation, "found").any():
            if game.field(observation, "said").any():
                return game.search  # which also waits
            return game.first_message + int(game.lift[:, here].argmax())
        if (heard := game.field(observation, "just_heard")).any():
            self.belief *= game.likelihood[heard.argmax()]
        self.belief[game.field(observation, "searched") > 0] = 0
        goal = (self.belief / (1 + self.distance[here]) ** 2).argmax()
        if goal == here:
            return game.search
        return int(np.where(game.world.adjacent[here], self.distance[goal], np.inf).argmin())
