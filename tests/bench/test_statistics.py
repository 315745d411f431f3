import numpy as np
import pytest
from scipy import stats

from cards_bench.statistics import Estimate, bootstrap, over_seeds, paired, share, wilson
from cards_bench.verdicts import verdict


@pytest.mark.parametrize(("wins", "trials"), [(0, 10), (1, 29), (81, 263), (2000, 2000)])
def test_wilson_agrees_with_scipy(wins, trials):
    interval = stats.binomtest(wins, trials).proportion_ci(method="wilson")
    assert wilson(wins, trials) == pytest.approx((wins / trials, *interval))


def test_bootstrap_agrees_with_scipy_and_is_seeded():
    moves = np.random.default_rng(0).geometric(0.1, 400)
    theirs = stats.bootstrap((moves,), np.mean, method="percentile", rng=0).confidence_interval
    assert bootstrap(moves) == pytest.approx((moves.mean(), *theirs), abs=0.1)
    assert bootstrap(moves) == bootstrap(moves) != bootstrap(moves, seed=1)


def test_intervals_cover_the_truth_95_times_in_100():
    rng = np.random.default_rng(1)
    estimates = [bootstrap(rng.integers(4, size=200), seed=seed) for seed in range(300)]
    assert 0.92 < np.mean([each.low <= 1.5 <= each.high for each in estimates]) < 0.98


def test_rounds_of_one_human_game_are_drawn_together():
    games = np.repeat(np.arange(20), 50)
    won = games < 10  # a pair wins all of its rounds or none, so there are 20 draws, not 1,000
    assert share(won, games) == pytest.approx((0.5, 0.3, 0.7), abs=0.051)
    assert share(won) == pytest.approx((0.5, 0.469, 0.531), abs=0.001)
    assert np.isnan(share(won, np.zeros(1000)).low)


def test_a_ratio_weights_by_its_counts():
    assert bootstrap([1, 0, 3], counts=[1, 0, 9]).mean == pytest.approx(0.4)


def test_pairing_removes_the_luck_of_the_deal():
    luck = np.random.default_rng(2).integers(50, size=100)
    assert paired(luck + 1, luck) == (1, 1, 1)


def test_training_seeds_get_students_interval():
    half = 4.3027 / np.sqrt(3)  # t for two degrees of freedom, and a deviation of 1
    assert over_seeds([1, 2, 3]) == pytest.approx((2, 2 - half, 2 + half), abs=1e-3)


FEWER, SAME, MORE = Estimate(-2, -3, -1), Estimate(0.1, -1, 1), Estimate(2, 1, 3)


@pytest.mark.parametrize(
    ("muted", "scrambled", "outcome", "word"),
    [
        (FEWER, FEWER, "moves", "helped"),
        (MORE, MORE, "success", "helped"),
        (MORE, FEWER, "moves", "hurt"),
        (FEWER, SAME, "moves", "any talk helps"),
        (SAME, FEWER, "moves", "heard, no gain"),
        (SAME, SAME, "moves", "no evidence"),
    ],
)
def test_verdicts(muted, scrambled, outcome, word):
    gains = {"muted": muted, "scrambled": scrambled}
    assert verdict(gains, outcome, True, 100)[0] == word
    assert verdict(gains, outcome, True, 5)[0] == "too few"
    assert verdict(gains, outcome, False, 100)[0] == "silent"
