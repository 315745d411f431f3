"""What makes two runs the same run. The files that their agents use are compared in `resuming`."""

import sys
from typing import Any

import cards_agents
import cards_bench
import cards_env
from cards_bench import folder as files
from cards_bench.options import PATHS
from cards_bench.planning import Plan
from cards_bench.players import Traits, path_of
from cards_bench.suite import Suite
from cards_env.folders import content_hash
from cards_env.registry import rules_class
from cards_env.storage import digest


def identify(plan: Plan) -> dict[str, Any]:
    """The start of `run.json`: what is played, by whom, and with which inputs and software."""
    suite = plan.suite
    by_agent: dict[str, list[Traits]] = {}
    for (_, name, _), traits in plan.traits.items():
        by_agent.setdefault(name, []).append(traits)
    return {
        "format": files.FORMAT,
        "suite": {"name": suite.name, "version": suite.version, "changed": suite.changed},
        "seed": suite.seed,
        "channels": suite.channels,
        "settings": plan.settings,
        "agents": {name: _describe_agent(name, builds) for name, builds in by_agent.items()},
        "newcomers": suite.newcomers,
        "training_seeds": suite.training_seeds,
        "inputs": input_hashes(suite),
        "versions": files.versions() | {"code": code_hash(suite)},
    }


def _describe_agent(name: str, builds: list[Traits]) -> dict[str, Any]:
    return {
        "replay": builds[0].replay,
        "settings": "; ".join(dict.fromkeys(each.settings for each in builds if each.settings)),
        "digest": digest(*(content_hash(path) for path in (path_of(name), builds[0].source) if path)),
        "unfinished": any(each.unfinished for each in builds),
    }


def input_hashes(suite: Suite) -> dict[str, str]:
    """Of each corpus, board and file of phrases, by path."""
    paths = {str(value) for setting in suite.settings for key, value in setting.options.items() if key in PATHS}
    return {path: content_hash(path) for path in sorted(paths)}


def code_hash(suite: Suite) -> str:
    """Of this distribution, and of the package of each game that is a plug-in."""
    games = (sys.modules[rules_class(setting.game).__module__.partition(".")[0]] for setting in suite.settings)
    packages = dict.fromkeys([cards_env, cards_agents, cards_bench, *games])
    paths = (path for each in packages for path in getattr(each, "__path__", [getattr(each, "__file__", None)]))
    return digest(*(content_hash(path) for path in paths if path))
