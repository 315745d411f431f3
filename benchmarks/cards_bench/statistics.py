"""Means with 95% intervals. Every resampling is seeded, so the same rows always give the same table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

LEVEL = 0.95
RESAMPLES = 2000
DRAWS_AT_ONCE = 2_000_000


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def wilson(wins: int, trials: int) -> Estimate:
    """A share of independent trials."""
    if not trials:
        return UNKNOWN
    share, z = wins / trials, ndtri((1 + LEVEL) / 2)
    centre = (wins + z**2 / 2) / (trials + z**2)
    half = z * np.sqrt(wins * (1 - share) + z**2 / 4) / (trials + z**2)
    return Estimate(float(share), float(np.clip(centre - half, 0, share)), float(np.clip(centre + half, share, 1)))


def bootstrap(
    values: ArrayLike, groups: ArrayLike | None = None, counts: ArrayLike | None = None, seed: int = 0
) -> Estimate:
    """The mean of `values`, or Σ values / Σ counts, with a percentile interval. NaN values are left out.

    Rows of one group, such as the rounds of one human game, are drawn together. One group alone gives no interval.
    """
    sums = np.asarray(values, float)
    sizes = np.ones(len(sums)) if counts is None else np.asarray(counts, float)
    known = ~np.isnan(sums) & (sizes > 0)
    sums, sizes = sums[known], sizes[known]
    if groups is not None:
        group = np.unique(np.asarray(groups)[known], return_inverse=True)[1]
        sums, sizes = np.bincount(group, sums), np.bincount(group, sizes)
    if len(sums) < 2:
        return UNKNOWN._replace(mean=float(sums[0] / sizes[0])) if len(sums) else UNKNOWN
    # Drawing n of n rows is one multinomial draw over the distinct rows, and a million episodes have only dozens.
    kinds, frequency = np.unique(sums + 1j * sizes, return_counts=True)
    rng, means = np.random.default_rng(seed), []
    for block in np.array_split(np.arange(RESAMPLES), 1 + RESAMPLES * len(kinds) // DRAWS_AT_ONCE):
        drawn = rng.multinomial(len(sums), frequency / len(sums), len(block))
        means.append((drawn @ kinds.real) / (drawn @ kinds.imag))
    low, high = np.quantile(np.concatenate(means), [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return Estimate(float(sums.sum() / sizes.sum()), float(low), float(high))


def share(wins: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    """The share of true values: Wilson's interval for independent rows, and the bootstrap's for grouped ones."""
    won = np.asarray(wins, bool)
    return wilson(int(won.sum()), len(won)) if groups is None else bootstrap(won, groups)


def paired(one: ArrayLike, other: ArrayLike, groups: ArrayLike | None = None, seed: int = 0) -> Estimate:
    """The mean of `one` − `other`, for two teams' results on the same deals, in the same order."""
    return bootstrap(np.asarray(one, float) - np.asarray(other, float), groups, seed=seed)


def over_seeds(scores: ArrayLike) -> Estimate:
    """The mean of a few training runs' scores, with Student's interval."""
    runs = np.asarray(scores, float)
    if len(runs) < 2:
        return UNKNOWN._replace(mean=float(runs.mean()))
    half = stdtrit(len(runs) - 1, (1 + LEVEL) / 2) * runs.std(ddof=1) / np.sqrt(len(runs))
    return Estimate(float(runs.mean()), float(runs.mean() - half), float(runs.mean() + half))
