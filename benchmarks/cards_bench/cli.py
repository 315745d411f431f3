"""The `cards-bench` command. It imports no game until one is needed, so that `--help` answers at once."""

import importlib
import io
import pkgutil
import sys
from pathlib import Path

import typer

from cards_bench import commands

GROUPS = {
    "train": "Train an agent, into a folder that is then an agent's name.",
    "reproduce": "Run a paper's experiments, and print its figures beside ours.",
    "data": "Get the corpora of human games.",
}


def build() -> typer.Typer:
    """Every module of `commands`. One whose name begins with a group's goes under that group."""
    root = typer.Typer(
        help="Does my agent communicate well? Games, reference agents and a benchmark to find out.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    groups = {name: typer.Typer(help=text, no_args_is_help=True) for name, text in GROUPS.items()}
    for module in pkgutil.iter_modules(commands.__path__):
        parent = groups.get(module.name.partition("_")[0], root)
        parent.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    for name, group in groups.items():
        root.add_typer(group, name=name)
    return root


def main(arguments: list[str] | None = None) -> None:
    sys.path.insert(0, str(Path.cwd()))  # for module:Class
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a table must not be lost to a terminal's narrow encoding
    try:
        build()(arguments, prog_name="cards-bench")
    except (ValueError, OSError) as error:
        from cards_bench.escaping import printable
        from cards_env import InputError

        if not isinstance(error, InputError | OSError):
            raise
        print(f"Error: {printable(str(error), keep_lines=True)}", file=sys.stderr)
        sys.exit(2)
