"""Which agents' rows a folder may keep: those of agents that are provably the same as when the rows were played."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from cards_bench.running.agent_process import is_built_in
from cards_bench.running.workers import TaskRunner
from cards_bench.storage import run_folder as files
from cards_bench.storage.dependencies import Dependencies, hash_now, import_place
from cards_env import InputError
from cards_env.files.storage import read_json, write_json

MOST_NAMED = 3  # changed files in one message


class UsedFiles:
    """The folder's `dependencies.json`. Every part in the folder was played with its agents' files as listed there."""

    def __init__(self, folder: Path, run_tasks: TaskRunner) -> None:
        self.path, self.run_tasks = folder / files.DEPENDENCIES, run_tasks
        self.agents: dict[str, Dependencies] = {}
        self.place = import_place()
        self._saved: dict[str, Any] = {}

    def load(self) -> None:
        """A file that is missing or damaged proves nothing about any agent."""
        try:
            saved = read_json(self.path, "run's file")
            self.agents = {name: Dependencies(**each) for name, each in saved["agents"].items()}
            self.place = saved["place"]
        except (InputError, KeyError, TypeError, AttributeError):
            self.agents = {}

    def add(self, used: dict[str, Dependencies]) -> None:
        for name, dependencies in used.items():
            self.agents.setdefault(name, Dependencies()).add(dependencies)
        self.save()

    def forget(self, names: Iterable[str]) -> None:
        """Call it once these agents' parts are removed."""
        self.agents = {name: each for name, each in self.agents.items() if name not in set(names)}
        self.place = import_place()

    def save_own_writes(self) -> None:
        """For a run that is stopped in the middle of a part, in which its agents may have written to their files."""
        for dependencies in self.agents.values():
            dependencies.accept_own_writes(hash_now)
        self.save()

    def save(self) -> None:
        content = {"place": self.place, "agents": {name: asdict(each) for name, each in self.agents.items()}}
        if content != self._saved:
            write_json(self.path, content)
            self._saved = content

    def changed_since(self, built: dict[str, Dependencies]) -> dict[str, str]:
        """The agents that differ from those of an earlier command, each with how. `built` are today's builds."""
        changed = {}
        for name, now in self._now().items():
            before = self.agents[name]
            if keys := before.changes(now) or before.changes(built.get(name, Dependencies())):
                changed[name] = _have_changed(keys)
            elif self.place != import_place() and not is_built_in(name):
                changed[name] = "it is started from another folder, Python or PYTHONPATH"
        return changed

    def changed_meanwhile(self) -> dict[str, str]:
        """The agents whose files changed while they played, each with which."""
        changed = {}
        for name, now in self._now().items():
            during = self.agents[name]
            during.accept_own_writes(now.read.__getitem__)
            if keys := during.changes(now):
                changed[name] = _have_changed(keys)
        self.save()
        return changed

    def unproven(self, names: list[str]) -> dict[str, str]:
        """The agents of which a change could not be seen, each with why."""
        unknown = Dependencies(unseen="has no record of its files")
        reasons = {name: self.agents.get(name, unknown).unseen for name in names}
        return {
            name: f"it {reason}, so it cannot be shown to be unchanged" for name, reason in reasons.items() if reason
        }

    def _now(self) -> dict[str, Dependencies]:
        """A worker looks, since the files are those of its machine."""
        (found,) = self.run_tasks([partial(_look_again, self.agents)])
        return found


def _look_again(agents: dict[str, Dependencies]) -> dict[str, Dependencies]:
    return {name: dependencies.now() for name, dependencies in agents.items()}


def _have_changed(keys: list[str]) -> str:
    shown = [key.removeprefix(f"{Path.cwd()}{os.sep}") for key in keys[:MOST_NAMED]]
    more = f" and {len(keys) - MOST_NAMED:,} more files" * (len(keys) > MOST_NAMED)
    return f"{', '.join(shown)}{more} changed"
