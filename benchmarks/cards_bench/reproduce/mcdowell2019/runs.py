"""The training runs behind McDowell and Goodman 2019, each scored round by round."""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from cards_agents.rsa.checkpoints import weights
from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.mcdowell.lstm import LstmMeaning
from cards_agents.rsa.training.batches import TrainingBatch
from cards_agents.rsa.training.folder import train
from cards_agents.rsa.training.rounds import subset
from cards_agents.rsa.training.settings import Settings
from cards_bench.reproduce.studies import update_answers
from cards_env.files.storage import Arrays, write_json
from cards_env.reference import Corpus
from cards_env.reference.contexts import KINDS

OBJECTIVES = ("l0", "l1")
SIZES = (250, 750, 2000, None)  # None is every round that people got right
CURVE_ROUNDS = 4000  # of each split, on which a run on few rounds is scored
SHORT_STEPS = {"color": (600, 600, 800, 1000), "grid": (800, 1000, 1200, 1500)}  # for each of SIZES
QUICK_STEPS = 60


@dataclass(frozen=True)
class Run:
    kind: str
    objective: str
    rounds: int | None
    seed: int

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.objective}-{self.rounds or 'all'}-{self.seed}"

    def settings(self, effort: str, device: str) -> Settings:
        """`effort` is "full", which is the paper's training stopped early, or "short" or "quick"."""
        full = Settings(self.seed, self.rounds, device=device)
        if effort == "quick":
            return replace(full, steps=QUICK_STEPS, samples=2)
        if effort == "short":
            steps = SHORT_STEPS[self.kind][SIZES.index(self.rounds)]
            every, dev, batch = (200, 1250, 32) if self.rounds else (250, 3000, None)
            return replace(full, steps=steps, check_every=every, dev_rounds=dev, batch_size=batch, samples=2)
        # Few rounds are overfitted within the paper's 500 steps between checks.
        return replace(full, check_every=50, dev_rounds=CURVE_ROUNDS) if self.rounds else full


class Seeds(NamedTuple):
    table: int
    costly: int  # for l1 training on all the grids
    curves: int  # for the runs on few rounds

    def of(self, kind: str, objective: str, rounds: int | None) -> int:
        return self.curves if rounds else self.costly if (kind, objective) == ("grid", "l1") else self.table


def plan(seeds: Seeds, sizes: tuple[int | None, ...]) -> list[Run]:
    """The longest runs first, so that workers finish together."""
    return [
        Run(kind, objective, rounds, seed)
        for rounds, kind, objective in itertools.product(sizes[::-1], KINDS[::-1], OBJECTIVES[::-1])
        for seed in range(seeds.of(kind, objective, rounds))
    ]


def curve_rows(rounds: Corpus) -> np.ndarray:
    return subset(len(rounds), CURVE_ROUNDS, seed=1)


def train_and_score(run: Run, corpus: Corpus, folder: Path, settings: Settings, s0_from: Path) -> bool:
    """Leaves in `folder` whether each listener got each dev and test round right. Returns whether it trained."""
    records, new = train(run.objective, corpus, folder, settings, run.kind, s0_from)
    if new or not (folder / "record.json").exists():
        hardware = torch.cuda.get_device_name() if settings.device == "cuda" else "cpu"
        write_json(folder / "record.json", records[f"{run.objective}-{run.kind}"] | {"hardware": hardware})

    def score() -> Arrays:
        meaning = LstmMeaning.load(weights(folder, run.objective, run.kind)).to(settings.device)
        s0 = LanguageModel.load(weights(folder, "s0", run.kind)).to(settings.device)
        right = {}
        for split, (listener, speaker) in itertools.product(("dev", "test"), [("l0", None), ("l1", s0)]):
            examples = TrainingBatch.of(rounds := corpus.select(split, run.kind), meaning, speaker)
            examples = examples.take(curve_rows(rounds)) if run.rounds else examples
            right[f"{listener} {split}"] = examples.right(meaning, settings.alpha)
        return right

    update_answers(folder, corpus[corpus.split != "train"], score)
    return bool(new)
