"""A run's folder. `run.json` says which run it is; finished chunks wait in `parts` until all are joined."""

import csv
import io
import json
import platform
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from cards_bench.escaping import to_cell
from cards_env import InputError
from cards_env.storage import atomic, read_text, write_text

FORMAT = 1
MANIFEST, EPISODES, CONTROLS, REPLAYS, PARTS = "run.json", "episodes.csv", "controls.csv", "replays.json", "parts"
CURVES = "curves.json"
MAX_JSON_BYTES = 500_000_000
PACKAGES = ("cards-env", "gymnasium", "numba", "numpy", "pettingzoo", "scipy", "stable-baselines3", "torch")
BASE_COLUMNS = ["game", "setting", "team", "channel", "episode", "success", "moves"]
SEAT_COLUMNS = ["messages", "true", "bits", "repeats", "swayed", "words", "unparsed", "said"]
LEFTOVER = re.compile(r"\.lock|\.[0-9a-f]{32}\..+")  # all that a run killed at its very start can leave


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def read_json(path: Path, what: str) -> Any:
    text = read_text(path, what, MAX_JSON_BYTES)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The {what} {path} is corrupt: {error}.") from None


def read_records(path: Path, keys: set[str]) -> list[dict[str, Any]]:
    records = read_json(path, "run's file")
    if not isinstance(records, list) or not all(isinstance(each, dict) and each.keys() >= keys for each in records):
        raise InputError(f"The run's file {path} is corrupt: it is not a list of {', '.join(sorted(keys))}.")
    return records


def write_json(path: Path, content: Any, indent: int | None = None) -> None:
    write_text(path, json.dumps(content, indent=indent) + "\n")


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} is not a run's folder: it has no {MANIFEST}. `cards-bench run --out DIR` makes one."
        )
    manifest = read_json(folder / MANIFEST, "run file")
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        found = manifest.get("format") if isinstance(manifest, dict) else None
        raise InputError(f"The run {folder} has format {found!r}; this release reads format {FORMAT}.")
    return manifest


@contextmanager
def claim(folder: Path, identity: dict[str, Any]) -> Iterator[dict[str, Any] | None]:
    """Holds `folder` for the run with this identity, and yields its manifest if it has been here before."""
    _earlier(folder, identity)  # before the lock's file is made, so that a stranger's folder is left untouched
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock", timeout=0, thread_local=False).acquire()
    except Timeout:
        raise InputError(f"Another process is writing to {folder}. Wait for it, or choose another --out.") from None
    with lock:
        earlier = _earlier(folder, identity)
        for path in folder.glob(".*.*"):
            if LEFTOVER.fullmatch(path.name) and path.name != ".lock":
                path.unlink()
        yield earlier


def _earlier(folder: Path, identity: dict[str, Any]) -> dict[str, Any] | None:
    if not folder.exists() or (folder.is_dir() and all(LEFTOVER.fullmatch(path.name) for path in folder.iterdir())):
        return None
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} exists, and is not a run's folder. Choose a new or empty one for --out.")
    manifest = read_manifest(folder)
    if differing := [key for key, value in json.loads(json.dumps(identity)).items() if manifest.get(key) != value]:
        raise InputError(
            f"{folder} holds a different run, with other {' and '.join(differing)} (see its {MANIFEST}). "
            "Choose another --out, or delete that folder."
        )
    return manifest


def columns(labels: Iterable[str], measured: bool) -> list[str]:
    by_seat = SEAT_COLUMNS if measured else ["unparsed"]
    return [*BASE_COLUMNS, *labels, *(f"{name}_{number}" for number in range(2) for name in by_seat)]


def csv_lines(rows: pd.DataFrame, names: list[str]) -> str:
    """Rows without a header, in which no text can be taken for a formula. Success is 1 or 0."""
    lines = io.StringIO()
    cells = (_cells(rows[name]) if name in rows else [""] * len(rows) for name in names)
    csv.writer(lines, lineterminator="\n").writerows(zip(*cells, strict=True))
    return lines.getvalue()


def _cells(column: pd.Series) -> list[str]:
    """Each distinct value is set once, which is several times faster than `to_csv`. A missing one is empty."""
    codes, values = column.factorize()
    texts = [to_cell(value) if isinstance(value, str) else f"{value:.10g}" for value in values.tolist()]
    return np.array([*texts, ""], object)[codes].tolist()


def write_csv(path: Path, names: list[str], pieces: Iterable[str]) -> None:
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(names) + "\n")
        file.writelines(pieces)


class Parts:
    """Finished chunks, each in a file of its own, by its match's number and its first episode."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / PARTS

    def _path(self, number: int, start: int) -> Path:
        return self.folder / f"{number}-{start}.json"

    def has(self, number: int, start: int) -> bool:
        """A part that a crash of the machine left damaged is played again."""
        try:
            return bool(self.read(number, start))
        except InputError:
            return False

    def read(self, number: int, start: int) -> dict[str, Any]:
        return read_json(self._path(number, start), "part")

    def write(self, number: int, start: int, part: dict[str, Any]) -> None:
        write_json(self._path(number, start), part)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
