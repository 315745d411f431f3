"""Watches the process of an agent, and notes each module, file and environment variable that it uses."""

import inspect
import os
import site
import stat
import sys
import sysconfig
import threading
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from functools import wraps
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

import safetensors

from cards_env.files.folders import MISSING, visible_names
from cards_env.files.storage import cache_dir

FOLDER = "folder"  # the stamp of all that is not an ordinary file
INSTALLED = tuple(
    path + os.sep for path in (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
)
OUR_PACKAGES = ("cards_agents", "cards_bench", "cards_env")
IMPORT_SYSTEM = ("importlib", "pkgutil")
# Packages that we depend on, whose compiled code reads a user's files only in the ways that `Watcher` sees.
KNOWN_PACKAGES = frozenset((
    *OUR_PACKAGES, "charset_normalizer", "contourpy", "fontTools", "gymnasium", "jiter",
    "joblib", "kiwisolver", "llvmlite", "markupsafe", "matplotlib", "numba", "numpy", "openai", "pandas", "PIL",
    "psutil", "pydantic_core", "safetensors", "scipy", "skimage", "sklearn", "stable_baselines3", "threadpoolctl",
    "torch", "yaml",
))  # fmt: skip
# Audit events (docs.python.org/3/library/audit_events.html). The first have their number of leading paths.
WRITES = {"os.rename": 2, "os.remove": 1, "os.mkdir": 1, "os.rmdir": 1, "os.truncate": 1, "sqlite3.connect": 1}
UNSEEN_READS = dict.fromkeys(
    ("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn"), "starts another program"
) | {"ctypes.dlopen": "loads a C library", "sqlite3.connect": "opens a database"}

_stat = os.stat  # `Watcher` replaces `os.stat`


def stamp(path: str) -> str:
    """A text that changes when a file is written, without reading it."""
    try:
        status = _stat(path)
    except (OSError, ValueError):
        return MISSING
    if not stat.S_ISREG(status.st_mode):
        return FOLDER
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


@dataclass
class Accesses:
    """What an agent has used so far. Paths are absolute."""

    read: dict[str, str] = field(default_factory=dict)  # each file's stamp when it was first used
    looked_for: dict[str, str] = field(default_factory=dict)  # the same, for files that it asked about
    listed: dict[str, list[str]] = field(default_factory=dict)  # each folder's names when it was first listed
    written: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    unseen: str = ""  # what it does that may read files unseen, such as "starts another program"

    @classmethod
    def to_all_of(cls, path: Path) -> "Accesses":
        """Stands for an agent that is not watched, and reads only this file or the files in this folder."""
        path = path.absolute()
        listed = {str(path): visible_names(path)} if path.is_dir() else {}
        files = [path, *(path / name for name in listed.get(str(path), ()))]
        return cls(read={str(file): stamp(str(file)) for file in files}, listed=listed)


class Watcher:
    """Watches from its creation until the process ends.

    Python's audit hook reports what is opened through Python. Compiled loaders open files without it. Of those,
    safetensors is wrapped, `torch.jit.load` is seen when it asks whether its file exists, and any compiled package
    that is not known makes the agent `unseen`.
    """

    def __init__(self) -> None:
        self._accesses, self._lock, self._is_noting = Accesses(), threading.RLock(), False
        self._cache = f"{cache_dir().absolute()}{os.sep}"
        for module in list(sys.modules.values()):
            self._read(getattr(module, "__file__", None))
        safetensors.safe_open = self._noting(safetensors.safe_open, self._read)  # type: ignore[misc, assignment]
        os.stat = self._noting(_stat, self._looked_for)
        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            supported.update([os.stat] * (_stat in supported))
        environment, get = type(os.environ), type(os.environ).__getitem__
        environment.__getitem__ = self._noting(get, lambda _, name: self._got_variable(name))  # type: ignore[method-assign]
        sys.addaudithook(self._audit)

    def accesses(self) -> Accesses:
        with self._lock:
            return Accesses(**{name: copy(value) for name, value in vars(self._accesses).items()})

    def _noting(self, function: Callable[..., Any], note: Callable[..., None]) -> Callable[..., Any]:
        @wraps(function, updated=())
        def noted(*arguments: Any, **keywords: Any) -> Any:
            self._note(note, *arguments, *keywords.values())
            return function(*arguments, **keywords)

        return noted

    def _note(self, note: Callable[..., None], *arguments: Any) -> None:
        with self._lock:
            if not self._is_noting:  # or the watcher would note what it looks at itself
                self._is_noting = True
                try:
                    note(*arguments)
                finally:
                    self._is_noting = False

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(self._opened, *arguments)
        elif event == "import":
            self._note(self._imported, *arguments)
        elif event in ("os.listdir", "os.scandir"):
            self._note(self._listed, *arguments)
        for path in arguments[: WRITES.get(event, 0)]:
            self._note(self._wrote, path)
        if event in UNSEEN_READS and _is_asked_by_agent():
            self._accesses.unseen = UNSEEN_READS[event]

    def _absolute(self, path: Any) -> str | None:
        """None for a file descriptor, the system's state, and caches, whose content follows from other files."""
        with suppress(TypeError, ValueError, OSError):
            absolute = os.path.abspath(os.fsdecode(path))  # noqa: PTH100
            is_cache = "__pycache__" in absolute or (absolute.startswith(self._cache) and _caller() in OUR_PACKAGES)
            if not is_cache and not absolute.startswith(("/proc/", "/sys/")):
                return absolute
        return None

    def _opened(self, path: Any, mode: Any, flags: int) -> None:
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._wrote(path)
        if flags & (os.O_WRONLY | os.O_APPEND | os.O_TRUNC | os.O_EXCL):
            return
        with suppress(TypeError, ValueError):  # unless it is bytecode, which stands for its source
            path = source_from_cache(path) if path[-4:] == ".pyc" else path
        self._read(path)

    def _read(self, path: Any, *_: Any) -> None:
        if (path := self._absolute(path)) and path not in self._accesses.read:
            self._accesses.read[path] = self._accesses.looked_for.get(path) or stamp(path)

    def _looked_for(self, path: Any, *_: Any) -> None:
        if (path := self._absolute(path)) and path not in self._accesses.looked_for:
            self._accesses.looked_for[path] = stamp(path)

    def _wrote(self, path: Any) -> None:
        if path := self._absolute(path):
            self._accesses.written.add(path)

    def _listed(self, path: Any) -> None:
        path = self._absolute("." if path is None else path)
        if path and path not in self._accesses.listed and _is_asked_by_agent():
            self._accesses.listed[path] = visible_names(Path(path))

    def _got_variable(self, name: Any) -> None:
        if isinstance(name, str) and _is_asked_by_agent():
            self._accesses.variables.add(name)

    def _imported(self, module: str, compiled_file: str | None, *_: Any) -> None:
        package = module.partition(".")[0]
        if module.startswith("multiprocessing.popen_"):  # which starts processes without an audit event
            self._accesses.unseen = UNSEEN_READS["os.spawn"]
        elif compiled_file:
            self._read(compiled_file)
            is_python = package.endswith("__mypyc")  # compiled from Python, so it opens files through Python
            if not (is_python or package in KNOWN_PACKAGES or package in sys.stdlib_module_names):
                self._accesses.unseen = f"imports the compiled package {package}"


def _caller() -> str:
    """The package that the running call comes from. Of the standard library, only the import system counts."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if package in IMPORT_SYSTEM or (package not in sys.stdlib_module_names and module != __name__):
            return package
    return ""


def _is_asked_by_agent() -> bool:
    return _caller() not in {"", *IMPORT_SYSTEM, *KNOWN_PACKAGES}


def ignore_bytecode() -> None:
    """Makes this process compile the user's modules from their source.

    Python trusts a .pyc file whose source has the same size and second, so it can run code that was since edited.
    """

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(path := arguments[0], str) and path.endswith(".pyc"):
            with suppress(ValueError):  # a .pyc file outside a cache has no source
                if not source_from_cache(path).startswith(INSTALLED):
                    raise FileNotFoundError(path)  # the import system then reads the source

    sys.addaudithook(refuse)
