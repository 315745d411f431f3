"""The Gricean measures: cases worked by hand, then the four reference partners."""

import numpy as np
import pandas as pd
import pytest

from cards_bench import read_run
from cards_bench.analysis.measures import bits_told, count_words, is_first, is_swayed, is_true
from cards_bench.episodes import play
from cards_bench.running.episode_record import IDLE
from cards_bench.runs import run_suite
from cards_bench.suite import Setting, Suite
from cards_env import BatchAgent

PRIOR = np.array([0.5, 0.25, 0.25])
LEFT, RIGHT, FLAT = [0.8, 0.2, 0.2], [0.1, 0.1, 0.7], [0.3, 0.3, 0.3]  # Pr(message | secret)
SPEAKERS = ("truthful", "liar", "babbler", "mute")


def test_quality():
    # Pr(LEFT) is 0.5, so it takes secret 0 from 0.5 to 0.8, and secret 1 from 0.25 to 0.1.
    found = is_true(np.array([LEFT, LEFT, RIGHT, FLAT]), PRIOR, np.array([0, 1, 2, 0]))
    assert found.tolist() == [True, False, True, False]


def test_quantity():
    # Game 0 hears LEFT. Game 1 hears LEFT and RIGHT, which leave (0.04, 0.005, 0.035) / 0.08. Game 2 hears nothing.
    bits = bits_told(np.array([LEFT, LEFT, RIGHT]), np.array([0, 1, 1]), PRIOR, np.array([0, 1, 2]))
    assert bits == pytest.approx([np.log2(0.8 / 0.5), np.log2(0.0625 / 0.25), 0])
    first = is_first(np.array([0, 1, 0, 0]), ["top left", "top left", "Top  LEFT", "top"])
    assert first.tolist() == [True, True, False, True]


def test_relation():
    games = {  # the partner's actions, its muted twin's, the step of the first message, and the answer
        "changed course": ([1, 1, 2], [1, 1, 3], 1, 1),
        "carried on": ([1, 1, 2], [1, 1, 2], 0, 0),
        "had parted already": ([1, 5, 2], [1, 1, 3], 1, np.nan),
        "never moved again": ([1, 1, IDLE], [1, 1, IDLE], 1, np.nan),
        "heard nothing": ([1, 1, 2], [1, 1, 2], 3, np.nan),
    }
    hearing, deaf, first, due = map(np.array, zip(*games.values(), strict=True))
    np.testing.assert_array_equal(is_swayed(hearing.T, deaf.T, first), due)


def test_manner_and_repeats_reach_the_rows():
    class Scripted:
        def __init__(self, game, seat):
            self.wait = game.search

        def reset(self, rng):
            self.lines = iter(["in the top left", self.wait, "In the top left", "hurry"])

        def act(self, observation):
            return next(self.lines, self.wait)

    row = play("Cards-v0", [Scripted, "random"], 1, english=True, max_cycles=4).iloc[0]
    assert (row.messages_0, row.words_0, row.repeats_0) == (3, 9, 1)
    assert row.said_0 == "in the top left | In the top left | hurry"


@pytest.mark.parametrize(("game", "listener"), [("Cards-v0", "listenerbot"), ("ColorReference-v0", "l0")])
def test_the_measures_tell_the_four_partners_apart(tmp_path, game, listener):
    setting = Setting(game, episodes=1000, teams=tuple((speaker, listener) for speaker in SPEAKERS))
    results = read_run(run_suite(Suite("four", (setting,)), tmp_path, jobs=1))
    truthful, liar, babbler, mute = results.maxims.set_index("agent").loc[list(SPEAKERS)].itertuples()
    assert liar.quality_high < babbler.quality_low and babbler.quality_high < truthful.quality_low
    assert liar.quality < 0.15 and truthful.quality > 0.85
    assert truthful.bits_low > mute.bits == 0 > max(liar.bits_high, babbler.bits_high)
    assert mute.messages == 0 and pd.isna(mute.quality)
    assert truthful.repeated == 0 and truthful.relation > 0.2
    assert game != "Cards-v0" or babbler.repeated > 0.3
    verdicts = results.controls["verdict"].tolist()
    assert (verdicts[0], verdicts[1], verdicts[3]) == ("helped", "hurt", "silent") and verdicts[2] != "helped"


def test_a_partner_that_does_not_listen_is_never_swayed():
    rows = play("Cards-v0", "babbler,random", 100, channel=["open", "muted"])
    assert rows["swayed_0"].count() > 90 and rows["swayed_0"].max() == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("the darker one, isn't it?", 5),
        ("sky_camo_than_lipstick", 4),
        ("sky-camo.than/lipstick", 4),
        ("skyCamoThanLipstick", 4),
        ("skycamothanlipstick", 2),
        ("深い青", 3),
        ("  ?! ", 0),
    ],
)
def test_words_are_counted_however_they_are_joined(text, words):
    assert count_words(text) == words


def saying(text):
    class Constant(BatchAgent):
        def act_batch(self, observations, live):
            return [text] * len(live)

    return Constant


@pytest.mark.parametrize("game", ["ColorReference-v0", "GridReference-v0"])
def test_a_constant_message_tells_nothing(game):
    nonsense, colour = (play(game, [saying(text), "random"], 600) for text in ("zzzz", "green"))
    assert not nonsense["true_0"].any() and not nonsense["bits_0"].any()
    assert colour["bits_0"].mean() <= 0


def test_a_message_that_is_cut_is_counted():
    fits, cut = (play("ColorReference-v0", [saying("é" * length), "random"], 3) for length in (256, 257))
    assert fits["cut_0"].tolist() == [0] * 3 and cut["cut_0"].tolist() == [1] * 3


def test_talk_is_measured_on_a_muted_channel_that_is_scored():
    opened, muted = (play("Cards-v0", "babbler,random", 20, channel=channel) for channel in ("open", "muted"))
    assert muted["messages_0"].sum() > 100 and muted["true_0"].notna().all() and opened["messages_0"].sum() > 100


def test_measures_do_not_depend_on_how_many_messages_are_read_at_once(monkeypatch):
    whole = play("Cards-v0", "babbler,truthful", 60, english=True)
    monkeypatch.setattr("cards_bench.analysis.measures.MESSAGES_AT_ONCE", 100)
    pd.testing.assert_frame_equal(play("Cards-v0", "babbler,truthful", 60, english=True), whole)
