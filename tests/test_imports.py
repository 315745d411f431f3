"""Imports point one way: cards_bench → cards_agents → cards_env."""

import ast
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
