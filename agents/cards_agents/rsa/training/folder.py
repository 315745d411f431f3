"""A training run in a folder of its own: it starts, resumes or is already done, and ends as a playable agent."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cards_env
from cards_agents.lexicon.training import train_lexicon
from cards_agents.rsa.attentive.phrasebook import Phrasebook, train_phrasebook
from cards_agents.rsa.attentive.training import train_attentive
from cards_agents.rsa.checkpoints import GAMES, is_unfinished, weights
from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.mcdowell.training import train_lstm, train_s0
from cards_agents.rsa.model import read_tensors
from cards_agents.rsa.training.rounds import with_few_rounds
from cards_agents.rsa.training.settings import Settings
from cards_env.errors import InputError, one_of
from cards_env.files.checkpoint import MANIFEST, read_manifest, write_manifest
from cards_env.files.folders import claim
from cards_env.files.storage import digest, read_json, write_json
from cards_env.reference.contexts import KINDS
from cards_env.reference.corpora.corpus import Corpus

PLAN = "training.json"
FORMAT = 1


class Outcome(NamedTuple):
    records: dict[str, dict[str, Any]]  # how each model of the folder was trained
    new: list[str]  # the models that this call made; the others were there already


def train(
    name: str,
    corpus: Corpus,
    folder: Path,
    settings: Settings,
    kind: str | None = None,
    s0_from: Path | None = None,
    pragmatic: bool = False,
    command: str = "",
) -> Outcome:
    """Trains an agent on one kind of round, or on each that the corpus has. Models that `folder` has are kept.

    `l0`, `l1` and a pragmatic `attentive` need an s0, which is trained first unless the folder `s0_from` has one.
    """
    one_of("model", name, ("l0", "l1", "s0", "attentive", "lexicon"))
    kinds = kinds_of(corpus.select(kind=kind))
    if name in ("attentive", "lexicon") and "color" not in kinds:
        raise InputError(f"{name} needs colour rounds to train on, with grid rounds or without.")
    given = {kind: LanguageModel.load(weights(s0_from, "s0", kind)) for kind in kinds if s0_from}
    plan = {"format": FORMAT, "agent": name, "kinds": kinds, **asdict(settings), "pragmatic": pragmatic}
    plan |= {"s0": digest(*(array for model in given.values() for array in model.arrays))} | _hashes(corpus)
    del plan["device"]  # a run may go on elsewhere
    makers = _makers(name, corpus, folder, settings, kinds, given, pragmatic)
    games = [cards_env.make_game(GAMES[kind]) for kind in kinds]
    describe = partial(write_manifest, folder, name, games, command=command, settings=asdict(settings))

    def read_plan(folder: Path) -> Any:
        found = read_json(folder / PLAN, "training plan")
        return {"games": plan["games"]} | found if isinstance(found, dict) else found  # older plans have no "games"

    with claim(folder, PLAN, plan, "training run", read_plan):
        if missing := [path for path in makers if not path.exists()]:
            write_json(folder / PLAN, plan, indent=1)
            describe(finished=False)
        for path in missing:
            makers[path](path)
        records = {path.stem: read_tensors(path)[1]["record"] for path in sorted(makers)}
        if missing or not (folder / MANIFEST).exists() or is_unfinished(read_manifest(folder)):
            describe(finished=True, models=records)
    return Outcome(records, [path.stem for path in missing])


def kinds_of(corpus: Corpus) -> list[str]:
    if not (kinds := [kind for kind in KINDS if ((corpus.kind == kind) & (corpus.split == "train")).any()]):
        raise InputError("The corpus has no training rounds of that kind.")
    return kinds


def _hashes(corpus: Corpus) -> dict[str, str]:
    """Of all that training reads: the rounds outside the test split, and the games that they belong to."""
    seen = corpus[corpus.split != "test"]
    return {
        "corpus": digest(seen.texts, seen.objects, seen.target, seen.clicked, seen.split == "dev"),
        "games": digest(seen.game_ids.tolist(), seen.kind.tolist()),
    }


def _makers(
    name: str,
    corpus: Corpus,
    folder: Path,
    settings: Settings,
    kinds: list[str],
    given_s0: dict[str, LanguageModel],
    pragmatic: bool,
) -> dict[Path, Callable[[Path], None]]:
    """Each file of the finished run, and the function that writes it. Each may read the files before it."""

    def s0(kind: str) -> LanguageModel:
        return LanguageModel.load(weights(folder, "s0", kind)).to(settings.device)

    def make_s0(kind: str, path: Path) -> None:
        if given_s0:
            given_s0[kind].save(path)
        else:
            train_s0(corpus, kind, path, settings)

    def make_lstm(kind: str, path: Path) -> None:
        train_lstm(corpus, kind, path, settings, s0(kind), pragmatic=name == "l1")

    def make_phrasebook(path: Path) -> None:
        train_phrasebook(with_few_rounds(corpus, settings), path, settings)

    def make_attentive(path: Path) -> None:
        book, speakers = Phrasebook.load(weights(folder, "phrasebook")), {kind: s0(kind) for kind in kinds if pragmatic}
        train_attentive(with_few_rounds(corpus, settings), kinds, path, settings, book, speakers)

    if name == "lexicon":
        return {weights(folder, name): partial(train_lexicon, with_few_rounds(corpus, settings), kinds, settings)}
    makers: dict[Path, Callable[[Path], None]] = {}
    for kind in kinds:
        if name != "attentive" or pragmatic:
            makers[weights(folder, "s0", kind)] = partial(make_s0, kind)
        if name in ("l0", "l1"):
            makers[weights(folder, name, kind)] = partial(make_lstm, kind)
    if name == "attentive":
        makers |= {weights(folder, "phrasebook"): make_phrasebook, weights(folder, name): make_attentive}
    return makers
