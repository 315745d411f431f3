from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from cards_bench.analysis.statistics import SHARE, Estimate, average, combine, over_seeds, paired, share
from cards_bench.analysis.tables import figure, percent
from cards_bench.analysis.verdicts import verdict
from cards_env.reference import read_corpus

TRIALS, POPULATION = 500, 20_000


def moves(rng, mean, limit, lost=0.0):
    """Skewed, and cut off at the limit, like the rows of Cards and the maze."""
    taken = np.minimum(np.ceil(rng.gamma(1.5, mean / 1.5, POPULATION)), limit)
    return np.where(rng.random(POPULATION) < lost, limit, taken)


def seldom(rng, chance):
    return rng.random(POPULATION) < chance


def talk(rng):
    """True messages and all messages. The episodes with most talk have the least truth."""
    messages = rng.geometric(0.4, POPULATION) + 20 * seldom(rng, 0.03)
    return rng.binomial(messages, np.where(messages > 20, 0.3, 0.95)), messages


CARDS, MAZE = partial(average, limits=(1, 50)), partial(average, limits=(1, 1000))
EPISODES = {  # how to estimate, and columns of a population of episodes
    "Cards moves": (CARDS, lambda rng: [moves(rng, 13, 50)]),
    "maze moves": (MAZE, lambda rng: [moves(rng, 80, 1000, lost=0.03)]),
    "nearly all lost": (CARDS, lambda rng: [moves(rng, 25, 50, lost=0.97)]),
    "nearly all equal": (CARDS, lambda rng: [3 + 47 * seldom(rng, 0.1)]),
    "mostly zero differences": (
        partial(paired, limits=(1, 50)),
        lambda rng: [base := moves(rng, 13, 50), np.where(seldom(rng, 0.08), 50, base)],
    ),
    "differences in success": (partial(paired, limits=SHARE), lambda rng: [~seldom(rng, 0.01), ~seldom(rng, 0.1)]),
    "ratio": (lambda true, sent: average(true, counts=sent, limits=SHARE), talk),
    "reward": (average, lambda rng: [~seldom(rng, 0.06) - 0.1 * rng.integers(3, size=POPULATION)]),
    "no known limits": (average, lambda rng: [rng.lognormal(0, 1, POPULATION)]),
}
SKILLS = {  # each pair's chance of winning a round
    "middling": lambda rng, pairs: rng.beta(4, 3, pairs),
    "skewed": lambda rng, pairs: rng.beta(9, 1, pairs),
    "nearly perfect": lambda rng, pairs: rng.beta(60, 0.5, pairs),
    "one pair in ten guesses": lambda rng, pairs: np.where(rng.random(pairs) < 0.1, 1 / 3, 0.93),
}


