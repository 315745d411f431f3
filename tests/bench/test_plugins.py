"""Plug-in agents: scored, checked, and blamed alone for their faults."""

import os
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from cards_bench import read_run
from cards_bench.episodes import play
from cards_bench.running.players import Player
from cards_env import BatchAgent, InputError, make_game

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"
FAULTS = {
    "Raises": "in episode 2, raised ZeroDivisionError: division by zero (agents.py, line",
    "Hangs": "in episode 2, gave no answer in 2 s",
    "Dies": "in episode 2, ended its process, with status 7",
    "Illegal": "in episode 2, broke a rule. Bad action for player_1 in Cards-v0: 99. An action is an integer",
    "Fraction": "in episode 2, broke a rule. Bad action for player_1 in Cards-v0: 1.5",
    "Unbuildable": "while being built, raised KeyError: 'weights'",
}


def test_a_faulty_plugin_fails_its_own_cells_only(cli):
    run = ["run", "Cards-v0", "--episodes", 5, "--timeout", 2, "--team", "random,random"]
    status, out, err = cli(*run, *(f"--team=random,agents:{name}" for name in FAULTS), "--out", "a")
    assert status == 1 and "random,random" in out and "Traceback" not in err
    for name, fault in FAULTS.items():
        assert f"agents:{name} as player_1, {fault}" in err
    cli(*run, "--out", "alone")
    assert Path("a/episodes.csv").read_text() == Path("alone/episodes.csv").read_text()
    assert "return 1 / 0" in read_run("a").manifest["failures"][0]["traceback"]
    assert cli("report", "a").status == 0 and "agents:Hangs" in Path("a/report.html").read_text()


def test_the_same_command_plays_again_what_failed(cli):
    run = ["run", "Cards-v0", "--episodes=5", "--team=random,random", "--team=random,agents:Raises", "--out=a"]
    assert cli(*run).status == 1
    Path("mended").touch()
    assert cli(*run).status == 0 and len(read_run("a").episodes) == 10


def having(**attributes):
    return type("Odd", (BatchAgent,), attributes | {"act_batch": lambda self, _, live: np.zeros(len(live), int)})


ODD = [False, 3, [], "no", [[1], []], {}, np.ones(2), np.ones((1, 32)), np.ones((5, 3)), np.full(5, np.nan), ["a"] * 5]


@pytest.mark.parametrize("value", ODD, ids=range(len(ODD)))
def test_an_attribute_of_another_shape_or_type_is_not_read(value):
    odd = having(**dict.fromkeys(("forfeited", "unparsed", "cut", "beliefs"), value))
    rows, plain = (play("Cards-v0", [agent, "random"], 5, max_cycles=2) for agent in (odd, having()))
    assert rows.equals(plain)


def test_attributes_of_the_right_shape_are_read_and_one_that_raises_is_blamed():
    game, live = make_game("Cards-v0"), np.ones(2, bool)
    player = Player(having(forfeited=[0, 1], unparsed=[2, 0], cut=np.uint8([0, 3]), unfinished=True), game, "player_0")
    move = player.act({}, live, None)
    assert (move.forfeited.tolist(), move.unparsed.tolist(), move.cut.tolist()) == ([False, True], [2, 0], [0, 3])
    assert move.forfeited.dtype == bool and player.traits.unfinished
    with pytest.raises(InputError, match="raised ZeroDivisionError"):
        play("Cards-v0", [having(beliefs=property(lambda self: 1 / 0)), "random"], 2)


def test_a_newcomer_meets_each_partner_in_each_seat_that_it_takes(cli):
    Path("suite.toml").write_text(
        '[[games]]\ngame = "Cards-v0"\nepisodes = 2\ncrossplay = ["listenerbot"]\npartners = ["liar"]'
    )
    status, out, _ = cli("run", "--suite", "suite.toml", "--agent", "agents:Second", "--agent", "random", "--out", "a")
    known, new = ["listenerbot", "liar", "random"], ["agents:Second", "random"]
    due = {f"{one},{other}" for one in known for other in new} | {f"random,{other}" for other in known}
    assert status == 0 and set(read_run("a").scores["team"]) == due | {"listenerbot,listenerbot"}
    assert "chatter" not in out and "agents:Second does best as player_1 beside" in out


