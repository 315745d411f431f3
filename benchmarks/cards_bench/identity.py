"""What makes two runs the same run."""

import hashlib
from pathlib import Path
from typing import Any

import cards_agents
import cards_bench
import cards_env
from cards_bench import folder as files
from cards_bench.options import PATHS
from cards_bench.planning import Plan
from cards_env.checkpoint import MANIFEST
from cards_env.storage import digest


def identify(plan: Plan) -> dict[str, Any]:
    """All that decides a run's rows. Two runs are the same if this is."""
    suite, agents = plan.suite, {}
    for (_, name, _), traits in plan.traits.items():
        if name not in agents:
            own = name if (Path(name) / MANIFEST).exists() else name.partition(":")[2]
            contents = digest(*(_contents(path) for path in (own, traits.source) if path))
            agents[name] = {"replay": traits.replay, "settings": traits.settings, "digest": contents}
            agents[name]["unfinished"] = False
        agents[name]["unfinished"] |= traits.unfinished
    inputs = {str(value) for setting in suite.settings for key, value in setting.options.items() if key in PATHS}
    code = digest(*(_contents(package.__path__[0]) for package in (cards_env, cards_agents, cards_bench)))
    return {
        "format": files.FORMAT,
        "suite": {"name": suite.name, "version": suite.version, "changed": suite.changed},
        "seed": suite.seed,
        "channels": suite.channels,
        "settings": plan.settings,
        "agents": agents,
        "newcomers": suite.newcomers,
        "training_seeds": suite.training_seeds,
        "inputs": {path: _contents(path) for path in sorted(inputs)},
        "versions": files.versions() | {"code": code},
    }


def _contents(name: str) -> str:
    """A hash of a file, or of the files under a folder. It is constant for a name that is neither."""
    root, state = Path(name).expanduser(), hashlib.sha256()
    for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(root).parts):
            with path.open("rb") as file:
                state.update(hashlib.file_digest(file, "sha256").digest())
    return state.hexdigest()[:20]
