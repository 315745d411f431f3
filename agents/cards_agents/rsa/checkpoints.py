"""A folder of weights, one file a model. The shipped weights are one such folder, and training writes others."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from cards_agents.rsa.attentive import AttentiveMeaning
from cards_agents.rsa.language_model import LanguageModel
from cards_agents.rsa.listener import Listener
from cards_agents.rsa.lstm import LstmMeaning
from cards_agents.rsa.model import Meaning, Model, shared
from cards_env.checkpoint import MANIFEST, read_manifest
from cards_env.errors import InputError, unknown
from cards_env.reference.contexts import KINDS
from cards_env.storage import StrPath

SHIPPED = Path(__file__).parent / "weights"
LISTENERS = ("l0", "l1", "attentive")
M = TypeVar("M", bound=Model)


def weights(folder: Path, name: str, kind: str | None = None) -> Path:
    return folder / (f"{name}-{kind}.safetensors" if kind else f"{name}.safetensors")


def by_kind(cls: type[M], folder: Path, name: str) -> dict[str, M]:
    models = {kind: shared(cls, weights(folder, name, kind)) for kind in KINDS if weights(folder, name, kind).exists()}
    if not models:
        raise InputError(f"There is no {' or '.join(weights(folder, name, kind).name for kind in KINDS)} in {folder}.")
    return models


def open_listener(name: str, folder: Path = SHIPPED) -> Listener:
    """A listener that reasons as it was trained to."""
    meanings: Mapping[str, Meaning]
    if name == "attentive":
        meaning = shared(AttentiveMeaning, weights(folder, name))
        meanings = dict.fromkeys(meaning.config["kinds"], meaning)
    else:
        meanings = by_kind(LstmMeaning, folder, name)
    record = next(iter(meanings.values())).record
    if record["objective"] == "l0":
        return Listener(meanings)
    return Listener(
        meanings, {kind: shared(LanguageModel, weights(folder, "s0", kind)) for kind in meanings}, record["alpha"]
    )


def find_listener(name: StrPath) -> Listener:
    if name in LISTENERS:
        return open_listener(str(name))
    if not (Path(name) / MANIFEST).is_file():
        raise unknown("listener", str(name), [*LISTENERS, "or a folder from `cards-bench train`"])
    if (agent := read_manifest(Path(name))["agent"]) not in LISTENERS:
        raise InputError(f"The checkpoint {name} holds {agent}, which is not one of {', '.join(LISTENERS)}.")
    return open_listener(agent, Path(name))