@pytest.mark.parametrize(
    ("agent", "status", "words"),
    [
        ("Second", 0, "skip  Cards-v0 player_0: Second takes the second seat.\nnote  Cards-v0 player_1"),
        ("Unseeded", 1, "Draw random numbers from the rng given to reset"),
        ("Illegal", 1, "act must return one member of game.action_space(seat)"),
        ("Armless", 2, "has no act method"),
    ],
)
def test_check_says_what_to_mend(cli, agent, status, words):
    outcome = cli("check", f"agents:{agent}", "--game", "Cards-v0", "-o", "max_cycles=5")
    assert outcome.status == status and words in outcome.out + outcome.err


EXAMPLE_SCRIPT = """
from pathlib import Path
import gymnasium, pettingzoo.test, cards_env
from cards_bench import read_run
from cards_bench.episodes import play
from cards_bench.running.players import Player
from cards_env import BatchAgent, InputError, make_game
from cards_bench.play.opening import open_session
from cards_bench.report.page import write_report
from cards_bench.runs import run_suite
from cards_bench.suite import Setting, Suite
from cards_env.sb3 import make_vec_env
from gymnasium.utils.env_checker import check_env
from cards_bench.running.checking import check_agent
from cards_bench.episodes import play

assert [finding.level for finding in check_agent("sweeper", "Cards-v0", {}, None)] == ["ok", "ok"]
moves = play("Cards-v0", "sweeper,sweeper", 100, channel=["open", "muted"]).groupby("channel")["moves"].mean()
assert moves["open"] < moves["muted"] < 25

pettingzoo.test.parallel_api_test(cards_env.parallel_env("Signal-v0"), 20)
pettingzoo.test.api_test(cards_env.env("Signal-v0"), 20)
check_env(gymnasium.make("cards_env/Signal-v0", seat="receiver_0").unwrapped)
assert gymnasium.make_vec("cards_env/Signal-v0", 8).reset(seed=0)[0]["observation"].shape == (8, 4)

class Echo(cards_env.BatchAgent):
    def act_batch(self, observations, live):
        return observations["observation"].argmax(1)

assert make_vec_env("Signal-v0", 8).reset()["observation"].shape == (8, 4)
results = read_run(run_suite(Suite("own", (Setting("Signal-v0", episodes=20, crossplay=("random",)),)), "own"))
assert "episode 0" in write_report(results)[0].read_text("utf-8")
with open_session("Signal-v0", out=Path("played")) as session:
    assert "end" in session.move(session.state()["turn"], 1)

won = play("Signal-v0", [Echo, Echo], 1000, channel=["open", "muted", "scrambled"]).groupby("channel")["success"].mean()
assert won["open"] == 1 and abs(won["muted"] - 0.25) < 0.05 and abs(won["scrambled"] - 0.25) < 0.05
"""


def test_the_example_package_adds_an_agent_and_a_game(tmp_path):
    """CI installs the package. Elsewhere its entry points are put where an installer would put them."""
    paths = []
    if not find_spec("cards_example"):
        groups = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
        (info := tmp_path / "cards_example-0.dist-info").mkdir()
        (info / "METADATA").write_text("Name: cards-example\nVersion: 0\n")
        points = (f"[{group}]\n{name} = {value}\n" for group in groups for name, value in groups[group].items())
        (info / "entry_points.txt").write_text("".join(points))
        paths = [tmp_path, EXAMPLE]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))} if paths else None
    done = subprocess.run(
        [sys.executable, "-c", EXAMPLE_SCRIPT], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
