"""Training of s0, and of the paper's meaning function under a literal or a pragmatic listener."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.mcdowell.lstm import LstmMeaning
from cards_agents.rsa.objects import features
from cards_agents.rsa.text import END, PAD, START, Vocabulary, split_words, words_seen_twice
from cards_agents.rsa.training.batches import POOL, TrainingBatch
from cards_agents.rsa.training.loop import Schedule, fit
from cards_agents.rsa.training.rounds import dev_rounds, require, shuffled, subset
from cards_agents.rsa.training.settings import Settings
from cards_env.reference.corpora.corpus import Corpus

S0_MAX_WORDS = 12
S0_SCHEDULE = Schedule(steps=7000, check_every=100, patience=5, learning_rate=0.004)
LSTM_SCHEDULES = {
    "color": Schedule(steps=10_000, check_every=250, patience=8, learning_rate=0.005),
    "grid": Schedule(steps=15_000, check_every=250, patience=8, learning_rate=0.005),
}


def train_s0(corpus: Corpus, kind: str, path: Path, settings: Settings) -> None:
    """Learns from short single messages that were understood, and stops on their dev log-likelihood."""
    words = paper_words(corpus)
    vocabulary = Vocabulary(words, endings=kind == "color")

    def examples(split: str) -> tuple[Tensor, Tensor]:
        rounds = corpus.select(split, kind)
        short = [
            "\n" not in text and len(split_words(text, vocabulary.endings)) <= S0_MAX_WORDS for text in rounds.texts
        ]
        rounds = require(rounds[rounds.correct & np.array(short, bool)], f"short, understood {kind} {split}")
        targets = rounds.contexts[np.arange(len(rounds)), rounds.target][:, None]
        return torch.from_numpy(vocabulary.encode(rounds.texts)), features(targets)[:, 0]

    (tokens, objects), dev = examples("train"), examples("dev")
    sayable = sorted({*tokens.unique().tolist(), END} - {PAD, START})
    s0 = LanguageModel(kind, words, sayable, settings.seed).to(settings.device)
    schedule, dev_tokens, dev_objects = (
        settings.adjust(S0_SCHEDULE),
        *(x[: settings.dev_rounds].to(s0.device) for x in dev),
    )

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        for rows in shuffled(len(tokens), schedule.batch_size, rng):
            yield -s0(tokens[rows].to(s0.device), objects[rows].to(s0.device)).mean()

    fit(s0, losses, lambda: s0(dev_tokens, dev_objects).mean().item(), schedule, settings.seed, path)


def train_lstm(corpus: Corpus, kind: str, path: Path, settings: Settings, s0: LanguageModel, pragmatic: bool) -> None:
    """Learns from the rounds that people got right. As in the paper, dev l1 accuracy chooses under either objective."""
    rounds = corpus.select("train", kind)
    rounds = require(rounds[rounds.correct], f"understood {kind} train")
    meaning = LstmMeaning(kind, s0.config["words"], settings.seed).to(settings.device)
    schedule = settings.adjust(LSTM_SCHEDULES[kind])
    chosen = subset(len(rounds), settings.rounds, settings.seed)
    train = TrainingBatch.of(rounds, meaning, s0 if pragmatic else None, POOL).take(chosen)
    dev = TrainingBatch.of(dev_rounds(corpus, kind, settings), meaning, s0)

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        for rows in shuffled(len(chosen), schedule.batch_size, rng):
            yield train.take(rows).redraw(settings.samples, rng).loss(meaning, settings.alpha)

    meaning.record = {"objective": "l1" if pragmatic else "l0", "alpha": settings.alpha, "rounds": len(chosen)}
    fit(meaning, losses, lambda: float(dev.right(meaning, settings.alpha).mean()), schedule, settings.seed, path)


def paper_words(corpus: Corpus) -> list[str]:
    """The words seen twice in the colour and grid training rounds together."""
    train = corpus.select("train")
    return words_seen_twice(
        split_words(text, kind == "color") for text, kind in zip(train.texts, train.kind, strict=True)
    )
