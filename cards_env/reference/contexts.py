"""Sets of colours for the objects of a round. Triples are drawn as they were for the people who played.

Hue (0-359) and saturation (0-99) are uniform and lightness is 50. In a *close* triple all three pairs are near, and in
a *far* one all are far. In a *split* triple the first distractor is near the target, and the second is far from both.
"""

import math
from functools import cache

import numba
import numpy as np

from cards_env.errors import one_of
from cards_env.files.storage import Arrays, cached_arrays, digest
from cards_env.reference.colors import hsl_to_lab

KINDS = ("color", "grid")
CONDITIONS = ("close", "split", "far")
NEAR = (5, 19)  # rounded CIEDE2000 distances, both included
FAR = {"color": 21, "grid": 20}  # and beyond
POOL_SIZE = 250_000
POOL_SEED = 2019
POOL_FORMAT = 1
SET_POOL_SIZE = 100_000  # for any other number of objects, and for the dialog games
SET_POOL_PAIRS = 3_600_000  # large sets are slow to find, so their pools are smaller
TRIES = 1000  # at one colour of a set, before the set is begun again


def _palette() -> np.ndarray:
    hue, saturation = np.divmod(np.arange(360 * 100), 100)
    return np.stack([hue, saturation, np.full_like(hue, 50)], axis=1).astype(np.int16)


@cache
def triple_pool(kind: str) -> np.ndarray:
    """Independent triples, int16 (condition, POOL_SIZE, object, HSL), with the target first.

    A colour triple is redrawn whole until it passes, which favours targets with many near neighbours. A grid's target
    cell stays as first drawn, and only its distractors are redrawn.
    """
    one_of("kind", kind, KINDS)

    def compute() -> Arrays:
        palette = _palette()
        lab, rng = hsl_to_lab(palette), np.random.default_rng([POOL_SEED, KINDS.index(kind)])
        far = (FAR[kind], math.inf)
        near = (NEAR[0], float(NEAR[1]))
        triples = np.empty((len(CONDITIONS), POOL_SIZE, 3), np.int32)
        for out, (first, second) in zip(triples, [(near, near), (near, far), (far, far)], strict=True):
            _draw(out, lab, first, second, kind == "grid", rng)
        return {"triples": palette[triples]}

    key = digest(POOL_FORMAT, kind, NEAR, FAR[kind], POOL_SIZE, POOL_SEED)
    return cached_arrays(f"{kind}-triples", key, compute)["triples"]


