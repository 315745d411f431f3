"""The runner's scrambled control: another deal's talk, for the whole game."""

import numpy as np
import pytest

from cards_bench import read_run
from cards_bench.episodes import play
from cards_bench.running.players import Player
from cards_bench.runs import run_suite
from cards_bench.suite import Setting, Suite
from cards_env import BatchAgent
from cards_env.agents import make_batch_agent
from cards_env.core.channel import OtherDeals
from cards_env.core.transcript import Transcript


def overheard(games, turns):
    """What each game hears for so many turns. `games` are what one seat said in each, a digit a turn, 0 for silence."""
    transcript = Transcript(np.zeros((len(games), 1), int))
    for turn in range(max(map(len, games))):
        going = [index for index, said in enumerate(games) if turn < len(said)]
        transcript.add(np.array([[int(said[turn : turn + 1] or 0)] for said in games]), np.array(going))
    channel, everyone = OtherDeals({"seat": transcript}), np.ones(len(games), bool)
    heard = np.hstack([channel("seat", np.zeros((len(games), 1), int), everyone) for _ in range(turns)])
    return ["".join(map(str, row)) for row in heard]


def test_talk_goes_on_from_a_longer_game_with_the_same_timing():
    # Game 0 hears game 1, which ends after two turns. Game 2 is next, but only game 3 has also said one early word.
    assert overheard(["000000", "10", "020202", "300300"], 6) == ["100300", "020202", "300300", "000000"]


def test_talk_begins_again_after_the_longest_game():
    assert overheard(["11", "22", "33"], 6) == ["223322", "331133", "112211"]


def test_only_the_longest_game_hears_itself_and_only_once_all_others_have_ended():
    assert overheard(["1111", "22", "333"], 4) == ["2231", "3331", "1111"]


class Heartbeat(BatchAgent):
    """Says "middle" on every fifth move whatever the deal, and searches only while its partner's pings arrive."""

    phases = 1

    def __init__(self, game, seat):
        super().__init__(game, seat)
        self.searcher = make_batch_agent("mute", game, seat)

    def reset_batch(self, fresh, rng):
        self.searcher.reset_batch(fresh, rng)
        self.clock, self.quiet = rng.integers(self.phases, size=len(fresh)), np.zeros(len(fresh), int)

    def act_batch(self, observations, live):
        game, pings = self.game, self.clock % 5 == 0
        self.quiet = np.where(game.field(observations, "just_heard").any(1), 0, self.quiet + 1)
        self.clock += 1
        for field in ("just_heard", "heard", "said"):
            game.field(observations, field)[...] = 0
        searches = live & ~pings & (self.quiet <= 5)
        stay = game.field(observations, "region").argmax(1)
        return np.where(
            pings, game.first_message, np.where(searches, self.searcher.act_batch(observations, searches), stay)
        )


class OffBeat(Heartbeat):
    phases = 5


@pytest.mark.parametrize("agent", [Heartbeat, OffBeat])
def test_a_heartbeat_that_ignores_the_deal_is_not_helped(tmp_path, monkeypatch, agent):
    monkeypatch.setattr(
        "cards_bench.running.referee.build_player", lambda _, game, seat, timeout: Player(agent, game, seat)
    )
    setting = Setting("Cards-v0", episodes=1000, teams=(("random", "random"),))
    (controls,) = read_run(run_suite(Suite("pings", (setting,)), tmp_path, jobs=1)).controls.to_dict("records")
    assert controls["moves_minus_muted"] < -10 and abs(controls["moves_minus_scrambled"]) < 0.1
    assert controls["verdict"] == "any talk helps"


def test_scrambled_talk_keeps_the_teams_rate_early_and_late():
    heard = []

    class Talker(BatchAgent):
        """Searches, and speaks on a fifth of its moves."""

        def __init__(self, game, seat):
            super().__init__(game, seat)
            self.searcher = make_batch_agent("mute", game, seat)

        def reset_batch(self, fresh, rng):
            self.rng = rng
            self.searcher.reset_batch(fresh, rng)
            heard.clear()

        def act_batch(self, observations, live):
            speaks = self.rng.random(len(live)) < 0.2
            if self.seat == "player_0":
                heard.append(self.game.field(observations, "just_heard").any(1)[live])
            return np.where(speaks, self.game.first_message, self.searcher.act_batch(observations, live & ~speaks))

    play("Cards-v0", [Talker, Talker], 1000, channel="scrambled")
    for moves in (heard[1:10], heard[10:20], heard[20:]):
        assert np.concatenate(moves).mean() == pytest.approx(0.2, abs=0.035)
