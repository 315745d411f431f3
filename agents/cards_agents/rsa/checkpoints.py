"""A folder of weights, one file a model. The shipped weights are one such folder, and training writes others."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from cards_agents.rsa.attentive.meaning import AttentiveMeaning
from cards_agents.rsa.listener import Listener
from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.mcdowell.lstm import LstmMeaning
from cards_agents.rsa.model import Meaning, Model, load_cached
from cards_env.errors import InputError, unknown
from cards_env.files.checkpoint import MANIFEST, read_manifest
from cards_env.files.storage import StrPath
from cards_env.reference.contexts import KINDS

SHIPPED = Path(__file__).parent / "weights"
GAMES = {"color": "ColorReference-v0", "grid": "GridReference-v0"}
LISTENERS = ("l0", "l1", "attentive")
M = TypeVar("M", bound=Model)

log = logging.getLogger(__name__)


def weights(folder: Path, name: str, kind: str | None = None) -> Path:
    return folder / (f"{name}-{kind}.safetensors" if kind else f"{name}.safetensors")


def is_unfinished(manifest: Mapping[str, Any]) -> bool:
    """A manifest that does not say was written when its training ended."""
    return not manifest.get("finished", True)


def open_model(cls: type[M], folder: Path, name: str, kind: str | None = None) -> M:
    path = weights(folder, name, kind)
    if not path.exists() and (folder / MANIFEST).is_file() and is_unfinished(manifest := read_manifest(folder)):
        command = manifest.get("command") or "the call that began it"
        raise InputError(f"The training in {folder} is unfinished, and has no {path.name} yet. To go on, run {command}")
    return load_cached(cls, path)


def open_listener(name: str, folder: Path = SHIPPED, kinds: Sequence[str] = KINDS) -> Listener:
    """A listener of those `kinds` of round, which reasons as it was trained to."""
    meanings: Mapping[str, Meaning]
    if name == "attentive":
        meanings = dict.fromkeys(kinds, open_model(AttentiveMeaning, folder, name))
    else:
        meanings = {kind: open_model(LstmMeaning, folder, name, kind) for kind in kinds}
    record = meanings[kinds[0]].record
    if record["objective"] == "l0":
        return Listener(meanings)
    return Listener(meanings, {kind: open_model(LanguageModel, folder, "s0", kind) for kind in kinds}, record["alpha"])


def find_listener(name: StrPath) -> Listener:
    if name in LISTENERS:
        return open_listener(str(name))
    if not (Path(name) / MANIFEST).is_file():
        raise unknown("listener", str(name), [*LISTENERS, "or a folder from `cards-bench train`"])
    manifest = read_manifest(Path(name))
    kinds = [kind for kind, game in GAMES.items() if game in manifest["games"].values()]
    if (agent := manifest["agent"]) not in LISTENERS or not kinds:
        raise InputError(f"The checkpoint {name} holds {agent}, which is not one of {', '.join(LISTENERS)}.")
    listener = open_listener(agent, Path(name), kinds)
    if is_unfinished(manifest):
        log.warning("The training in %s is unfinished.", name)
    return listener
