"""Several arrays as one of float32: the global state, and observations for libraries that take no dict."""

import importlib
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces

from cards_env.core.game import flat_box
from cards_env.files.storage import Arrays

MASK = "action_mask"


@cache
def kernels() -> Any:
    """The compiled functions, imported at first use because numba takes a third of a second to load."""
    return importlib.import_module("cards_env.core.kernels")


def join(parts: Iterable[np.ndarray]) -> np.ndarray:
    """(n, ...) arrays side by side, as (n, numbers). NumPy's `concatenate` is several times slower on short rows."""
    rows = [part if part.ndim == 2 else part.reshape(len(part), np.prod(part.shape[1:], dtype=int)) for part in parts]
    table, start = np.empty((len(rows[0]), sum(part.shape[1] for part in rows)), np.float32), 0
    for part in rows:
        kernels().copy_columns(part, table, start)
        start += part.shape[1]
    return table


def flat_space(space: spaces.Dict) -> spaces.Box:
    return flat_box([box for key, box in space.items() if key != MASK])


def flatten(observations: Arrays) -> np.ndarray:
    """A batch of observations in their `flat_space`. The mask is left out, since it goes in `info`."""
    return join(array for key, array in observations.items() if key != MASK)
