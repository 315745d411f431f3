"""ListenerBot (Vogel et al. 2013, section 4)."""

import numpy as np

from cards_agents.cards.models import listener_model, solved
from cards_agents.cards.searcher import Searcher
from cards_env import Game
from cards_env.storage import Arrays

ROUNDS = 50


class ListenerBot(Searcher):
    """Cards: the paper's silent searcher, which takes advice at its word and ignores its partner."""

    most_regions = 100

    def __init__(self, game: Game, seat: str) -> None:
        super().__init__(game, seat)
        self.policy = solved("ListenerBot", listener_model, self.task, ROUNDS)

    def plan(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        beliefs = self.literal_beliefs(observations)
        self.beliefs[live] = beliefs[live]
        here = self.task.field(observations, "region").argmax(1)
        actions = np.full(len(live), self.task.search)
        for region in np.unique(here[live]):
            games = live & (here == region)
            actions[games] = self.policy.act(region, beliefs[games].astype(np.float32))
        return actions
