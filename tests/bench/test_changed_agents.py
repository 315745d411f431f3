"""A score is always of the agent as it now is."""

import json
import os
import py_compile
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from cards_bench import read_run
from cards_bench.running import referee
from cards_bench.running.agent_process import is_built_in
from cards_bench.running.file_access import Accesses, stamp
from cards_bench.running.players import Player
from cards_bench.storage import run_folder as folder
from cards_bench.storage.dependencies import Dependencies, recording
from cards_env import make_game
from cards_env.agents import find_agent
from cards_env.files.checkpoint import write_manifest

AGENT = """
import functools, json
import numpy as np
from cards_env import BatchAgent
from style import PREFIX

class Speaker(BatchAgent):
    def __init__(self, game, seat, prefix):
        self.prefix = prefix

    def act_batch(self, observations, live):
        with open("speaker.log", "a") as log, open("weights.json") as weights:
            log.write("a move\\n")
            return [self.prefix + json.load(weights)] * len(live)

speaker = functools.partial(Speaker, prefix=PREFIX)
"""
RUN = ["run", "Cards-v0", "--team=mine:speaker,random", "--team=random,random", "--episodes=4", "--channel=open"]
RUN += ["-o", "english=true", "-o", "max_cycles=1"]


@pytest.fixture
def after_part(cli, monkeypatch):
    """An agent in the current folder, and a list of what to do after each of the next parts, of two episodes."""
    Path("mine.py").write_text(AGENT)
    Path("style.py").write_text("PREFIX = 'a '")
    Path("weights.json").write_text('"top"')
    write, actions = folder.Parts.write, []
    monkeypatch.setattr(referee, "CHUNK", 2)
    monkeypatch.setattr(folder.Parts, "write", lambda *call: (write(*call), actions and actions.pop(0)()))
    return actions


def stop():
    raise KeyboardInterrupt


def said(run):
    return read_run(run).episodes.query("team == 'mine:speaker,random'")["said_0"].tolist()


def test_rows_are_kept_until_a_file_or_a_module_changes(cli, after_part):
    after_part += [stop]
    assert cli(*RUN).status == 130
    (run,) = Path("runs").iterdir()
    after_part += [lambda: None, stop]
    assert "2 of 8 episodes are kept" in cli(*RUN).out  # although the agent has written to its log

    Path("weights.json").write_text('"low"')
    out = cli(*RUN).out
    assert "mine:speaker are played again: weights.json changed" in out and "2 of 8 episodes are kept" in out
    assert said(run) == ["a low"] * 4

    py_compile.compile("style.py")
    written = Path("style.py").stat().st_mtime_ns
    Path("style.py").write_text("PREFIX = 'b '")
    os.utime("style.py", ns=(written, written))  # Python would now trust the old bytecode
    status, _, err = cli(*RUN, "--out", run)
    assert status == 2 and "mine:speaker is not the same: style.py changed" in err and said(run) == ["a low"] * 4


def test_an_agent_that_changes_while_it_plays_starts_again_and_then_fails(cli, after_part):
    after_part += [lambda: Path("weights.json").write_text('"low"')]
    assert cli(*RUN, "--out=a").status == 0 and said("a") == ["a low"] * 4
    after_part += [lambda number=number: Path("weights.json").write_text(f'"{number}"') for number in range(9)]
    status, _, err = cli(*RUN, "--out=b")
    assert status == 1 and "was not one agent: weights.json changed" in err
    assert set(read_run("b").episodes["team"]) == {"random,random"}


def test_a_board_that_changes_during_a_run_stops_it(cli, after_part):
    Path("b.txt").write_text("######\n#....#\n#....#\n######\n")
    after_part += [lambda: Path("b.txt").write_text("######\n#....#\n#.#..#\n######\n")]
    run = ["run", "Cards-v0", "--team=random,random", "--episodes=4", "--board=b.txt", "-o", "regions=2", "--out=a"]
    status, _, err = cli(*run)
    assert status == 2 and "b.txt changed during the run" in err and len(list(Path("a/parts").iterdir())) == 1
    assert "a different run, with other" in cli(*run).err


WATCHED = """
import dataclasses, json, os, sys
from cards_bench.storage.dependencies import Dependencies
from cards_bench.running.file_access import Watcher, ignore_bytecode
ignore_bytecode()
watcher = Watcher()
import numpy, pathlib, style
from cards_env.files.storage import cached_arrays
cached_arrays('name', 'key', dict)
from safetensors.numpy import load_file
numpy.load("w.npy"), load_file("w.safetensors"), os.getenv("HEAT"), os.path.exists("later.txt")
list(pathlib.Path("saves").glob("*.pt"))
for line in "12":
    if not os.path.exists("log"):
        open("log", "a").close()
    open("log", "a").write(line)
seen = Dependencies.of(watcher.accesses())
os.system("")
print(json.dumps([style.PREFIX, dataclasses.asdict(seen), watcher.accesses().unseen]))
"""


def test_every_way_of_reading_is_seen_or_known_to_be_unseen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CARDS_ENV_CACHE", str(tmp_path))  # of which only our own entries are passed over
    np.save("w.npy", np.zeros(1))
    save_file({"w": np.zeros(1)}, "w.safetensors")
    Path("saves").mkdir()
    Path("style.py").write_text("PREFIX = 'old'")
    py_compile.compile("style.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    Path("style.py").write_text("PREFIX = 'new'")
    prefix, seen, unseen = json.loads(subprocess.check_output([sys.executable, "-c", WATCHED]))
    used = Dependencies(**seen)
    assert (prefix, used.unseen, unseen) == ("new", "", "starts another program")

    Path("log").write_text("more")
    Path("notes.txt").touch()
    Path("name-key.npz").unlink()
    assert not used.changes(used.now())
    changed = ["later.txt", "saves/2.pt", "style.py", "w.npy", "w.safetensors"]
    for name in changed:
        Path(name).write_text("other")
    monkeypatch.setenv("HEAT", "2")
    assert used.changes(used.now()) == ["$HEAT", *(str(tmp_path / name) for name in changed)]


def test_an_agent_that_may_read_unseen_is_always_played_again(cli, after_part):
    Path("style.py").write_text("import subprocess; PREFIX = subprocess.getoutput('echo a') + ' '")
    assert cli(*RUN, "--out=a").status == 0
    assert "played again: it starts another program" in cli(*RUN, "--out=a").out


def test_a_file_that_was_changed_and_changed_back_is_not_trusted(tmp_path):
    (path := tmp_path / "weights").write_text("1")
    accesses = Accesses(read={str(path): stamp(str(path))})
    (tmp_path / "copy").write_text("1")
    (tmp_path / "copy").replace(path)
    used = Dependencies.of(accesses)
    assert used.changes(used.now()) == [str(path)]


def test_a_checkpoint_depends_on_its_files_and_is_marked_until_it_is_finished(tmp_path, monkeypatch):
    game, name = make_game("Cards-v0"), str(tmp_path)
    monkeypatch.setattr("cards_bench.running.players.find_agent", lambda name: find_agent("random"))
    write_manifest(tmp_path, "ppo", [game], finished=False)
    assert is_built_in(name) and Player(name, game, "player_0").traits.unfinished
    with recording(name) as used:
        pass
    write_manifest(tmp_path, "ppo", [game], finished=True)
    assert not Player(name, game, "player_0").traits.unfinished
    assert used[name].changes(used[name].now()) == [str(tmp_path / "agent.json")]
