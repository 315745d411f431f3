"""Users' files in, results and caches out. Every write is atomic, and nothing is pickled."""

import hashlib
import io
import json
import os
import re
import tomllib
import unicodedata
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from filelock import FileLock

from cards_env.errors import InputError

Arrays = dict[str, np.ndarray]
StrPath = str | os.PathLike[str]
MAX_JSON_BYTES = 500_000_000


def cache_dir() -> Path:
    return Path(os.environ.get("CARDS_ENV_CACHE") or platformdirs.user_cache_dir("cards-env"))


def read_text(path: StrPath, what: str, max_bytes: int) -> str:
    """A user's UTF-8 file, with its line endings made uniform."""
    try:
        if (size := Path(path).stat().st_size) > max_bytes:
            raise InputError(f"The {what} {path} has {size:,} bytes; the limit is {max_bytes:,}.")
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise InputError(f"The {what} {path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None


def read_toml(path: StrPath, what: str, max_bytes: int) -> dict[str, Any]:
    text = read_text(path, what, max_bytes)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r"line (\d+), column (\d+)", str(error))
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
        hint = f", at {unicodedata.name(found, repr(found)).lower()}" if found else ""  # it may be invisible
        raise InputError(f"The {what} {path} is not TOML: {error}{hint}.") from None


def read_json(path: StrPath, what: str, max_bytes: int = MAX_JSON_BYTES) -> Any:
    text = read_text(path, what, max_bytes)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The {what} {path} is corrupt: {error}.") from None


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    scratch = _scratch_for(path)
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _scratch_for(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{uuid.uuid4().hex}.{path.name}")


def check_writable(path: Path, what: str) -> None:
    """Refuses, before any long work, a path that `atomic` could not write."""
    try:
        if path.is_dir():
            raise InputError(f"Cannot write the {what} to {path}: it is a folder.")
        scratch = _scratch_for(path)
        scratch.touch()
        scratch.unlink()
    except OSError as error:
        raise InputError(f"Cannot write the {what} to {path}: {error.strerror}.") from None


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Any, indent: int | None = None) -> None:
    write_text(path, json.dumps(content, indent=indent) + "\n")


def digest(*parts: object) -> str:
    """A hash of arrays and of values with a stable `repr`, the same in every process."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            state.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
        else:
            state.update(repr(part).encode())
        state.update(b"\0")
    return state.hexdigest()[:20]


def cached_arrays(name: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` returns, kept on disk under `key`, a digest of all that it depends on.

    Processes that want the same entry wait for the first. An entry ends with a checksum of all its
    bytes, since a zip file's own leave out the names and the index. A damaged entry is computed again.
    """
    path = cache_dir() / f"{name}-{key}.npz"

    def load() -> Arrays | None:
        with suppress(OSError):
            content = path.read_bytes()
            if len(content) > 4 and content[-4:] == _checksum(memoryview(content)[:-4]):
                return dict(np.load(io.BytesIO(content)))
        return None

    if (arrays := load()) is not None:
        return arrays
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path.with_suffix(".lock")).acquire()
    except OSError as error:
        raise InputError(
            f"Cannot write to the cache {path.parent}: {error.strerror}. Set CARDS_ENV_CACHE to a writable folder."
        ) from None
    with lock:
        if (arrays := load()) is None:
            arrays = compute()
            np.savez(content := io.BytesIO(), allow_pickle=False, **arrays)
            with atomic(path) as scratch, scratch.open("wb") as file:
                file.writelines([content.getbuffer(), _checksum(content.getbuffer())])
    return arrays


def _checksum(content: memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(4)
