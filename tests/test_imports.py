"""Imports point one way: cards_bench → cards_agents → cards_env."""

import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def imported_by(folder):
    nodes = [node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names}


@pytest.mark.parametrize(
    ("folder", "allowed"), [("cards_env", {"cards_env"}), ("agents/cards_agents", {"cards_env", "cards_agents"})]
)
def test_no_package_imports_one_above_it(folder, allowed):
    assert {name for name in imported_by(folder) if name.startswith("cards_")} == allowed


def sources():
    """Every module's name and text."""
    for root in (ROOT / "cards_env", ROOT / "agents" / "cards_agents", ROOT / "benchmarks" / "cards_bench"):
        for path in root.rglob("*.py"):
            name = ".".join(path.relative_to(root.parent).with_suffix("").parts)
            yield name.removesuffix(".__init__"), path.read_text("utf-8")


def test_no_modules_import_each_other_even_inside_functions():
    modules, graph = dict(sources()), {}
    for name, text in modules.items():
        froms = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.ImportFrom)]
        named = [(f"{node.module}.{alias.name}", node.module) for node in froms for alias in node.names]
        graph[name] = {whole if whole in modules else module for whole, module in named} & modules.keys()
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle, and names it


@pytest.mark.parametrize(
    ("pattern", "allowed"),
    [
        (r"rules\.(step|overhear)\(", r"cards_env\.core\.(batch|channel)"),
        (r"batch\.advance\(", r"cards_env\.(core\.rollout|views\..*|sb3)"),
        (r"rules\.state\b", r"cards_env\.(cards|reference)\..*"),
        (
            r"max_cycles (==|>) 1",
            r"cards_env\.core\.game|cards_bench\.storage\.run_folder",
        ),  # the second reads format 1
    ],
    ids=[
        "only the batch steps the rules",
        "only a rollout drives agents",
        "packed state stays with its game",
        "no guess from the limit",
    ],
)
def test_one_engine(pattern, allowed):
    assert not [name for name, text in sources() if re.search(pattern, text) and not re.fullmatch(allowed, name)]


def test_the_engine_the_views_and_the_runner_know_no_game():
    general = r"cards_env\.(core|views|files|sb3|agents|gif)|cards_bench\.(running|storage|analysis|report|play)"
    for name, text in sources():
        assert not (re.match(general, name) and re.search(r"from cards_env\.(cards|reference)", text)), name


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        (
            "import cards_env; [cards_env.parallel_env(game).reset() for game in cards_env.games()]",
            "torch cards_agents",
        ),
        ("import cards_bench.cli; cards_bench.cli.build()", "numpy cards_env cards_agents"),
    ],
)
def test_what_is_not_needed_is_not_loaded(code, absent):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert set(loaded.split()).isdisjoint(absent.split())
