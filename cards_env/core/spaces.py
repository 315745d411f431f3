"""Action spaces beyond Gymnasium's own. To an RL library, each is a `MultiDiscrete`."""

from typing import Any

import numpy as np
from gymnasium import spaces

from cards_env.text import WIDTH, encode


class Factored(spaces.MultiDiscrete):
    """Actions whose first number is the kind of move, and whose other numbers are its details.

    That number alone, as an integer, is an action with zeros for details. An `action_mask` is about that number.
    """

    def sample(self, mask: Any = None, *others: Any, **named: Any) -> np.ndarray:
        if isinstance(mask, np.ndarray):
            mask = (mask, *(np.ones(choices, np.int8) for choices in self.nvec[1:]))
        return super().sample(mask, *others, **named)


class SayOrDo(Factored):
    """The actions of a seat that may either say a text or make one of `choices` moves.

    An agent may return a `str` or a move's number. For RL libraries an action is that number and then a text's bytes,
    where the number `choices` says the text.
    """

    def __init__(self, choices: int) -> None:
        super().__init__([choices + 1] + [256] * WIDTH)
        self.choices = choices

    def say(self, text: str) -> np.ndarray:
        return np.append(self.choices, encode(text))

    def said(self, actions: np.ndarray) -> np.ndarray:
        """The bytes that each of these actions says: zeros for a move."""
        return actions[..., 1:].astype(np.uint8) * (actions[..., :1] == self.choices)
