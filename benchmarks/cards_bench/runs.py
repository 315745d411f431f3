"""Plays a suite into a folder. A run that is stopped at any moment resumes to the same rows."""

import itertools
import logging
import re
import time
from functools import partial
from pathlib import Path
from typing import Any

from cards_bench import folder as files
from cards_bench.agent_process import TIMEOUT
from cards_bench.episodes import EPISODES, MAX_SEED
from cards_bench.escaping import printable
from cards_bench.identity import identify
from cards_bench.planning import Plan, make_plan
from cards_bench.referee import Fault, Match, Referee
from cards_bench.suite import Suite
from cards_bench.workers import TaskRunner, workers
from cards_env.errors import whole_number
from cards_env.folders import content_hash
from cards_env.progress import progress
from cards_env.storage import StrPath, digest

RUNS = Path("runs")
WORTH_WORKERS = 10_000  # episodes; fewer are over before workers have started

log = logging.getLogger(__name__)


def run_suite(
    suite: Suite,
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = TIMEOUT,
    command: str = "",
) -> Path:
    """Plays what `out` still lacks of the suite, and returns the folder. Teams that fail are listed in its manifest.

    Without `out`, an unfinished run of the same suite under `runs` is resumed, or else a new folder is made there.
    """
    whole_number("seed", suite.seed, 0, MAX_SEED)
    began = time.monotonic()
    with workers(_jobs_for(suite) if jobs is None else jobs, scheduler) as run_tasks:
        plan = make_plan(suite, run_tasks, timeout)
        identity = identify(plan)
        folder = _default_folder(suite.name, identity) if out is None else Path(out)
        with files.claim(folder, identity) as earlier:
            parts = files.Parts(folder)
            if earlier is None or not earlier.get("finished") or earlier.get("failures"):
                manifest = identity | {"command": command, "finished": False, "failures": []}
                files.write_json(folder / files.MANIFEST, manifest, indent=1)
                faults = _play(plan, parts, run_tasks, timeout)
                _join(plan, parts, folder, faults)
                failures = [_failure(*plan.matches[number], faults[number]) for number in sorted(faults)]
                manifest |= {"finished": True, "failures": failures, "seconds": round(time.monotonic() - began, 1)}
                manifest["files"] = {name: content_hash(folder / name) for name in files.RESULTS}
                files.write_json(folder / files.MANIFEST, manifest, indent=1)
                if faults:  # the parts stay, so that the same command plays only what failed
                    return folder
            parts.remove()
    return folder


def _curves(plan: Plan) -> list[dict[str, str]]:
    curves = {(title, name, traits.curve): seat for (title, name, seat), traits in plan.traits.items() if traits.curve}
    return [{"setting": title, "agent": name, "seat": seat, "csv": csv} for (title, name, csv), seat in curves.items()]


def _jobs_for(suite: Suite) -> int:
    teams = [len(each.teams) + len(each.crossplay + suite.newcomers) ** 2 for each in suite.settings]
    episodes = sum(count * (each.episodes or EPISODES) for count, each in zip(teams, suite.settings, strict=True))
    return -1 if episodes >= WORTH_WORKERS else 1


def _default_folder(name: str, identity: dict[str, Any]) -> Path:
    stem = re.sub(r"[^\w-]+", "-", name, flags=re.ASCII)[:60] + "-" + digest(identity)[:6]
    folders = (RUNS / (stem if number == 1 else f"{stem}-{number}") for number in itertools.count(1))
    return next(
        folder
        for folder in folders
        if not ((folder / files.MANIFEST).exists() and files.read_manifest(folder)["finished"])
    )


def _labels(plan: Plan) -> list[str]:
    return list(dict.fromkeys(label for setting in plan.settings for label in setting["labels"]))


def _play(plan: Plan, parts: files.Parts, run_tasks: TaskRunner, timeout: float) -> dict[int, Fault]:
    """Plays the missing chunks. A team's first fault ends its match, and no other."""
    faults = {number: (-1, fault) for number, fault in plan.faults.items()}
    chunks = [(number, start) for number, (_, match) in enumerate(plan.matches) for start in match.chunks]
    missing = [chunk for chunk in chunks if not parts.has(*chunk)]
    tasks = (
        partial(play_part, number, start, *plan.matches[number], _labels(plan), timeout)
        for number, start in missing
        if number not in faults
    )
    with progress("Playing", len(chunks)) as report:
        for done, (number, start, part) in enumerate(run_tasks(tasks), 1 + len(chunks) - len(missing)):
            title, match = plan.matches[number]
            report(done, printable(f"{title} {match.name}"))
            if not isinstance(part, Fault):
                parts.write(number, start, part)
            elif number not in faults or start < faults[number][0]:
                if all(fault.agent != part.agent for _, fault in faults.values()):
                    log.warning("%s The other teams play on.", printable(str(part).rstrip(".") + "."))
                faults[number] = start, part
    return {number: fault for number, (_, fault) in faults.items()}


def play_part(
    number: int, start: int, title: str, match: Match, labels: list[str], timeout: float
) -> tuple[int, int, dict[str, Any] | Fault]:
    try:
        rows, replays = Referee(match, timeout).play_chunk(start)
    except Fault as fault:
        return number, start, fault
    rows["setting"] = title
    scored = rows["channel"] == match.channels[0]
    part = {
        files.EPISODES: files.csv_lines(rows[scored], files.columns(labels, measured=True)),
        files.CONTROLS: files.csv_lines(rows[~scored], files.columns(labels, measured=False)),
        files.REPLAYS: [{"setting": title, "team": match.name, "seed": match.seed} | replay for replay in replays],
    }
    return number, start, part


def _join(plan: Plan, parts: files.Parts, folder: Path, faults: dict[int, Fault]) -> None:
    whole = [(number, match) for number, (_, match) in enumerate(plan.matches) if number not in faults]
    for name in (files.EPISODES, files.CONTROLS):
        pieces = (parts.read(number, start)[name] for number, match in whole for start in match.chunks)
        files.write_csv(folder / name, files.columns(_labels(plan), measured=name == files.EPISODES), pieces)
    replays = [replay for number, _ in whole for replay in parts.read(number, 0)[files.REPLAYS]]
    files.write_json(folder / files.REPLAYS, replays)
    files.write_json(folder / files.CURVES, _curves(plan))


def _failure(title: str, match: Match, fault: Fault) -> dict[str, str]:
    return {"setting": title, "team": match.name, "agent": fault.agent, "error": str(fault), "traceback": fault.trace}