def paper_pool(kind: str, objects: int) -> np.ndarray:
    """As `triple_pool`, for any number of objects. In a split set, half of the distractors are near the target."""
    if objects == 3:
        return triple_pool(kind)
    near = np.arange(objects) < np.array([objects, 1 + objects // 2, 0])[:, None]  # (condition, object)
    both_near = near[:, :, None] & near[:, None, :]
    return np.stack([set_pool(np.where(pairs[..., None], NEAR, (FAR[kind], math.inf))) for pairs in both_near])


def set_pool(bounds: np.ndarray) -> np.ndarray:
    """Independent sets, int16 (set, object, HSL). `bounds` (object, object, 2) limits the distance of each pair."""
    size = min(SET_POOL_SIZE, SET_POOL_PAIRS // len(bounds) ** 2)

    def compute() -> Arrays:
        palette, sets = _palette(), np.empty((size, len(bounds)), np.int32)
        _draw_sets(sets, hsl_to_lab(palette), bounds.astype(float), np.random.default_rng(POOL_SEED))
        return {"sets": palette[sets]}

    key = digest(POOL_FORMAT, bounds.tolist(), size, POOL_SEED, TRIES)
    return cached_arrays("color-sets", key, compute)["sets"]


@numba.njit(cache=True)
def _draw_sets(out: np.ndarray, lab: np.ndarray, bounds: np.ndarray, rng: np.random.Generator) -> None:
    """Fills each row of `out` with rows of `lab`, one by one. Each is uniform among those that suit the rest."""
    for colors in out:
        found = tries = 0
        while found < len(colors):
            colors[found] = int(rng.random() * len(lab))
            tries += 1
            if _suits(lab, colors, found, bounds):
                found, tries = found + 1, 0
            elif tries == TRIES:
                found = tries = 0


@numba.njit(cache=True)
def _suits(lab: np.ndarray, colors: np.ndarray, new: int, bounds: np.ndarray) -> bool:
    for old in range(new):
        if _surely_beyond(lab[colors[old]], lab[colors[new]], bounds[old, new, 1] + 0.5):
            return False
    for old in range(new):
        if not bounds[old, new, 0] <= np.rint(distance(lab[colors[old]], lab[colors[new]])) <= bounds[old, new, 1]:
            return False
    return True


@numba.njit(cache=True)
def _surely_beyond(one: np.ndarray, other: np.ndarray, limit: float) -> bool:
    """By a quick lower bound on `distance`: it takes CIEDE2000's weights and its rotation term at their worst."""
    chroma = (math.sqrt(2.25 * one[1] ** 2 + one[2] ** 2) + math.sqrt(2.25 * other[1] ** 2 + other[2] ** 2)) / 2
    across = ((one[1] - other[1]) ** 2 + (one[2] - other[2]) ** 2) / (1 + 0.045 * chroma) ** 2
    return ((one[0] - other[0]) / 1.75) ** 2 + 0.13 * across > limit**2


@numba.njit(cache=True)
def _draw(
    out: np.ndarray,
    lab: np.ndarray,
    first: tuple[int, float],
    second: tuple[int, float],
    keep_target: bool,
    rng: np.random.Generator,
) -> None:
    """Fills `out` (n, 3) with rows of `lab`. `first` bounds one distractor's distance, `second` both of the other's."""
    for row in range(len(out)):
        target = int(rng.random() * len(lab))
        while True:
            # With the target fixed, the two distractors can be found one by one and then checked against each other.
            a = _distractor(lab, target, first, keep_target, rng)
            b = _distractor(lab, target, second, keep_target, rng) if a >= 0 else -1
            if b >= 0 and second[0] <= np.rint(distance(lab[a], lab[b])) <= second[1]:
                break
            if not keep_target:
                target = int(rng.random() * len(lab))
        out[row, 0], out[row, 1], out[row, 2] = target, a, b


@numba.njit(cache=True)
def _distractor(lab: np.ndarray, target: int, bounds: tuple[int, float], retry: bool, rng: np.random.Generator) -> int:
    """A random colour within `bounds` of the target, or -1 if the only try failed."""
    while True:
        color = int(rng.random() * len(lab))
        if bounds[0] <= np.rint(distance(lab[target], lab[color])) <= bounds[1]:
            return color
        if not retry:
            return -1


@numba.njit(cache=True)
def near_counts(lab: np.ndarray, limit: int) -> np.ndarray:
    """For CIELAB (sets, colours, 3): how many others of its set are within a rounded `limit` of each colour."""
    counts = np.zeros(lab.shape[:2], np.int64)
    for row, colors in enumerate(lab):
        for one in range(len(colors)):
            for other in range(one):
                is_near = np.rint(distance(colors[one], colors[other])) <= limit
                counts[row, one] += is_near
                counts[row, other] += is_near
    return counts


@numba.njit(cache=True, error_model="numpy")
def distance(one: np.ndarray, other: np.ndarray) -> float:
    """CIEDE2000 between two CIELAB colours. Hues stay unit vectors, which spares most of the trigonometry."""
    (l1, a1, b1), (l2, a2, b2) = (one[0], one[1], one[2]), (other[0], other[1], other[2])
    stretch = 1.5 - 0.5 * _vividness((math.sqrt(a1 * a1 + b1 * b1) + math.sqrt(a2 * a2 + b2 * b2)) / 2)
    a1, a2 = a1 * stretch, a2 * stretch
    c1, c2 = math.sqrt(a1 * a1 + b1 * b1), math.sqrt(a2 * a2 + b2 * b2)
    chroma, lightness = (c1 + c2) / 2, ((l1 + l2) / 2 - 50) ** 2

    x, y = a1 * c2 + a2 * c1, b1 * c2 + b2 * c1  # points along the mean hue
    length = math.sqrt(x * x + y * y) + 1e-300
    hue = complex(x / length, y / length)
    twice = hue * hue
    t = (
        1
        - 0.17 * (hue * _turn(-30)).real
        + 0.24 * twice.real
        + 0.32 * (twice * hue * _turn(6)).real
        - 0.20 * (twice * twice * _turn(-63)).real
    )
    dl = (l2 - l1) / (1 + 0.015 * lightness / math.sqrt(20 + lightness))
    dc = (c2 - c1) / (1 + 0.045 * chroma)
    dh = math.copysign(math.sqrt(max(2 * (c1 * c2 - a1 * a2 - b1 * b2), 0)), a1 * b2 - a2 * b1)
    dh /= 1 + 0.015 * chroma * t
    blueness = math.exp(-(((math.degrees(math.atan2(y, x)) % 360 - 275) / 25) ** 2))
    rotation = -2 * _vividness(chroma) * math.sin(math.radians(60 * blueness))
    return math.sqrt(dl * dl + dc * dc + dh * dh + rotation * dc * dh)


@numba.njit(cache=True)
def _vividness(chroma: float) -> float:
    return math.sqrt(chroma**7 / (chroma**7 + 25.0**7))


@numba.njit(cache=True)
def _turn(degrees: float) -> complex:
    return complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
