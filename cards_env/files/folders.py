"""A folder that one piece of work owns, such as a run or a training: it is locked, checked and resumed."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cards_env.errors import InputError
from cards_env.files.storage import StrPath, read_json

LOCK = ".lock"
SCRATCH = re.compile(r"\.[0-9a-f]{32}\..+")  # what `storage.atomic` leaves when its process is killed
MISSING = "missing"  # the content hash of a path that is neither a file nor a folder
MOST_SHOWN = 40  # characters of a value that a refusal quotes


def content_hash(path: StrPath) -> str:
    """A hash of a file's bytes, or of the `visible_names` in a folder and all that they hold."""
    root, state = Path(path).expanduser(), hashlib.sha256()
    if root.is_file():
        with root.open("rb") as file:
            state.update(hashlib.file_digest(file, "sha256").digest())
    elif root.is_dir():
        for name in visible_names(root):
            state.update(f"{name}\0{content_hash(root / name)}\0".encode(errors="surrogateescape"))
    else:
        return MISSING
    return state.hexdigest()[:20]


def visible_names(folder: Path) -> list[str]:
    """The names in a folder, in order, without hidden files, Python's caches, claimed folders and empty ones.

    So a run that is written inside a folder does not change it.
    """
    return sorted(path.name for path in _visible(folder))


def _visible(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        for path in folder.iterdir():
            is_hidden = path.name.startswith((".", "__pycache__")) or os.path.lexists(path / LOCK)
            if not is_hidden and (not path.is_dir() or any(_visible(path))):
                yield path


@contextmanager
def claim(
    folder: Path,
    manifest: str,
    must_match: Mapping[str, Any],
    what: str = "run",
    read: Callable[[Path], Mapping[str, Any]] | None = None,
) -> Iterator[dict[str, Any] | None]:
    """Locks `folder` against other processes. Yields what its manifest holds, or None if the folder is new or empty.

    `manifest` names the JSON file that marks the folder as a `what`; the caller writes it. The folder is refused, and
    left untouched, if it holds other files, or if its manifest differs from `must_match` in one of that mapping's keys.
    `read(folder)` stands in for reading the manifest, where the caller migrates it or compares one part of it.
    """

    def earlier() -> dict[str, Any] | None:
        if not folder.exists() or (folder.is_dir() and all(_is_leftover(path) for path in folder.iterdir())):
            return None
        if not (folder / manifest).is_file():
            raise InputError(f"{folder} holds other files, and is not a {what}'s folder. Choose a new or empty one.")
        found = read(folder) if read else read_json(folder / manifest, f"{what}'s file")
        if not isinstance(found, Mapping):
            raise InputError(f"The {what}'s file {folder / manifest} is corrupt: it is not a JSON object.")
        if changes := _differences(found, must_match):
            raise InputError(
                f"{folder} holds a different {what}, with other {' and '.join(changes)}; see its {manifest}. "
                "Choose another folder."
            )
        return dict(found)

    try:
        earlier()  # before the lock's file is made, so that a refused folder is left untouched
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK, timeout=0, thread_local=False).acquire()
    except Timeout:
        raise InputError(f"Another process is writing to {folder}. Wait for it, or choose another folder.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    with lock:
        found = earlier()
        for path in folder.iterdir():
            if SCRATCH.fullmatch(path.name):
                path.unlink()
        yield found


def _is_leftover(path: Path) -> bool:
    return path.name == LOCK or bool(SCRATCH.fullmatch(path.name))


def _differences(found: Mapping[str, Any], wanted: Mapping[str, Any]) -> list[str]:
    """The keys whose values differ, each with both values if they are short."""
    changes = []
    for key, value in json.loads(json.dumps(dict(wanted))).items():  # tuples become lists, as in the file
        if (before := found.get(key)) != value:
            is_short = max(len(str(before)), len(str(value))) <= MOST_SHOWN
            changes.append(f"{key} ({before}, not {value})" if is_short else key)
    return changes
