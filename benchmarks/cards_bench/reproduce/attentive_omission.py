"""Does learning from omission still help the attentive listener? Each run is trained literally and pragmatically."""

import itertools
from functools import partial
from pathlib import Path

import numpy as np

from cards_agents.rsa.attentive.meaning import AttentiveMeaning
from cards_agents.rsa.checkpoints import weights
from cards_agents.rsa.listener import Listener
from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.training.folder import train
from cards_agents.rsa.training.rounds import dev_rounds
from cards_agents.rsa.training.settings import Settings
from cards_bench.analysis.tables import Cell, Table, percent
from cards_bench.reproduce.studies import (
    NAMES,
    over_seeds_and_games,
    read_answers,
    train_runs,
    update_answers,
    write_report,
)
from cards_env.files.storage import Arrays
from cards_env.reference import Corpus
from cards_env.reference.contexts import KINDS

STEPS = {None: 1000, 250: 250}  # by the number of training rounds of each kind; None is all
SAMPLES = 2  # alternatives for each object in a training step
SCORED = Settings(dev_rounds=4000)
WAYS = {
    "l0 training, l0 test": ("l0", "l0"),
    "l0 training, l1 test": ("l0", "l1"),
    "l1 training, l1 test": ("l1", "l1"),
}


def study(corpus: Corpus, out: Path, s0_from: Path, seeds: int, workers: int, device: str) -> Table:
    """Trains whatever `out` still lacks, and writes omission.md there."""

    def folder(objective: str, size: int | None, seed: int) -> Path:
        return out / "runs" / f"{objective}-{size or 'all'}-{seed}"

    jobs = []
    for (size, steps), objective, seed in itertools.product(STEPS.items(), ("l1", "l0"), range(seeds)):
        settings = Settings(seed, size, steps, check_every=steps, dev_rounds=500, samples=SAMPLES, device=device)
        jobs.append(partial(_run, corpus, folder(objective, size, seed), settings, s0_from, objective == "l1"))
    train_runs(jobs, workers, out / "runs")

    def right(kind: str, size: int | None, objective: str, test: str) -> np.ndarray:
        runs = (read_answers(folder(objective, size, seed)) for seed in range(seeds))
        return np.array([run[f"{test} {kind}"] for run in runs], float)

    rows = []
    for kind, size in itertools.product(KINDS, reversed(STEPS)):
        ways = [right(kind, size, *way) for way in WAYS.values()]
        gain = over_seeds_and_games(ways[-1] - ways[0], dev_rounds(corpus, kind, SCORED).game_ids)
        names = [NAMES[kind], f"{size:,}" if size else "all", f"{STEPS[size]:,}"]
        rows.append([*map(Cell, names), *(Cell(f"{100 * way.mean():.2f}") for way in ways), percent(gain, "+")])
    note = (
        f"Accuracy in percent on up to {SCORED.dev_rounds:,} dev rounds; seeds: {seeds}. "
        "The gain is the last way less the first, with a 95% interval over seeds and games."
    )
    table = Table("Learning from omission", ["game", "rounds", "steps", *WAYS, "gain"], rows, [note], names=2)
    origin = f"By `cards-bench reproduce attentive --omission --seeds {seeds}`."
    write_report(out / "omission.md", "The attentive listener, trained pragmatically", origin, [table], {})
    return table


def _run(corpus: Corpus, folder: Path, settings: Settings, s0_from: Path, pragmatic: bool) -> bool:
    """Returns whether it trained."""

    def score() -> Arrays:
        meanings = dict.fromkeys(KINDS, AttentiveMeaning.load(weights(folder, "attentive")).to(settings.device))
        s0 = {kind: LanguageModel.load(weights(s0_from, "s0", kind)).to(settings.device) for kind in KINDS}
        right = {}
        for kind, (test, speakers) in itertools.product(KINDS, [("l0", None), ("l1", s0)]):
            dev = dev_rounds(corpus, kind, SCORED)
            picks = Listener(meanings, speakers).listen(dev.texts, dev.contexts).argmax(axis=1)
            right[f"{test} {kind}"] = picks == dev.target
        return right

    outcome = train("attentive", corpus, folder, settings, s0_from=s0_from, pragmatic=pragmatic)
    update_answers(folder, corpus.select("dev"), score)
    return bool(outcome.new)
