"""The modules and files that an agent's play depended on, so that rows are kept only while these are unchanged."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cards_bench.running import agent_process
from cards_bench.running.file_access import FOLDER, INSTALLED, Accesses, stamp
from cards_bench.running.players import path_of
from cards_env.files.folders import MISSING, content_hash, visible_names
from cards_env.files.storage import digest

CHANGED = "changed"  # in place of the hash of a file that had two contents, and so matches none
VARIABLE = "$"  # before the name of an environment variable, where it stands among paths


@dataclass
class Dependencies:
    """Those of one agent."""

    read: dict[str, str] = field(default_factory=dict)  # hashes of files and environment variables
    looked_for: dict[str, str] = field(default_factory=dict)  # hashes of files that it did not open through Python
    listed: dict[str, list[str]] = field(default_factory=dict)  # the names in folders
    written: list[str] = field(default_factory=list)  # its own files, which may change while it plays
    unseen: str = ""  # why it may depend on more, as in `Accesses`

    @classmethod
    def of(cls, accesses: Accesses) -> "Dependencies":
        """A file that is no longer as it was when first used is `CHANGED`, unless the agent wrote it."""
        written = accesses.written
        read = {path: hash_now(path) if path in written else _hash_at(path, was) for path, was in accesses.read.items()}
        read |= {VARIABLE + name: hash_now(VARIABLE + name) for name in accesses.variables}
        others = accesses.looked_for.keys() - read.keys() - written
        looked_for = {path: _hash_at(path, accesses.looked_for[path]) for path in sorted(others)}
        return cls(read, looked_for, accesses.listed, sorted(written), accesses.unseen)

    def add(self, other: "Dependencies") -> None:
        """Adds what another process of the same agent has used, or the same process later."""
        written = {*self.written, *other.written}
        for hashes, more in [(self.read, other.read), (self.looked_for, other.looked_for)]:
            for key, found in more.items():
                hashes[key] = found if key in written or hashes.get(key, found) == found else CHANGED
        self.looked_for = {path: found for path, found in self.looked_for.items() if path not in written}
        self.listed = other.listed | self.listed
        self.written, self.unseen = sorted(written), self.unseen or other.unseen

    def now(self) -> "Dependencies":
        """The same files, folders and variables, as they are at present."""
        read, looked_for = ({key: hash_now(key) for key in keys} for keys in (self.read, self.looked_for))
        return Dependencies(read, looked_for, {folder: visible_names(Path(folder)) for folder in self.listed})

    def accept_own_writes(self, hash_of: Callable[[str], str]) -> None:
        """Takes the files that the agent both reads and writes, such as a cache, as it has left them."""
        self.read |= {path: hash_of(path) for path in self.read.keys() & self.written}

    def changes(self, later: "Dependencies") -> list[str]:
        """What differs in `later`. That includes a file of the user's that only `later` reads."""
        written = {*self.written, *later.written}
        changed = [key for key, found in later.read.items() if self.read.get(key, found) != found]
        changed += [key for key, found in later.looked_for.items() if self.looked_for.get(key, found) != found]
        new = later.read.keys() - self.read.keys() - set(later.written)
        changed += [key for key in new if not key.startswith((*INSTALLED, VARIABLE))]
        for folder in self.listed.keys() & later.listed.keys():
            differing = (Path(folder, name) for name in {*self.listed[folder]} ^ {*later.listed[folder]})
            changed += [str(path) for path in differing if str(path) not in written]
        return sorted(set(changed))


@contextmanager
def recording(*names: str) -> Iterator[dict[str, Dependencies]]:
    """Yields a dict that afterwards holds the dependencies of the named agents, built or played in this thread."""
    found: dict[str, Dependencies] = {}
    built_in = {name: path_of(name) for name in names if agent_process.is_built_in(name)}
    before = {name: [Accesses.to_all_of(path)] if path else [] for name, path in built_in.items()}
    yield found
    for name in dict.fromkeys(names):
        used = before[name] if name in built_in else agent_process.accesses_of(name)
        found[name] = Dependencies()
        for accesses in used or [Accesses(unseen="" if name in built_in else "was not watched")]:
            found[name].add(Dependencies.of(accesses))


def import_place() -> str:
    """A hash of what decides which file a module's name or a relative path means."""
    return digest(str(Path.cwd()), sys.prefix, os.environ.get("PYTHONPATH"))


def hash_now(key: str) -> str:
    if key.startswith(VARIABLE):
        return digest(os.environ.get(key.removeprefix(VARIABLE)))
    return _hash_at(key, stamp(key))


def _hash_at(path: str, earlier_stamp: str) -> str:
    """The hash of a file as it was when it had this stamp."""
    found = earlier_stamp if earlier_stamp in (MISSING, FOLDER) else _hash(path, earlier_stamp)
    return found if stamp(path) == earlier_stamp else CHANGED


@cache
def _hash(path: str, stamp: str) -> str:
    try:
        return content_hash(path)
    except OSError:
        return "unreadable"
