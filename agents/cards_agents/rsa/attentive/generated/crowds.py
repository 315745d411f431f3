"""Rounds of the games' own colours, with more than three objects."""

import numba
import numpy as np
import torch

from cards_agents.rsa.attentive.phrasebook import Phrasebook
from cards_agents.rsa.objects import LIGHTNESS, features
from cards_env.reference.contexts import NEAR, distance

TRIES = 300
LAB_SCALE, LAB_SHIFT = np.array([50, 128, 128]), np.array([50, 0, 0])


def crowded(contexts: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """HSL `contexts` with objects added up to `k`. Each is near one of the old, and shares the cells that all share."""
    old = contexts.reshape(*contexts.shape[:2], -1, 3)
    n, held, cells, _ = old.shape
    anchors = rng.integers(held, size=(n, k - held))
    objects = np.concatenate([old, old[np.arange(n)[:, None], anchors]], axis=1)
    varies = (old != old[:, :1]).any(axis=(1, 3)) | (held == 1)
    hue, saturation = rng.integers((360, 100), size=(10_000, 2)).T
    palette = np.stack([hue, saturation, np.full_like(hue, LIGHTNESS)], axis=1).astype(objects.dtype)
    _redraw(objects, _lab(objects), held, varies, palette, _lab(palette[None])[0, :, 0], rng)
    return objects if cells > 1 else objects[:, :, 0]


def close_colors(n: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """(n, k, 3): colours that are hard to tell apart. The first is any of them, and the rest go by distance."""
    first = rng.integers((0, 0, LIGHTNESS), (360, 100, LIGHTNESS + 1), (n, 1, 3), np.int16)
    colors, rows = crowded(first, k, rng), np.arange(n)
    lab = _lab(colors)[:, :, 0]
    order = np.linalg.norm(lab - lab[rows, rng.integers(k, size=n), None], axis=2).argsort(axis=1)
    return colors[rows[:, None], order]


@torch.no_grad()
def telling_names(book: Phrasebook, colors: np.ndarray, rng: np.random.Generator) -> list[str]:
    """What a person might call the first of `colors` (n, k, 3), to set it apart from the others."""
    naming = book(features(colors, book.device))[:, :, 0].cpu()
    scores = naming[:, 0] + 2.5 * naming.log_softmax(dim=1)[:, 0]
    return [book.names[name] for name in (scores.numpy() + rng.gumbel(size=scores.shape)).argmax(axis=1)]


def _lab(contexts: np.ndarray) -> np.ndarray:
    return features(contexts).numpy()[..., :3] * LAB_SCALE + LAB_SHIFT


@numba.njit(cache=True)
def _redraw(
    objects: np.ndarray,
    lab: np.ndarray,
    held: int,
    varies: np.ndarray,
    palette: np.ndarray,
    palette_lab: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Moves each varying cell of the objects after the first `held` to a near colour, which no earlier object has."""
    for row, cell in np.argwhere(varies):
        for one in range(held, objects.shape[1]):
            for _ in range(TRIES):
                color = int(rng.random() * len(palette))
                fits = distance(lab[row, one, cell], palette_lab[color]) <= NEAR[1]
                for other in range(one):
                    fits = fits and distance(lab[row, other, cell], palette_lab[color]) >= NEAR[0]
                if fits:
                    break
            objects[row, one, cell], lab[row, one, cell] = palette[color], palette_lab[color]
