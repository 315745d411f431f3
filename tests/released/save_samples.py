"""Writes `data`. It is run once, with the packages of the release bdf70cc first on PYTHONPATH.

Weights are rounded to multiples of 1/32 before their answers are taken down, so that they compress well.
"""

import contextlib
import json
import re
import shlex
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import samples
from safetensors import safe_open
from safetensors.torch import save_file

import cards_env
from cards_agents.rl import training
from cards_agents.rsa import fitting, runs
from cards_agents.rsa.training import Settings
from cards_bench import folder as run_files
from cards_bench.cli import main
from cards_bench.play.opening import open_session

RELEASE = Path(cards_env.__file__).parent.parent
BLOCK = re.compile(r"(?:<!-- needs: (\w+) -->\s*)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FAULTY = """class Raises:
    def __init__(self, game, seat): ...
    def reset(self, rng): ...
    def act(self, observation):
        return 1 / 0
"""
SUITE = """format = 1
name = "sample"
version = 1
about = "Two small tables"
seed = 3
controls = true

[[games]]
game = "Cards-v0"
title = "Four regions"
options = { regions = 4 }
episodes = 24
teams = ["checkpoints/ppo,truthful", "random,faulty:Raises"]
crossplay = ["truthful", "liar"]
partners = ["mute"]
seats = ["player_0"]

[[games]]
game = "ColorReference-v0"
episodes = 24
teams = ["truthful,attentive", "random,random"]
"""


def command(line):
    sys.argv = ["cards-bench", *shlex.split(line)]
    with contextlib.suppress(SystemExit):
        main(sys.argv[1:])


@contextlib.contextmanager
def killed_after(owner, name):
    def call_and_stop(*arguments, real=getattr(owner, name), **more):  # noqa: B008
        real(*arguments, **more)
        raise KeyboardInterrupt

    with mock.patch.object(owner, name, call_and_stop), contextlib.suppress(KeyboardInterrupt):
        yield


def save_checkpoints():
    tiny = "--steps 512 --set games=8 --set rollout=8 --set minibatch=64 --set hidden=[8] --set memory=8"
    for algorithm in ("ppo", "recurrent-ppo", "dqn"):
        command(f"train {algorithm} Cards-v0 -o regions=4 {tiny} --out checkpoints/{algorithm}")
    command(f"train ppo ColorReference-v0 -o symbols=4 -o message_length=2 {tiny} --out checkpoints/ppo-symbols")
    with killed_after(training.files, "write_curve"):
        command(f"train ppo Cards-v0 -o regions=4 {tiny} --out checkpoints/ppo-unfinished")
    toy, settings = samples.toy_corpus(), Settings(steps=30, samples=1)
    for name, kind in {"s0": "grid", "l0": "grid", "l1": "color", "attentive": "color"}.items():
        runs.train(name, toy, Path("checkpoints", name), settings, kind)
    with killed_after(fitting, "_suspend"):
        runs.train("s0", toy, Path("checkpoints/s0-unfinished"), Settings(steps=4, check_every=2), "grid")
    for path in Path("checkpoints").glob("*/*.safetensors"):
        if "unfinished" not in path.parent.name and path.name != "policies.safetensors":
            with safe_open(path, "pt") as file:
                names, metadata = file.keys(), file.metadata()
                tensors = {name: (file.get_tensor(name) * 32).round() / 32 + 0.0 for name in names}
            save_file(tensors, path, metadata)


def save_runs():
    Path("faulty.py").write_text(FAULTY)
    Path("suite.toml").write_text(SUITE)
    command("run --suite suite.toml --out run")
    with killed_after(run_files.Parts, "write"):
        command("run Cards-v0 -o regions=4 --team truthful,mute --team liar,mute --episodes 20 --out run-unfinished")
    line = "cards-bench play Cards-v0 --partner listenerbot --seed 1 --out play-cards"
    with open_session("Cards-v0", "listenerbot", None, Path("play-cards"), 1, {}, line) as session:
        state = session.move(session.state()["turn"], "try the top left")
        while "end" not in state:
            state = session.move(state["turn"], session.batch.game.search)
        state = session.deal_again(state["turn"])
        for move in ("it is at the bottom", session.batch.game.search):
            state = session.move(state["turn"], move)
    line = "cards-bench play ColorReference-v0 --partner attentive --seed 1 --out play-colors"
    with open_session("ColorReference-v0", "attentive", None, Path("play-colors"), 1, {}, line) as session:
        for text in ("the green one", "=1+1, dull blue", "紫色"):
            session.deal_again(session.move(session.state()["turn"], text)["turn"])
    manifest = Path("run/run.json")  # its traceback names folders of the machine
    manifest.write_text(manifest.read_text().replace(f"{RELEASE}/", "").replace(f"{Path.cwd()}/", ""))


def save_observations():
    arrays = {}
    for key, (name, options) in samples.GAMES.items():
        env, rng, seen = cards_env.parallel_env(name, **options), np.random.default_rng(0), {}
        agents = {seat: cards_env.make_agent("random", env.game, seat) for seat in env.game.seats}
        for seed in range(16):
            observations, _ = env.reset(seed=seed)
            for agent in agents.values():
                agent.reset(rng)
            if name == "Cards-v0":
                for _ in range(3):
                    observations, *_ = env.step({seat: agents[seat].act(observations[seat]) for seat in env.agents})
            else:
                said = agents["speaker_0"].act(observations["speaker_0"]) if options else samples.HUES[seed % 6]
                observations["listener_0"] = env.step({"speaker_0": said})[0]["listener_0"]
            for seat, parts in observations.items():
                for part, array in parts.items():
                    seen.setdefault(f"{key}/{seat}/{part}", []).append(array)
        arrays |= seen
    np.savez_compressed(samples.DATA / "observations.npz", **arrays)


def save_manual():
    pages = {}
    for page in [RELEASE / "README.md", *sorted(RELEASE.glob("docs/*.md"))]:
        text = page.read_text("utf-8")
        blocks = BLOCK.findall(text)
        shell = "".join(code for _, kind, code in blocks if kind in ("", "sh")).replace("\\\n", " ")
        pages[page.name] = {
            "python": [[needs, code] for needs, kind, code in blocks if kind == "python"],
            "commands": re.findall(r"(?:^|[ /])cards-bench (.*)", shell, re.MULTILINE)
            + re.findall(r"`cards-bench ([^`]*)`", BLOCK.sub("", text)),
            "toml": [code for _, kind, code in blocks if kind == "toml"],
        }
    (samples.DATA / "manual.json").write_text(json.dumps(pages, indent=1, ensure_ascii=False) + "\n", "utf-8")


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    shutil.rmtree(samples.DATA, ignore_errors=True)
    samples.DATA.mkdir()
    save_manual()
    save_observations()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        save_checkpoints()
        save_runs()
        shutil.copytree(RELEASE / "examples/plugin", "plugin")
        for cache in list(Path().rglob("__pycache__")):
            shutil.rmtree(cache)
        with tarfile.open(samples.DATA / "samples.tar.xz", "w:xz") as archive:
            for path in sorted(Path().iterdir()):
                archive.add(path, filter=anonymous)
        values = {
            "actions": {player: samples.actions_of(player) for player in samples.PLAYERS},
            "beliefs": {listener: samples.beliefs_of(listener) for listener in samples.LISTENERS},
            "tables": {run: samples.tables_of(run) for run in samples.RUNS},
            "rounds": samples.rounds_of("play-colors/corpus"),
        }
    (samples.DATA / "values.json").write_text(json.dumps(values) + "\n")
