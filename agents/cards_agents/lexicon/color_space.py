"""The coordinates in which the lexicon's meanings are written."""

from functools import cache

import numpy as np

from cards_agents.rsa.objects import LIGHTNESS
from cards_env.reference.colors import hsl_to_lab

HUES, SATURATIONS = np.arange(0, 360, 15), np.array([8, 35, 65, 95])
POINT = 3  # the first coordinates are a point in space, and the rest describe it further
LIGHT, RED, YELLOW, SATURATION, OFF_PLANE = range(5)
SIZE = 6 + len(HUES) * len(SATURATIONS)


def coordinates(hsl: np.ndarray) -> np.ndarray:
    """(..., SIZE) for HSL integers (..., 3)."""
    hsl = hsl.astype(np.int64)
    return _plane()[hsl[..., 0], hsl[..., 1]] if (hsl[..., 2] == LIGHTNESS).all() else _convert(hsl)


def points(hsl: np.ndarray) -> np.ndarray:
    """CIELAB with its chroma compressed, since a name covers more of the vivid colours than of the dull ones."""
    lab = hsl_to_lab(hsl)
    chroma = np.hypot(lab[..., 1:2], lab[..., 2:])
    return np.concatenate([(lab[..., :1] - 55) / 20, lab[..., 1:] / np.sqrt(chroma + 10) / 3], axis=-1)


def _convert(hsl: np.ndarray) -> np.ndarray:
    """The point, saturation, lightness and chroma, and then nearness to each of a lattice of hues and saturations."""
    hue, saturation, lightness = np.split(hsl.astype(float), 3, axis=-1)
    point, off_plane = points(hsl), (lightness - LIGHTNESS) / 20
    vividness = saturation * (1 - np.abs(lightness / LIGHTNESS - 1))
    turn = ((hue - HUES + 180) % 360 - 180) / 15
    near = np.exp(-(turn**2 + off_plane**2)[..., None] / 2 - ((saturation - SATURATIONS) / 22)[..., None, :] ** 2 / 2)
    chroma = np.hypot(point[..., 1:2], point[..., 2:]) - 2
    parts = [point, vividness / 30 - 1.7, off_plane, chroma, near.reshape(*near.shape[:-2], SIZE - 6)]
    return np.concatenate(parts, axis=-1, dtype=np.float32)


@cache
def _plane() -> np.ndarray:
    hue, saturation = np.indices((361, 101))
    return _convert(np.stack([hue, saturation, np.full_like(hue, LIGHTNESS)], axis=-1))
