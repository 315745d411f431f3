"""`cards-bench speed` counts what it says that it counts. No test here depends on a time."""

import sys
from itertools import islice

import pytest

from cards_bench.speed import loops, stepping
from cards_bench.speed.timing import Lap, interleaved, total

COLOURS = next(each for each in loops.settings() if each[:2] == ("ColorReference-v0", "text"))


@pytest.mark.parametrize(
    ("loop", "games", "calls_a_round"),
    [(loops.parallel, 1, 2), (loops.aec, 1, 4), (loops.single, 1, 1), (loops.batch, 5, 2), (loops.vector, 5, 2)],
)
def test_a_round_counts_once_and_a_reset_not_at_all(loop, games, calls_a_round):
    assert sum(islice(loop(COLOURS, games), 10 * calls_a_round)) == 10 * games


def test_timers_take_turns_after_one_that_warms_them_up():
    order = []

    def timer(name):
        return lambda seconds: order.append(name) or Lap(len(order), seconds)

    laps = interleaved({"a": timer("a"), "b": timer("b")}, seconds=2, repeats=2)
    assert order == list("ababab") and total(laps["a"]).rate == (3 + 5) / 4


def test_rates_have_three_figures():
    assert [stepping.rate(each).text for each in (7.123, 12_345, 21_360_000)] == ["7.12", "12.3 k", "21.4 M"]


def test_the_command_saves_its_table_and_names_missing_peers(cli, tmp_path):
    outcome = cli("speed", "peers", "--game", "Cards-v0", "--seconds", 0.001, "--peers", sys.executable, "--out", "out")
    page = (tmp_path / "out" / "peers.md").read_text()
    assert outcome.status == 0 and "jaxmarl was not timed" in outcome.out and sys.executable not in page
    assert "`cards-bench speed peers --game Cards-v0 --seconds 0.001 --peers PYTHON`" in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["warp"], "Unknown part 'warp'. Choose from: peers, views"),
        (["--game", "Poker"], "Unknown game 'Poker'"),
        (["peers"], "needs --peers PYTHON"),
        (["peers", "--peers", "./no-python"], "Cannot run ./no-python"),
    ],
)
def test_a_mistake_is_named(cli, arguments, message):
    outcome = cli("speed", *arguments)
    assert outcome.status == 2 and message in outcome.err
