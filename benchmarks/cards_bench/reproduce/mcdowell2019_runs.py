"""The training runs behind McDowell and Goodman 2019, each scored round by round."""

import itertools
import json
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from cards_agents.rsa.checkpoints import weights
from cards_agents.rsa.language_model import LanguageModel
from cards_agents.rsa.lessons import Lesson
from cards_agents.rsa.lstm import LstmMeaning
from cards_agents.rsa.runs import train
from cards_agents.rsa.training import Settings
from cards_bench.reproduce.studies import side_by_side
from cards_env.reference import Corpus
from cards_env.reference.contexts import KINDS
from cards_env.storage import atomic, write_text

OBJECTIVES = ("l0", "l1")
SIZES = (250, 1000, 4000, None)  # None is every round that people got right
CHECK_EVERY = {250: 50, 1000: 50, 4000: 100}  # few rounds are overfitted within the paper's 500 steps between checks
SMALL_DEV = 4000  # rounds in those frequent checks


@dataclass(frozen=True)
class Run:
    kind: str
    objective: str
    rounds: int | None
    seed: int

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.objective}-{self.rounds or 'all'}-{self.seed}"


def plan(seeds: int, sizes: tuple[int | None, ...] = SIZES) -> list[Run]:
    """The longest runs first, so that workers finish together."""
    grid = itertools.product(sizes[::-1], range(seeds), KINDS[::-1], OBJECTIVES[::-1])
    return [Run(kind, objective, rounds, seed) for rounds, seed, kind, objective in grid]


def run_all(runs: list[Run], corpus: Corpus, folder: Path, settings: Settings, s0_from: Path, workers: int) -> None:
    """Does whichever of `runs` are not done yet."""
    waiting = [run for run in runs if not (folder / run.name / "right.npz").exists()]
    side_by_side(
        [partial(train_and_score, run, corpus, folder / run.name, settings, s0_from) for run in waiting], workers
    )


def train_and_score(run: Run, corpus: Corpus, folder: Path, settings: Settings, s0_from: Path) -> None:
    """Leaves in `folder` whether each listener got each dev and test round right. Resumes if killed."""
    settings = replace(settings, seed=run.seed, rounds=run.rounds)
    if run.rounds:
        settings = replace(settings, check_every=CHECK_EVERY[run.rounds], dev_rounds=SMALL_DEV)
    train(run.objective, corpus, folder, settings, run.kind, s0_from)
    meaning = LstmMeaning.load(weights(folder, run.objective, run.kind)).to(settings.device)
    s0 = LanguageModel.load(weights(folder, "s0", run.kind)).to(settings.device)
    right = {}
    for split, (listener, speaker) in itertools.product(("dev", "test"), [("l0", None), ("l1", s0)]):
        lesson = Lesson.of(corpus.select(split, run.kind), meaning, speaker)
        right[f"{listener} {split}"] = lesson.right(meaning, settings.alpha)
    hardware = torch.cuda.get_device_name() if settings.device == "cuda" else "cpu"
    write_text(folder / "record.json", json.dumps(meaning.record | {"hardware": hardware}) + "\n")
    with atomic(folder / "right.npz") as scratch:
        np.savez_compressed(scratch, allow_pickle=False, **right)
