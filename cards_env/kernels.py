"""Pieces that the compiled rules share. Draws are counter-based, so a deal is a pure function of its number."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import njit, typeof

OPEN, MUTED, SCRAMBLED = range(3)  # the order of game.CHANNELS

# For inner loops that allocate nothing. Counting references to their arrays would cost more than their work.
kernel = njit(cache=True, _nrt=False, error_model="numpy", fastmath=True)  # type: ignore[call-overload]
# A part of a kernel, compiled into it. Numba's cache watches only the kernel's own file, so keep the two together.
inlined = njit(inline="always", error_model="numpy")
at: Any = np.uint64  # an index that cannot be negative, which spares numba's check for counting from the end


def bind(compiled: Any, fixed: tuple, examples: tuple) -> Callable[..., None]:
    """A kernel with its first arguments fixed. The rest must have the types of `examples`, and nothing checks them.

    For one game, numba takes longer to tell the types of a dozen arrays than to run the kernel.
    """
    return partial(compiled.compile(tuple(map(typeof, fixed + examples))), *fixed)


@inlined
def fork(key: int, counter: int) -> int:
    """The `counter`-th output of SplitMix64 seeded by `key`, less its lowest bit: a draw, or a new key."""
    z = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@inlined
def draw(key: int, counter: int, size: int) -> int:
    """A uniform integer below `size`, which is at most 2³¹."""
    return ((fork(key, counter) >> 31) * size) >> 32
