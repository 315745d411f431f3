"""A training run in a folder of its own: it starts, resumes or is already done, and ends as a playable agent."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

import cards_env
from cards_agents.rsa.attentive_training import train_attentive
from cards_agents.rsa.checkpoints import weights
from cards_agents.rsa.language_model import LanguageModel
from cards_agents.rsa.model import read_tensors
from cards_agents.rsa.phrasebook import Phrasebook, train_phrasebook
from cards_agents.rsa.training import Settings, train_lstm, train_s0, with_few_rounds
from cards_env.checkpoint import write_manifest
from cards_env.errors import InputError, one_of
from cards_env.reference.contexts import KINDS
from cards_env.reference.corpus import Corpus
from cards_env.storage import digest, read_text, write_text

GAMES = {"color": "ColorReference-v0", "grid": "GridReference-v0"}
PLAN = "training.json"
FORMAT = 1


def train(
    name: str,
    corpus: Corpus,
    folder: Path,
    settings: Settings,
    kind: str | None = None,
    s0_from: Path | None = None,
    pragmatic: bool = False,
    command: str = "",
) -> dict[str, dict[str, Any]]:
    """Trains an agent on one kind of round, or on each that the corpus has. Returns each of its models' records.

    All but a literal `attentive` need an s0, which is trained first unless `s0_from` names a folder that has one.
    """
    one_of("model", name, ("l0", "l1", "s0", "attentive"))
    kinds = kinds_of(corpus.select(kind=kind))
    if name == "attentive" and "color" not in kinds:
        raise InputError("attentive needs colour rounds to train on, with grid rounds or without.")
    given = {kind: LanguageModel.load(weights(s0_from, "s0", kind)) for kind in kinds if s0_from}
    plan = {"pragmatic": pragmatic, "s0": digest(*(array for model in given.values() for array in model.arrays))}
    with run_in(folder, name, corpus, settings, command, kinds, **plan) as records:
        s0 = {}
        for kind in kinds if name != "attentive" or pragmatic else []:
            if not (path := weights(folder, "s0", kind)).exists():
                if given:
                    given[kind].save(path)
                else:
                    train_s0(corpus, kind, path, settings)
            s0[kind] = LanguageModel.load(path).to(settings.device)
            if name in ("l0", "l1") and not (path := weights(folder, name, kind)).exists():
                train_lstm(corpus, kind, path, settings, s0[kind], pragmatic=name == "l1")
        if name == "attentive":
            corpus = with_few_rounds(corpus, settings)
            if not (path := weights(folder, "phrasebook")).exists():
                train_phrasebook(corpus, path, settings)
            book = Phrasebook.load(path)
            if not (path := weights(folder, name)).exists():
                train_attentive(corpus, kinds, path, settings, book, s0)
    return records


def kinds_of(corpus: Corpus) -> list[str]:
    if not (kinds := [kind for kind in KINDS if ((corpus.kind == kind) & (corpus.split == "train")).any()]):
        raise InputError("The corpus has no training rounds of that kind.")
    return kinds


@contextmanager
def run_in(
    folder: Path, name: str, corpus: Corpus, settings: Settings, command: str, kinds: list[str], **more: Any
) -> Iterator[dict[str, dict[str, Any]]]:
    """Claims `folder`, and afterwards writes its manifest. Yields a dict that by then holds each model's record."""
    seen = corpus[corpus.split != "test"]
    plan = {"format": FORMAT, "agent": name, "kinds": kinds, **asdict(settings), **more}
    plan["corpus"] = digest(seen.texts, seen.objects, seen.target, seen.clicked, seen.split == "dev")
    del plan["device"]  # a run may go on elsewhere
    records: dict[str, dict[str, Any]] = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _check_plan(folder, plan)
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another process is training in {folder}.") from None
    except OSError as error:
        raise InputError(f"Cannot train in {folder}: {error.strerror}.") from None
    with lock:
        write_text(folder / PLAN, json.dumps(plan, indent=1) + "\n")
        yield records
        records |= {path.stem: read_tensors(path)[1]["record"] for path in sorted(folder.glob("[!.]*.safetensors"))}
        games = [cards_env.make_game(GAMES[kind]) for kind in kinds]
        write_manifest(folder, name, games, command=command, settings=asdict(settings), models=records)


def _check_plan(folder: Path, plan: dict[str, Any]) -> None:
    if not (folder / PLAN).exists():
        if any(folder.glob("[!.]*")):
            raise InputError(f"The folder {folder} holds other files. Train into a new or empty one.")
        return
    text = read_text(folder / PLAN, "training plan", max_bytes=100_000)
    try:
        before = dict(json.loads(text))
    except (ValueError, TypeError) as error:
        raise InputError(f"The training plan {folder / PLAN} is corrupt: {error}.") from None
    if changed := [f"{key} {before.get(key)}, not {plan[key]}" for key in plan if before.get(key) != plan[key]]:
        raise InputError(f"The folder {folder} holds a different run ({'; '.join(changed)}). Train into another.")
