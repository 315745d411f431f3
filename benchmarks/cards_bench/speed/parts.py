"""The parts of `cards-bench speed`, and their pages."""

import platform
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_limits

from cards_bench.analysis.tables import Cell, Table
from cards_bench.report.markup import markdown
from cards_bench.speed import loops, ppo, processes, stepping
from cards_env import InputError
from cards_env.core.registry import game_name
from cards_env.errors import one_of
from cards_env.files.storage import write_text


def measure(
    parts: list[str], games: list[str], seconds: float, peers: str | None, corpus: str | None, out: Path | None
) -> Iterator[Table]:
    """A table for each part, saved as `out/PART.md`. With none named, the views, the start and any peers."""
    games = [game_name(game) for game in games]
    settings = [setting for setting in loops.settings() if setting.game in games or not games]
    makers: dict[str, Callable[[], Table]] = {
        "peers": lambda: stepping.against_peers(settings, seconds, str(peers)),
        "views": lambda: stepping.views(settings, seconds),
        "partners": lambda: _partners(settings, seconds, corpus),
        "startup": lambda: processes.startup(list(dict.fromkeys(setting.game for setting in settings))),
        "scaling": processes.scaling,
        "ppo": lambda: _ppo(peers),
    }
    for part in parts:
        one_of("part", part, [*makers, "all"])
    if "peers" in parts and not peers:
        raise InputError("The part `peers` needs --peers PYTHON: an interpreter that has mpe2, jaxmarl or vmas.")
    wanted = list(makers) if "all" in parts else parts or ["peers", "views", "startup"]
    for part in [part for part in wanted if peers or part != "peers"]:
        with threadpool_limits(1):
            table = makers[part]()
        if out:
            flags = [f"--game {game}" for game in games] + [f"--seconds {seconds:g}"]
            flags += ["--peers PYTHON"] * bool(peers) + ["--corpus PATH"] * bool(corpus)
            origin = f"By `cards-bench speed {part} {' '.join(flags)}`, on {_machine()}.\n"
            write_text(out / f"{part}.md", f"{markdown(table)}\n{origin}")
        yield table


def _partners(settings: list[loops.Setting], seconds: float, corpus: str | None) -> Table:
    import torch

    torch.set_num_threads(1)
    return stepping.partners(settings, seconds, corpus)


def _ppo(peers: str | None) -> Table:
    sides = {"Cards-v0, our VecEnv": ppo.measure("cards")}
    if peers:
        sides["mpe2's speaker-listener, SuperSuit"] = ppo.measure("mpe2", peers)
    rows = [
        [Cell(name), Cell(f"{best['games']:,}"), Cell(f"{best['minibatch']:,}"), stepping.rate(best["frames_a_second"])]
        for name, best in sides.items()
    ]
    notes = ["Stock PPO with SB3's default network and ten epochs, learning included. A frame is one seat's step."]
    return Table("Training", ["game", "best number of games", "best minibatch", "frames a second"], rows, notes)


def _machine() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = named[1]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba"))
    return f"one core ({processor}), with Python {platform.python_version()}, {libraries}"
