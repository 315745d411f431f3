"""The `cards-bench` command. It imports no game until one is needed, so that `--help` answers at once."""

import importlib
import io
import itertools
import pkgutil
import sys
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from cards_bench import commands

GROUPS = {
    "train": "Train an agent, into a folder that is then an agent's name.",
    "reproduce": "Run a paper's experiments, and print its figures beside ours.",
    "data": "Get the corpora of human games.",
}


class Command(TyperCommand):
    """Refuses two values for a flag that takes one. Typer would keep the last, and say nothing."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [each for each in self.params if isinstance(each, TyperOption) and not (each.is_flag or each.count)]
        by_flag = {flag: option for option in options for flag in option.opts}
        given: dict[TyperOption, str] = {}
        words = itertools.takewhile(lambda word: word != "--", args)
        for word in words:
            flag, equals, value = word.partition("=")
            if option := by_flag.get(flag):
                value = value if equals else next(words, "")
                if not option.multiple and given.setdefault(option, value) != value:
                    ctx.fail(f"{flag} takes one value, but is given both {given[option]!r} and {value!r}.")
        return super().parse_args(ctx, args)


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
        app = importlib.import_module(f"{commands.__name__}.{module.name}").app
        for command in app.registered_commands:
            command.cls = Command
        parent.add_typer(app)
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
        from cards_bench.storage.escaping import printable
        from cards_env import InputError

        if not isinstance(error, InputError | OSError):
            raise
        print(f"Error: {printable(str(error), keep_lines=True)}", file=sys.stderr)
        sys.exit(2)
