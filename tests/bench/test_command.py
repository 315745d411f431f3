"""Mistakes on the command line, and suites."""

import subprocess
import sys
from pathlib import Path

import pytest

from cards_bench import read_run
from cards_bench.running.choosing import choose_suite
from cards_bench.suite import read_suite
from cards_env import InputError

TEAM = "--team random,random"
MISTAKES = {
    f"run Chess {TEAM}": "Unknown game 'Chess'. Choose from: Cards-v0, CardsMaze-v0",
    "run Cards-v0 --team random,nobody": "Unknown agent 'nobody'. Choose from: attentive, babbler",
    "run Cards-v0 --team random": "an agent for each seat, as player_0,player_1",
    "run Cards-v0 --team nowhere:Mine,random": "Cannot import 'nowhere'",
    "run Cards-v0 --team agents:Yours,random": "agents has no agent 'Yours'. It has: Mine",
    "run ColorReference-v0 --team random,mute": "mute cannot play listener_0 in ColorReference-v0",
    "run ColorReference-v0 --team human,human": "needs corpus=PATH",
    f"run Cards-v0 {TEAM} -o colour=1": "Unknown Cards-v0 option 'colour'. Choose from: channel, board",
    f"run Cards-v0 {TEAM} -o regions": "KEY=VALUE",
    f"run Cards-v0 {TEAM} -o max_cycles=many": "max_cycles must be a whole number",
    f"run Cards-v0 {TEAM} --channel loud": "Choose from: open, muted, scrambled",
    f"run Cards-v0 {TEAM} --board lost.txt": "lost.txt",
    f"run ColorReference-v0 {TEAM} --corpus agents.py": "agents.py",
    f"run Cards-v0 {TEAM} --episodes 0": "episodes must be a whole number from 1",
    f"run Cards-v0 {TEAM} --seed -1": "seed must be a whole number from 0",
    f"run Cards-v0 {TEAM} --jobs 0": "--jobs",
    f"run Cards-v0 {TEAM} --timeout 0": "--timeout must be a number of seconds above 0",
    f"run Cards-v0 {TEAM} --out agents.py": "is not a run's folder",
    f"run {TEAM}": "need a GAME",
    "run --suite lost": "Unknown suite 'lost'. Choose from: default",
    "run --agent a,b": "NAME=A,B,C",
    "check llm --game Cards-v0": "llm plays no seat",
    "check random --game Chess": "Unknown game 'Chess'",
    "report .": "is not a run's folder",
    "play ColorReference-v0 --partner human": "needs corpus=PATH",
    "play Cards-v0 --seat dealer": "Unknown Cards-v0 seat 'dealer'. Choose from: player_0, player_1",
}


@pytest.mark.parametrize(("command", "message"), MISTAKES.items(), ids=MISTAKES)
def test_a_mistake_gets_its_cause_and_the_choices(cli, command, message):
    status, _, err = cli(*command.split())
    assert status == 2 and message in err and "Traceback" not in err
    assert not Path("runs").exists()


def test_help_imports_nothing_heavy():
    script = "import sys; from cards_bench.cli import build; build(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "gymnasium", "pandas", "torch", "cards_env"} & set(loaded)


def test_list_shows_games_agents_and_suites(cli):
    status, out, _ = cli("list")
    assert status == 0 and "cannot be" not in out
    assert {"Cards-v0", "GridReference-v0", "dialogbot", "liar", "default"} <= set(out.split())


def test_a_changed_suite_says_so():
    assert not choose_suite("Cards-v0", agents=["random"]).changed
    assert choose_suite(episodes=10).changed and choose_suite(seed=1).changed
    assert choose_suite(options={"regions": 8}).changed and choose_suite(options={"channel": "muted"}).changed


GAME = '[[games]]\ngame = "Cards-v0"\n'
BAD_SUITES = {
    "games = ": "is not TOML",
    "seed =\xa01": "(at line 1, column 7), at no-break space",
    "name = “mine”": "at left double quotation mark",
    "format = 2": "this release reads format 1",
    "seed = 1": "there must be a [[games]] section",
    "sede = 1\n" + GAME: "Unknown key 'sede'",
    '[[games]]\ngame = "Chess"': "Unknown game 'Chess'",
    "[[games]]\nepisodes = 5": "needs a game",
    GAME + 'episodes = "5"': "episodes must be a whole number",
    GAME + 'crossplay = "a,b"': "crossplay must be a list",
    GAME + "options = { size = 3 }": "Unknown Cards-v0 option 'size'",
    "#" * 1_000_001: "the limit is 1,000,000",
}


@pytest.mark.parametrize(("text", "message"), BAD_SUITES.items(), ids=BAD_SUITES.values())
def test_a_bad_suite_is_refused(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text, "utf-8")
    with pytest.raises(InputError, match="s.toml") as error:  # noqa: RUF043
        read_suite(str(tmp_path / "s.toml"))
    assert message in str(error.value)


def test_a_suite_saved_on_windows_is_the_same_and_its_paths_are_its_own(tmp_path):
    text = f'name = "s"\n{GAME}teams = ["a, b", ["c", "d"]]\noptions = {{ board = "b.txt" }}\n'
    (tmp_path / "plain.toml").write_text(text)
    (tmp_path / "windows.toml").write_text(text, "utf-8-sig", newline="\r\n")
    suite = read_suite(str(tmp_path / "plain.toml"))
    assert suite == read_suite(str(tmp_path / "windows.toml"))
    assert suite.settings[0].teams == (("a", "b"), ("c", "d"))
    assert suite.settings[0].options == {"board": str(tmp_path / "b.txt")}


def test_crossplay_and_training_seeds_follow_from_the_rows(cli):
    game = f'{GAME}episodes = 40\ncrossplay = ["truthful", "liar", "mute"]'
    Path("s.toml").write_text(f'[training_seeds]\nmethod = ["truthful", "liar"]\n{game}')
    assert "over training seeds" in cli("run", "--suite", "s.toml", "--out", "a").out
    results = read_run("a")
    moves = results.episodes.groupby("team", observed=True)["moves"].mean()
    strangers = moves[["mute,liar", "liar,mute", "mute,truthful", "truthful,mute"]].mean()
    gap = results.crossplay.set_index("agent").loc["mute", "moves_gap"]
    assert len(moves) == 9 and gap == pytest.approx(moves["mute,mute"] - strangers)
    seeds, alone = results.training_seeds.set_index("team"), moves[["truthful,truthful", "liar,liar"]]
    assert tuple(seeds.loc["method,method", ["moves", "moves_sd"]]) == pytest.approx((alone.mean(), alone.std()))
    assert seeds.loc["method,method′", "moves"] == pytest.approx(moves[["truthful,liar", "liar,truthful"]].mean())
    difference = results.compare("Cards-v0", "liar,liar", "mute,mute")["moves"]
    assert difference.mean == pytest.approx(moves["liar,liar"] - moves["mute,mute"]) and difference.low > 0
