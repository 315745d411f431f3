"""A program or command that follows the manual of the release bdf70cc still works."""

import json
import os
import pkgutil
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

import cards_env
from cards_bench.cli import build
from cards_bench.suite import read_suite
from released.samples import DATA

ROOT = Path(__file__).parents[2]
MANUAL = json.loads((DATA / "manual.json").read_text("utf-8"))
TODAY = "".join(page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
NAMES = {  # those that the manual's text or the examples show, besides the snippets' own
    "cards_env": "Agent Batch BatchAgent CannotPlay Game InputError Rules TextView decode encode env games make_agent "
    "make_batch make_game parallel_env register save_gif text_view",
    "cards_env.cards": "Board CardsGame generate_maze",
    "cards_env.errors": "whole_number",
    "cards_env.reference": "read_corpus sample_contexts",
    "cards_env.sb3": "make_vec_env",
    "cards_agents.cards.bound": "telepathic_moves",
    "cards_agents.pomdp": "read_pomdp",
    "cards_agents.rl.features": "CountsExtractor CardsExtractor ListenerExtractor SpeakerExtractor",
    "cards_agents.rl.settings": "Settings",
}
GAME_PARTS = (
    "action_names action_space field fields first_message hear lift likelihood max_cycles messages name "
    "observation_space prior region_game search seats secrets truth turns understand world"
)


def test_the_documented_names_exist():
    for module, names in NAMES.items():
        assert [name for name in names.split() if not hasattr(pkgutil.resolve_name(module), name)] == [], module
    game = cards_env.make_game("CardsMaze-v0", english=True)
    assert [name for name in GAME_PARTS.split() if not hasattr(game, name)] == []


@pytest.mark.parametrize("page", [page for page in MANUAL if MANUAL[page]["python"]])
def test_the_python_of_a_page_runs_in_order(page, cli, request):
    """The test of today's manual runs the blocks that still stand there, word for word."""
    blocks, names = list(MANUAL[page]["python"]), {"__name__": "snippet"}
    while blocks and f"```python\n{blocks[-1][1]}```" in TODAY:
        blocks.pop()
    for needs, code in blocks:
        if needs == "corpus":
            names["CORPUS"] = request.getfixturevalue("corpus_path")
        exec(compile(code, page, "exec"), names)


def test_the_commands_parse():
    root = get_command(build())
    for line in {line for page in MANUAL.values() for line in page["commands"]}:
        command, words = root, shlex.split(line, comments=True)
        while hasattr(command, "commands") and words and words[0] != "--help":
            command = command.commands[words.pop(0)]
        if words and "--help" not in words:
            command.make_context("cards-bench", words)


def test_the_suite_file_is_read(tmp_path):
    (tmp_path / "mine.toml").write_text(MANUAL["benchmark.md"]["toml"][0])
    suite = read_suite(str(tmp_path / "mine.toml"))
    assert suite.name == "my-lab" and [each.options for each in suite.settings] == [{"regions": 8}]


PLUGIN_SCRIPT = """
import gymnasium, pettingzoo.test, cards_env
from cards_bench import read_run
from cards_bench.cli import main
from cards_bench.episodes import play

moves = play("Cards-v0", "sweeper,sweeper", 100, channel=["open", "muted"]).groupby("channel")["moves"].mean()
assert moves["open"] < moves["muted"] < 25

pettingzoo.test.parallel_api_test(cards_env.parallel_env("Signal-v0"), 20)
pettingzoo.test.api_test(cards_env.env("Signal-v0"), 20)
assert gymnasium.make("cards_env/Signal-v0", seat="receiver_0").reset(seed=0)[0]["observation"].sum() == 1
assert gymnasium.make_vec("cards_env/Signal-v0", 8).reset(seed=0)[0]["observation"].shape == (8, 4)

class Echo(cards_env.BatchAgent):
    def act_batch(self, observations, live):
        return observations["observation"].argmax(1)

won = play("Signal-v0", [Echo, Echo], 1000, channel=["open", "muted", "scrambled"]).groupby("channel")["success"].mean()
assert won["open"] == 1 and abs(won["muted"] - 0.25) < 0.05 and abs(won["scrambled"] - 0.25) < 0.05

for command in ("run Signal-v0 --team random,random --episodes 20 --out own", "report own"):
    try:
        main(command.split())
    except SystemExit as ending:
        assert ending.code == 0
assert len(read_run("own").episodes) == 20
"""


def test_the_example_plugin_works_unchanged(unpacked, tmp_path):
    """Its entry points are put where an installer would put them."""
    groups = tomllib.loads((unpacked / "plugin/pyproject.toml").read_text())["project"]["entry-points"]
    (info := tmp_path / "cards_example-0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: cards-example\nVersion: 0\n")
    points = (f"[{group}]\n{name} = {value}\n" for group in groups for name, value in groups[group].items())
    (info / "entry_points.txt").write_text("".join(points))
    paths = os.pathsep.join(map(str, [tmp_path, unpacked / "plugin", *filter(None, [os.environ.get("PYTHONPATH")])]))
    done = subprocess.run(
        [sys.executable, "-c", PLUGIN_SCRIPT],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
