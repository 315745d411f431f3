"""Training of the attentive meaning function, on colours and grids together."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from cards_agents.rsa.attentive.evidence import descriptive_words
from cards_agents.rsa.attentive.meaning import AttentiveMeaning, calibrated
from cards_agents.rsa.attentive.mixture import Mixture
from cards_agents.rsa.attentive.phrasebook import Phrasebook
from cards_agents.rsa.listener import Listener
from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.training.loop import Schedule, fit
from cards_agents.rsa.training.muon import FAST_BFLOAT16
from cards_agents.rsa.training.rounds import dev_rounds
from cards_agents.rsa.training.settings import Settings
from cards_env.reference.corpora.corpus import Corpus

SCHEDULE = Schedule(
    10000, 2000, patience=None, learning_rate=0.004, batch_size=256, clip=1.0, weight_decay=0.1, anneal=True, muon=True
)


def train_attentive(
    corpus: Corpus, kinds: list[str], path: Path, settings: Settings, book: Phrasebook, s0: Mapping[str, LanguageModel]
) -> None:
    """Learns from all training rounds, right or wrong. With an `s0` for each kind, it learns under l1."""
    mixture, schedule = Mixture({kind: corpus.select("train", kind) for kind in kinds}, book), settings.adjust(SCHEDULE)
    words, common = mixture.words()
    meaning = AttentiveMeaning(words, kinds, seed=settings.seed, common=common, counting=True).to(settings.device)

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        for kind, batch in mixture.batches(meaning.vocabulary, schedule.batch_size, rng):
            examples = batch.draw(meaning, s0[kind], settings.samples, rng) if s0 else batch
            with torch.autocast("cpu", torch.bfloat16, enabled=FAST_BFLOAT16):
                loss = examples.loss(meaning, settings.alpha)
            yield loss

    listener = Listener(dict.fromkeys(kinds, meaning), s0, settings.alpha)
    dev = [dev_rounds(corpus, kind, settings) for kind in kinds]

    def score() -> float:
        return float(np.mean([(listener.listen(r.texts, r.contexts).argmax(1) == r.target).mean() for r in dev]))

    def finish() -> None:
        meaning.config["descriptive"] = descriptive_words(meaning, corpus.select("train"), mixture.names)
        for kind, rounds in [] if s0 else zip(kinds, dev, strict=True):
            meaning.doubt[int(kind == "grid")] = _fit_calibration(
                listener.listen(rounds.texts, rounds.contexts), rounds.target
            )

    meaning.record = {"objective": "l1" if s0 else "l0", "alpha": settings.alpha, "rounds": settings.rounds}
    fit(meaning, losses, score, schedule, settings.seed, path, finish)


def _fit_calibration(beliefs: np.ndarray, target: np.ndarray) -> Tensor:
    """The temperature and the chance of a slip that make `beliefs` likeliest. Neither changes the listener's picks."""
    scores = torch.from_numpy(np.log(beliefs + 1e-30))

    def loss(doubt: np.ndarray) -> float:
        return -calibrated(scores, *doubt)[np.arange(len(target)), target].mean().item()

    return torch.from_numpy(minimize(loss, [1, 0.01], bounds=[(0.5, 3), (1e-3, 0.2)]).x)
