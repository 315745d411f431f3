"""Games that ask back, take turns in no fixed order, or have no countable secret, with no change anywhere else."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest

import cards_env
from cards_bench import read_run
from cards_bench.episodes import play
from cards_bench.report.page import write_report
from cards_bench.runs import run_suite
from cards_bench.suite import Setting, Suite
from cards_env import InputError, decode
from cards_env.core.registry import _GAMES
from toy_games import TOYS, toys  # noqa: F401
from toys import ask_back
from toys.higher_lower import DOWN, STOP, UP

pytestmark = pytest.mark.usefixtures("toys")
CHANNELS = ["open", "muted", "scrambled"]


class Plain:
    def __init__(self, game, seat): ...

    def reset(self, rng):
        self.turns = 0


class Coy(Plain):
    """Names an odd number at once, and an even one only when asked."""

    def act(self, observation):
        number = int(observation["number"][0])
        return f"it is {number}" if number % 2 or decode(observation["message"]) else "guess"


class Asker(Plain):
    def act(self, observation):
        self.turns += 1
        heard = decode(observation["message"])
        return int(heard[-1]) if heard[-1:].isdigit() else "which one?" if self.turns == 1 else 0


def test_the_ask_back_toy_is_short():
    assert len(Path(ask_back.__file__).read_text().splitlines()) < 80


def test_a_conversation_by_hand():
    env = cards_env.env("AskBack-v0")
    env.reset(seed=0)
    number, order = int(env.observe("speaker_0")["number"][0]), []
    for action in ["guess", "which one?", f"it is {number}", number]:
        order.append((env.agent_selection, decode(env.last()[0]["message"])))
        env.step(action)
    assert order == [
        ("speaker_0", ""),
        ("listener_0", "guess"),
        ("speaker_0", "which one?"),
        ("listener_0", f"it is {number}"),
    ]
    assert env.rewards["speaker_0"] == 1 and env.infos["speaker_0"]["success"]


def test_the_runner_charges_for_questions_and_plays_both_controls():
    rows = play("AskBack-v0", [Coy, Asker], 400, channel=CHANNELS)
    opened, muted, scrambled = (rows[rows["channel"] == channel] for channel in CHANNELS)
    asked = opened["messages_1"] == 1
    assert opened["success"].all() and asked.mean() == pytest.approx(3 / 5, abs=0.07)
    assert opened["reward"].tolist() == np.where(asked, 0.9, 1).tolist()
    assert (opened["messages_0"] == 1 + asked).all() and set(opened["said_1"]) == {"", "which one?"}
    assert muted["reward"].mean() == pytest.approx(1 / 5 - 0.1, abs=0.06)
    assert scrambled["success"].mean() == pytest.approx(1 / 5, abs=0.07)


def test_a_game_without_a_countable_secret_judges_its_own_messages():
    class Guide(Plain):
        lies = False

        def act(self, observation):
            return UP if (observation["gap"][0] > 0) != self.lies else DOWN

    class Liar(Guide):
        lies = True

    class Seeker(Plain):
        def act(self, observation):
            return [STOP, DOWN, UP][observation["heard"][0]]

    honest, lying = (play("HigherLower-v0", [guide, Seeker], 200) for guide in (Guide, Liar))
    assert (honest["true_0"] == honest["messages_0"]).all() and (honest["bits_0"] == honest["messages_0"]).all()
    assert not lying["true_0"].any() and (lying["bits_0"] == -lying["messages_0"]).all()
    assert honest["messages_0"].max() == 3 and honest["success"].mean() > lying["success"].mean()


@pytest.mark.parametrize("name", TOYS)
def test_a_toy_gets_a_run_a_report_and_a_gif(tmp_path, name):
    setting = Setting(name, episodes=40, teams=(("random", "random"),))
    results = read_run(run_suite(Suite("toy", (setting,)), tmp_path / "run", jobs=1))
    assert results.settings[name]["outcome"] == cards_env.make_game(name).outcome
    assert set(results.control_episodes["channel"]) == {"muted", "scrambled"} and len(results.controls) == 1
    page = write_report(results)[0].read_text("utf-8")
    assert "random,random, episode 0" in page and "data:image/png" in page
    cards_env.save_gif(tmp_path / "toy.gif", name, ["random", "random"])
    assert (tmp_path / "toy.gif").stat().st_size


def test_the_text_view_offers_to_say_or_to_do():
    batch = cards_env.make_batch("AskBack-v0")
    batch.reset(0)
    seen = {key: array[0] for key, array in batch.step({"speaker_0": ["not 2"]})[0]["listener_0"].items()}
    view = cards_env.text_view(batch.game, "listener_0")
    assert 'message: "not 2"' in view.prompt(seen) and '0, 1, 2, 3, 4, or "say"' in view.prompt(seen)
    assert [view.read(reply, seen) for reply in ("Move: 3", "Move: say Is it odd?", "Move: 5")] == [
        3,
        "Is it odd?",
        None,
    ]


def test_a_game_that_the_partner_ends_at_once_is_reported_by_the_first_step():
    class Stopper(Plain):
        def act(self, observation):
            return STOP

    env = gymnasium.make("cards_env/HigherLower-v0", seat="seeker_0", partner=Stopper).unwrapped
    ended = 0
    for seed in range(30):
        if not env.reset(seed=seed)[0]["my_turn"][0]:
            is_close = abs(env.seat.rules.hidden[0, 0] - 0.5) < 0.2
            assert env.step(UP)[1:] == (is_close, True, False, {"success": is_close})
            ended += 1
    assert ended > 5


@pytest.mark.parametrize("seats", [("a_0",), ("a_0", "b_0", "c_0"), ("a_0", "a_0")])
def test_a_game_without_two_seats_is_refused_when_it_is_registered(monkeypatch, seats):
    monkeypatch.setattr(ask_back.AskBackGame, "seats", seats)
    with pytest.raises(InputError, match=f"two seats, but Crowd-v0 has {', '.join(seats)}"):
        cards_env.register("Crowd-v0", ask_back.AskBackRules)
    assert "Crowd-v0" not in _GAMES and "cards_env/Crowd-v0" not in gymnasium.registry
