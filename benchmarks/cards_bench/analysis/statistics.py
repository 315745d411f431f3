"""Means with 95% intervals, which hold for small, skewed and clustered samples. Nothing here is random.

An interval is that of the Bayesian bootstrap, worked out from its first three moments. A small sample often lacks the
rare bad episode, such as a lost game, that moves the true mean. So each end is found with part of one imagined episode
added, at the limit of what is possible on that side (after Gaffke; with a whole episode, a share would get the
Clopper–Pearson interval). tests/bench/test_statistics.py measures the coverage.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

LEVEL = 0.95
FEWEST_EPISODES, FEWEST_GROUPS = 20, 6  # with fewer, there is no interval
IMAGINED = 0.7  # of an episode

Limits = tuple[float, float]  # the least and the most that one value can be
SHARE: Limits = (0, 1)


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def average(
    values: ArrayLike, groups: ArrayLike | None = None, counts: ArrayLike | None = None, limits: Limits | None = None
) -> Estimate:
    """The mean of `values`, or Σ values / Σ counts. NaN values, and those with a count of 0, are left out.

    Rows of one group, such as the rounds of one human game, need not be independent. `limits` are those of a value
    over its count. Without them they are guessed, and no interval can then allow for a rare value far outside.
    """
    sums = np.asarray(values, float)
    sizes = np.ones(len(sums)) if counts is None else np.asarray(counts, float)
    known = ~np.isnan(sums) & (sizes > 0)
    if not known.any():
        return UNKNOWN
    sums, sizes = sums[known], sizes[known]
    mean, imagined_size = float(sums.sum() / sizes.sum()), sizes.max()
    least, most = limits or guess_limits(sums / sizes)
    least, most = min(least, mean), max(most, mean)
    if groups is not None:
        group = np.unique(np.asarray(groups)[known], return_inverse=True)[1]
        sums, sizes = np.bincount(group, sums), np.bincount(group, sizes)
        imagined_size = max(imagined_size, sizes.mean() / 2)  # a pair that only guesses still wins some of its rounds
    if len(sums) < (FEWEST_EPISODES if groups is None else FEWEST_GROUPS):
        return UNKNOWN._replace(mean=mean)
    low, high = -_upper_end(-sums, sizes, -least, imagined_size), _upper_end(sums, sizes, most, imagined_size)
    return Estimate(mean, float(np.clip(low, least, mean)), float(np.clip(high, mean, most)))


def _upper_end(sums: np.ndarray, sizes: np.ndarray, most: float, imagined_size: float) -> float:
    """`sums` and `sizes` have an entry for each independent draw."""
    total = sizes.sum() + IMAGINED * imagined_size
    centre = (sums.sum() + IMAGINED * imagined_size * most) / total
    # A large draw pulls the centre towards itself, which hides part of its distance from the truth.
    errors = (sums - centre * sizes) / np.sqrt(1 - sizes / total)
    imagined_error = imagined_size * (most - centre)
    second, third = ((errors**power).sum() + IMAGINED * imagined_error**power for power in (2, 3))
    if not second:
        return centre
    draws = sizes.sum() ** 2 / (sizes**2).sum()  # as many equal draws as these unequal ones are worth
    skew = 2 * third / second**1.5 * math.sqrt(draws * (draws + 1)) / (draws + 2)
    return centre + math.sqrt(second) / total * _skewed(_student(max(draws, 2)), skew)


def _student(draws: float) -> float:
    return stdtrit(draws - 1, (1 + LEVEL) / 2)


def _skewed(quantile: float, skew: float) -> float:
    """The same quantile of a gamma distribution with mean 0, variance 1 and this skew (Wilson and Hilferty)."""
    step = quantile / 6 - skew / 36
    return 6 * step + 6 * skew * step**2 + 2 * skew**2 * step**3


def guess_limits(values: ArrayLike) -> Limits:
    """For a quantity with no known limits: those of a share, or twice as far from 0 as the values that pass them."""
    least, most = np.nanmin(np.asarray(values), initial=0), np.nanmax(np.asarray(values), initial=0)
    return 2 * least, (2 * most if most > 1 else 1)


def share(wins: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    """The share of true values."""
    return average(np.asarray(wins, bool), groups, limits=SHARE)


def paired(one: ArrayLike, other: ArrayLike, groups: ArrayLike | None = None, limits: Limits | None = None) -> Estimate:
    """The mean of `one` − `other`, for two teams' results on the same deals, in the same order."""
    both = np.array([one, other], float)
    least, most = limits or guess_limits(both)
    return average(both[0] - both[1], groups, limits=(least - most, most - least))


def over_seeds(scores: ArrayLike) -> Estimate:
    """The mean of a few training runs' scores, with Student's interval. It takes them to be normally distributed."""
    runs = np.asarray(scores, float)
    if len(runs) < 2:
        return UNKNOWN._replace(mean=float(runs.mean()))
    half = _student(len(runs)) * runs.std(ddof=1) / np.sqrt(len(runs))
    return Estimate(float(runs.mean()), float(runs.mean() - half), float(runs.mean() + half))


def combine(one: Estimate, other: Estimate, sign: int = 1) -> Estimate:
    """The sum, or the difference, of two independent estimates."""
    if sign < 0:
        other = Estimate(-other.mean, -other.high, -other.low)
    mean = one.mean + other.mean
    below = math.hypot(one.mean - one.low, other.mean - other.low)
    above = math.hypot(one.high - one.mean, other.high - other.mean)
    return Estimate(mean, mean - below, mean + above)
