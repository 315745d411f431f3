"""What a person sees in a cell besides its colour: how it compares with the other objects and with its own grid.

Comparatives need this: "the darkest", "the duller of the two greens", "two squares almost match". It holds for any
number of objects, and their order does not matter.
"""

import numba
import numpy as np
import torch
from torch import Tensor

from cards_agents.rsa.objects import FEATURES

SPREAD = np.array([2.5, 3.2, 3.2, 1.5, 1.5, 1.5, 1.5], np.float32)  # brings each feature to about unit spread
ALONE = FEATURES + 3  # the leading features, which are of the colour only
ACROSS = ALONE + 4 * FEATURES + 1  # those, and the ones that compare objects
ALL = ACROSS + FEATURES + 3  # those, and the ones that compare a grid's cells
RANKED = ALL + 17  # those, and the ones that count objects and cells
kernel = numba.njit(cache=True, error_model="numpy")


def compare(objects: Tensor, ranked: bool = False) -> Tensor:
    """(n, k, cells, RANKED if `ranked` else ALL) for `objects` (n, k, cells, FEATURES)."""
    plain = objects.cpu().numpy()
    out = np.zeros((*plain.shape[:3], RANKED if ranked else ALL), np.float32)
    out[..., :FEATURES] = plain * SPREAD
    chroma = np.hypot(plain[..., 1], plain[..., 2])[..., None]
    out[..., FEATURES:ALONE] = np.concatenate([plain[..., 1:3] / (chroma + 0.02), 4 * chroma - 1.5], axis=-1)
    _across_objects(out)
    if plain.shape[2] > 1:
        _within_grids(out)
    if ranked:
        red, green, blue = np.moveaxis(plain[..., 3:6], -1, 0)
        out[..., ALL] = 1.5 * (np.maximum(np.maximum(red, green), blue) + np.minimum(np.minimum(red, green), blue))
        out[..., ALL + 1 : ALL + 4] = plain.shape[1] == 2, plain.shape[1] == 3, np.log(plain.shape[1] / 3)
        _ranks(out)
    return torch.from_numpy(out).to(objects.device)


@kernel
def _across_objects(out: np.ndarray) -> None:
    """A cell less the mean, the most and the least of that cell; then the way from its nearest rival, and how near."""
    n, k, cells, _ = out.shape
    for row in range(n):
        for cell in range(cells):
            for j in range(FEATURES):
                mean, most, least = 0.0, -np.inf, np.inf
                for one in range(k):
                    value = out[row, one, cell, j]
                    mean, most, least = mean + value / k, max(most, value), min(least, value)
                for one in range(k):
                    for place, summary in enumerate((mean, most, least)):
                        out[row, one, cell, ALONE + place * FEATURES + j] = 2 * (out[row, one, cell, j] - summary)
            for one in range(k):
                total, gap = 1e-30, 0.0
                for other in range(k):
                    if other != one:
                        distance = np.sqrt(_squared(out, row, one, cell, other, cell, FEATURES))
                        weight = np.exp(-3 * distance)  # a soft choice of the nearest
                        total, gap = total + weight, gap + weight * distance
                        for j in range(FEATURES):
                            step = out[row, one, cell, j] - out[row, other, cell, j]
                            out[row, one, cell, ALONE + 3 * FEATURES + j] += weight * step / (distance + 0.3)
                for j in range(FEATURES):
                    out[row, one, cell, ALONE + 3 * FEATURES + j] *= 2.5 / total
                out[row, one, cell, ACROSS - 1] = 3 * np.exp(-gap / total)


@kernel
def _within_grids(out: np.ndarray) -> None:
    """A cell less its grid's mean; then how like it is to the most similar cell in its row, its column and its grid."""
    for row in range(out.shape[0]):
        for one in range(out.shape[1]):
            for j in range(FEATURES):
                mean = out[row, one, :, j].mean()
                for cell in range(9):
                    out[row, one, cell, ACROSS + j] = out[row, one, cell, j] - mean
            for cell in range(9):
                for other in range(cell):
                    likeness = 3 / (1 + 4 * _squared(out, row, one, cell, one, other, 3))
                    for place, shared in enumerate((cell // 3 == other // 3, cell % 3 == other % 3, True)):
                        if shared:
                            j = ACROSS + FEATURES + place
                            out[row, one, cell, j] = max(out[row, one, cell, j], likeness)
                            out[row, one, other, j] = max(out[row, one, other, j], likeness)


@kernel
def _ranks(out: np.ndarray) -> None:
    """After HSL lightness and the number of objects: how lightness varies, and ranks among objects and among cells.

    A rank falls with the number that lie beyond the cell on a scale. A small difference counts in part.
    """
    n, k, cells, _ = out.shape
    for row in range(n):
        for one in range(k):
            for cell in range(cells):
                own = out[row, one, cell]
                for other in range(k):
                    step = own[ALL] - out[row, other, cell, ALL]
                    own[ALL + 4] += 2 * step / k
                    own[ALL + 5] = max(own[ALL + 5], min(10 * abs(out[row, other, cell, ALL]), 2))
                    own[ALL + 6] += (other != one) / (1 + 4 * _squared(out, row, one, cell, other, cell, 3))
                for place, scale in enumerate((0, FEATURES - 1, ALONE - 1, ALL)):
                    above, below = 0.0, 0.0
                    for other in range(k):
                        step = 4 * (out[row, other, cell, scale] - own[scale])
                        above, below = above + min(max(step, 0), 1), below + min(max(-step, 0), 1)
                    own[ALL + 7 + 2 * place], own[ALL + 8 + 2 * place] = 2 / (1 + above) - 1, 2 / (1 + below) - 1
                above, below = 0.0, 0.0
                for other in range(cells):
                    step = 4 * (out[row, one, other, ALL] - own[ALL])
                    above, below = above + min(max(step, 0), 1), below + min(max(-step, 0), 1)
                own[ALL + 15], own[ALL + 16] = 2 / (1 + above) - 2, 2 / (1 + below) - 2


@numba.njit(inline="always")
def _squared(out: np.ndarray, row: int, one: int, cell: int, other: int, other_cell: int, features: int) -> float:
    total = 0.0
    for j in range(features):
        total += (out[row, one, cell, j] - out[row, other, other_cell, j]) ** 2
    return total
