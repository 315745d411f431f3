"""The floor."""

import numpy as np
from gymnasium import spaces

from cards_env import BatchAgent
from cards_env.files.storage import Arrays


class RandomAgent(BatchAgent):
    """Any game: a uniform choice among the actions that the mask permits."""

    def act_batch(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        space = self.game.action_spaces[self.seat]
        mask = observations.get("action_mask")
        permitted = None if mask is None else ((1 + self.rng.random(mask.shape, np.float32)) * mask).argmax(1)
        if permitted is not None and isinstance(space, spaces.Discrete):
            return permitted
        choices = space.n if isinstance(space, spaces.Discrete) else space.nvec
        # One bound for all is many times faster to draw from than an array of equal bounds.
        bound = np.max(choices) if np.ptp(choices) == 0 else choices
        actions = self.rng.integers(bound, size=(len(live), *np.shape(choices)))
        if permitted is not None:
            actions[:, 0] = permitted
        return actions
