"""What is installed. Agents are described from their source, since importing them all would take seconds."""

import ast
from importlib.metadata import EntryPoint
from importlib.util import find_spec
from pathlib import Path

from cards_bench.analysis.tables import Cell, Table
from cards_bench.suite import read_suite, shipped_suites
from cards_env import games, make_game
from cards_env.agents import installed_agents
from cards_env.core.registry import game_options, rules_class


def catalogue() -> list[Table]:
    suites = {name: read_suite(name) for name in shipped_suites()}
    agents = [
        (name, point.dist.name if point.dist else "", _about(point)) for name, point in installed_agents().items()
    ]
    return [
        _table("Games", ["game", "seats", "what it is"], [_game(name) for name in games()]),
        _table("Options, with their defaults", ["game", "--option"], [_options(name) for name in games()]),
        _table(
            "Agents",
            ["agent", "package", "what it is"],
            agents,
            "An agent may also be module:Class, or a folder from `train`.",
        ),
        _table(
            "Suites",
            ["suite", "version", "what it is"],
            [(name, str(s.version), s.about) for name, s in suites.items()],
        ),
    ]


def _table(title: str, headings: list[str], rows: list, *notes: str) -> Table:
    return Table(title, headings, [list(map(Cell, row)) for row in rows], list(notes), names=len(headings))


def _game(name: str) -> tuple[str, ...]:
    try:
        return name, ",".join(make_game(name).seats), _first_line(rules_class(name).__doc__)
    except Exception as error:  # one broken plug-in must not hide the rest
        return name, "", f"cannot be loaded: {error!r}"


def _options(name: str) -> tuple[str, ...]:
    try:
        return name, " ".join(f"{key}={value}" for key, value in game_options(name).items())
    except Exception:  # `_game` has said why
        return name, ""


def _about(point: EntryPoint) -> str:
    try:
        spec = find_spec(point.module)
        tree = ast.parse(Path(spec.origin).read_bytes())  # type: ignore[union-attr, arg-type]
    except Exception as error:
        return f"cannot be found: {error!r}"
    found = [node for node in tree.body if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == point.attr]
    return _first_line(ast.get_docstring(found[0] if found else tree))


def _first_line(text: str | None) -> str:
    return (text or "").strip().partition("\n")[0]