def covered(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


def coverage_of_episodes(estimate, columns, episodes, rng, trials=TRIALS):
    drawn = rng.integers(len(columns[0]), size=(trials, episodes))
    return covered([estimate(*(column[rows] for column in columns)) for rows in drawn], estimate(*columns).mean)


def coverage_of_games(games, count, rng, trials=TRIALS):
    """`games` holds each human game's wins and losses."""
    samples = [[games[game] for game in drawn] for drawn in rng.integers(len(games), size=(trials, count))]
    estimates = [share(np.concatenate(some), np.arange(count).repeat(list(map(len, some)))) for some in samples]
    return covered(estimates, np.concatenate(games).mean())


def human_games(skill, rng):
    rounds = np.where(rng.random(2000) < 0.3, rng.integers(1, 50, 2000), 50)  # some pairs leave early
    return [rng.random(size) < chance for size, chance in zip(rounds, SKILLS[skill](rng, 2000), strict=True)]


@pytest.mark.parametrize("trials", [20, 37, 100])
def test_a_share_is_covered_whatever_its_true_value(trials):
    """Exact: the binomial chances of the outcomes whose interval holds the truth."""
    wins, truths = np.arange(trials + 1)[:, None], np.linspace(0, 1, 2001)
    _, low, high = np.array([share(np.arange(trials) < count) for count in range(trials + 1)]).T[:, :, None]
    assert (stats.binom.pmf(wins, trials, truths) * ((low <= truths) & (truths <= high))).sum(0).min() >= 0.93


@pytest.mark.parametrize("episodes", [20, 100])
@pytest.mark.parametrize("name", EPISODES)
def test_intervals_cover_from_20_episodes_up(name, episodes):
    rng, (estimate, population) = np.random.default_rng(0), EPISODES[name]
    assert coverage_of_episodes(estimate, population(rng), episodes, rng) >= 0.93


@pytest.mark.parametrize("count", [6, 18])
@pytest.mark.parametrize("skill", SKILLS)
def test_intervals_cover_from_6_human_games_up(skill, count):
    rng = np.random.default_rng(0)
    assert coverage_of_games(human_games(skill, rng), count, rng) >= 0.93


@pytest.mark.parametrize("kind", ["color", "grid"])
def test_intervals_cover_when_the_games_of_the_corpus_are_drawn(corpus_path, kind):
    rounds = read_corpus(corpus_path, "train", kind)
    games = [rounds.correct[rounds.game_ids == game] for game in np.unique(rounds.game_ids)]
    assert coverage_of_games(games, 6, np.random.default_rng(0)) >= 0.93


def test_a_large_sample_gets_the_textbook_interval():
    values = moves(np.random.default_rng(0), 13, 50)
    textbook = stats.ttest_1samp(values, 0).confidence_interval()
    assert CARDS(values) == pytest.approx((values.mean(), *textbook), abs=0.005)
    exact = stats.binomtest(810, 2630).proportion_ci()
    assert share(np.arange(2630) < 810) == pytest.approx((810 / 2630, *exact), abs=3e-4)


def test_too_few_get_a_mean_and_no_interval():
    for few in (share([True] * 19), share([True] * 500, np.arange(500) % 5), average([1] * 30, counts=[1, 0] * 15)):
        assert few.mean == 1 and np.isnan(few[1:]).all()


def test_rounds_of_one_human_game_count_together():
    games = np.repeat(np.arange(20), 50)
    won = games < 10  # a pair wins all of its rounds or none, so there are 20 draws, not 1,000
    assert share(won, games) == pytest.approx((0.5, 0.27, 0.73), abs=0.02)
    assert share(won) == pytest.approx((0.5, 0.469, 0.531), abs=0.001)


def test_a_ratio_weights_by_its_counts():
    assert average([1, 0, 3], counts=[1, 0, 9]).mean == pytest.approx(0.4)


def test_pairing_removes_the_luck_of_the_deal():
    luck = np.random.default_rng(2).integers(1, 50, size=2000)
    assert paired(luck + 1, luck, limits=(1, 50)) == pytest.approx((1, 1, 1), abs=0.1)


def test_training_seeds_get_students_interval():
    half = 4.3027 / np.sqrt(3)  # t for two degrees of freedom, and a deviation of 1
    assert over_seeds([1, 2, 3]) == pytest.approx((2, 2 - half, 2 + half), abs=1e-3)


def test_independent_errors_add_in_squares_on_each_side():
    assert combine(Estimate(10, 7, 15), Estimate(1, -11, 5), sign=-1) == (9, 4, 22)


def test_an_interval_is_rounded_outwards():
    assert percent(Estimate(0.9909, 0.9906, 0.9912)).interval == "[99.0, 99.2]"
    assert percent(Estimate(0.29, 0.29, 0.57)).interval == "[29.0, 57.0]"


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.lists(st.floats(-100, 100), min_size=3, max_size=3), st.sampled_from([figure, percent]))
def test_a_printed_mean_lies_inside_its_printed_interval(numbers, show):
    low, mean, high = sorted(numbers)
    cell = show(Estimate(mean, low, high))
    mean, low, high = (float(text.replace("−", "-")) for text in [cell.text, *cell.interval[1:-1].split(", ")])
    assert low <= mean <= high


FEWER, SAME, MORE = Estimate(-2, -3, -1), Estimate(0.1, -1, 1), Estimate(2, 1, 3)


@pytest.mark.parametrize(
    ("muted", "scrambled", "outcome", "word"),
    [
        (FEWER, FEWER, "moves", "helped"),
        (MORE, MORE, "success", "helped"),
        (MORE, MORE, "reward", "helped"),
        (MORE, FEWER, "moves", "hurt"),
        (FEWER, FEWER, "reward", "hurt"),
        (FEWER, SAME, "moves", "any talk helps"),
        (SAME, FEWER, "moves", "heard, no gain"),
        (SAME, SAME, "moves", "no evidence"),
        (Estimate(-2, np.nan, np.nan), FEWER, "moves", "too few"),
    ],
)
def test_verdicts(muted, scrambled, outcome, word):
    gains = {"muted": muted, "scrambled": scrambled}
    assert verdict(gains, outcome, True)[0] == word
    assert verdict(gains, outcome, False)[0] == "silent"
