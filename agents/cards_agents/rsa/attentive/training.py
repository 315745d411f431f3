"""Training of the attentive meaning function, on colours and grids together."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from cards_agents.rsa.attentive.augment import MIRRORED_WORDS, Mirror, jitter
from cards_agents.rsa.attentive.composed_rounds import Composer
from cards_agents.rsa.attentive.evidence import descriptive_words
from cards_agents.rsa.attentive.meaning import AttentiveMeaning, calibrated
from cards_agents.rsa.attentive.phrasebook import Phrasebook
from cards_agents.rsa.listener import Listener
from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.text import PAD, split_words, words_seen_twice
from cards_agents.rsa.training.batches import TrainingBatch
from cards_agents.rsa.training.loop import Schedule, fit
from cards_agents.rsa.training.rounds import dev_rounds
from cards_agents.rsa.training.settings import Settings
from cards_env.reference.corpora.corpus import Corpus

SCHEDULE = Schedule(
    12000, 1000, patience=None, learning_rate=0.004, clip=1.0, weight_decay=0.15, anneal=True, muon=True
)
COMPOSED = {"color": 0.8, "grid": 1.5}  # composed rounds an epoch, for each real round of that kind


def train_attentive(
    corpus: Corpus, kinds: list[str], path: Path, settings: Settings, book: Phrasebook, s0: Mapping[str, LanguageModel]
) -> None:
    """Learns from all training rounds, right or wrong. With an `s0` for each kind, it learns under l1."""
    train = {kind: corpus.select("train", kind) for kind in kinds}
    composer = Composer(train["color"], book)
    texts = [text for rounds in train.values() for text in rounds.texts] + 2 * MIRRORED_WORDS * ("grid" in train)
    texts += [text for kind in kinds for text in composer.compose(kind, 5000, np.random.default_rng(0))[0]]
    meaning = AttentiveMeaning(words_seen_twice(map(split_words, texts)), kinds, seed=settings.seed).to(settings.device)
    schedule, real = (
        settings.adjust(SCHEDULE),
        {kind: TrainingBatch.of(rounds, meaning) for kind, rounds in train.items()},
    )
    mirror = Mirror(train["grid"].texts, meaning.vocabulary) if "grid" in train else None

    def epoch(kind: str, rng: np.random.Generator) -> Iterator[tuple[str, TrainingBatch]]:
        examples = mirror(real[kind], rng) if mirror and kind == "grid" else real[kind]
        texts, contexts = composer.compose(kind, int(COMPOSED[kind] * len(examples.target)), rng)
        yield from batches_of(kind, examples, rng)
        if texts:
            yield from batches_of(
                kind, TrainingBatch(meaning.vocabulary.encode(texts), contexts, np.zeros(len(texts), int)), rng
            )

    def batches_of(kind: str, examples: TrainingBatch, rng: np.random.Generator) -> Iterator[tuple[str, TrainingBatch]]:
        examples = replace(examples, contexts=jitter(examples.contexts, rng))
        lengths = (examples.tokens != PAD).sum(axis=1) * rng.lognormal(0, 0.1, len(examples.tokens))
        for rows in np.array_split(lengths.argsort(), -(-len(lengths) // schedule.batch_size)):  # little padding
            yield kind, examples.take(rows)

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        while True:
            batches = list(itertools.chain.from_iterable(epoch(kind, rng) for kind in kinds))
            for kind, batch in map(batches.__getitem__, rng.permutation(len(batches))):
                yield (batch.draw(meaning, s0[kind], settings.samples, rng) if s0 else batch).loss(
                    meaning, settings.alpha
                )

    listener = Listener(dict.fromkeys(kinds, meaning), s0, settings.alpha)
    dev = [dev_rounds(corpus, kind, settings) for kind in kinds]

    def score() -> float:
        return float(np.mean([(listener.listen(r.texts, r.contexts).argmax(1) == r.target).mean() for r in dev]))

    def finish() -> None:
        meaning.config["descriptive"] = descriptive_words(meaning, corpus.select("train"))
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
