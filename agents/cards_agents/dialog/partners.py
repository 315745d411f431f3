"""All that asking and answering need of a listener and of a speaker."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np


class Listens(Protocol):
    def listen(self, texts: Sequence[str], contexts: np.ndarray, /) -> np.ndarray:
        """Probabilities (n, k), for HSL contexts (n, k, 3) or (n, k, 9, 3)."""


class Describes(Protocol):
    def describe(self, contexts: np.ndarray, targets: np.ndarray, rng: np.random.Generator, /) -> list[str]:
        """A text for each target. For questions and answers about one cell, a speaker of grids must know colours."""
