"""`truthful`, `liar`, `babbler` and `mute` in the Cards games."""

import numpy as np

from cards_agents.cards.listenerbot import ListenerBot
from cards_env import Game
from cards_env.files.storage import Arrays

BABBLE = 1 / 3  # the share of its moves on which the babbler speaks


class CardsControl(ListenerBot):
    """Searches as ListenerBot does, and talks in the given manner."""

    def __init__(self, game: Game, seat: str, manner: str) -> None:
        super().__init__(game, seat)
        self.manner = manner
        lift = self.game.lift
        self.message_for = lift.argmin(0) if manner == "liar" else lift.argmax(0)  # by the card's region

    def plan(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        actions, task = super().plan(observations, live), self.task
        if self.manner == "mute":
            return actions
        if self.manner == "babbler":
            speaks, message = self.rng.random(len(live)) < BABBLE, self.rng.integers(len(task.messages), size=len(live))
        else:
            found = task.field(observations, "found")
            speaks = (found.sum(1) > 0) & (task.field(observations, "said").sum(1) == 0)
            message = self.message_for[found.argmax(1)]
        return np.where(speaks, task.first_message + message, actions)
