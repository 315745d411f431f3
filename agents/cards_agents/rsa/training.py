"""Training of s0, and of any meaning function under a literal or a pragmatic listener."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from cards_agents.rsa.fitting import Schedule, fit
from cards_agents.rsa.language_model import LanguageModel
from cards_agents.rsa.lessons import POOL, Lesson
from cards_agents.rsa.listener import ALPHA, SAMPLES
from cards_agents.rsa.lstm import LstmMeaning
from cards_agents.rsa.model import Model
from cards_agents.rsa.objects import features
from cards_agents.rsa.text import END, PAD, START, Vocabulary, split_words, words_seen_twice
from cards_env.errors import InputError, one_of, whole_number
from cards_env.reference.corpus import Corpus

S0_MAX_WORDS = 12
S0_SCHEDULE = Schedule(steps=7000, check_every=100, patience=5, learning_rate=0.004)
LSTM_SCHEDULES = {
    "color": Schedule(steps=10_000, check_every=250, patience=8, learning_rate=0.005),
    "grid": Schedule(steps=15_000, check_every=250, patience=8, learning_rate=0.005),
}
M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Settings:
    """What a user may change. None leaves the model's own schedule as it is."""

    seed: int = 0
    rounds: int | None = None  # train a listener on a random subset of this size
    steps: int | None = None
    check_every: int | None = None
    patience: int | None = None
    batch_size: int | None = None
    dev_rounds: int = 20_000  # at most this many dev rounds of a kind choose the checkpoint
    samples: int = SAMPLES  # alternatives for each object in a pragmatic training step
    alpha: float = ALPHA
    device: str = "cpu"

    def __post_init__(self) -> None:
        whole_number("seed", self.seed, 0, 2**32 - 1)
        for name in ("rounds", "steps", "check_every", "patience", "batch_size", "dev_rounds"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 1, 10**9)
        whole_number("samples", self.samples, 1, POOL)
        if not 0 < self.alpha < math.inf:
            raise InputError(f"alpha must be a positive number, not {self.alpha}.")
        one_of("device", self.device, ("cpu", "cuda"))
        if self.device == "cuda" and not torch.cuda.is_available():
            raise InputError(f"torch {torch.__version__} finds no CUDA device here. Use the device cpu.")

    def adjust(self, schedule: Schedule) -> Schedule:
        changes = {name: getattr(self, name) for name in ("steps", "check_every", "patience", "batch_size")}
        return replace(schedule, **{name: value for name, value in changes.items() if value})

    def build(self, model: Callable[[], M]) -> M:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            return model().to(self.device)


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
    s0 = settings.build(lambda: LanguageModel(kind, words, sorted({*tokens.unique().tolist(), END} - {PAD, START})))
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
    meaning = settings.build(lambda: LstmMeaning(kind, s0.config["words"]))
    schedule = settings.adjust(LSTM_SCHEDULES[kind])
    chosen = subset(len(rounds), settings.rounds, settings.seed)
    train = Lesson.of(rounds, meaning, s0 if pragmatic else None, POOL).take(chosen)
    dev = Lesson.of(dev_rounds(corpus, kind, settings), meaning, s0)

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


def shuffled(n: int, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Endless runs of `size` indices, which go through all n before any comes again."""
    waiting = np.empty(0, int)
    while True:
        while len(waiting) < size:
            waiting = np.concatenate([waiting, rng.permutation(n)])
        yield waiting[:size]
        waiting = waiting[size:]


def subset(n: int, size: int | None, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(n)[:size])


def with_few_rounds(corpus: Corpus, settings: Settings) -> Corpus:
    """The corpus with no more training rounds of each kind than `settings.rounds`."""
    keep = corpus.split != "train"
    for kind in np.unique(corpus.kind):
        rows = np.flatnonzero((corpus.split == "train") & (corpus.kind == kind))
        keep[rows[subset(len(rows), settings.rounds, settings.seed)]] = True
    return corpus[keep]


def dev_rounds(corpus: Corpus, kind: str, settings: Settings) -> Corpus:
    rounds = require(corpus.select("dev", kind), f"{kind} dev")
    return rounds[subset(len(rounds), settings.dev_rounds, seed=0)]


def require(rounds: Corpus, description: str) -> Corpus:
    if not len(rounds):
        raise InputError(f"Training needs some {description} rounds, and the corpus has none. See docs/corpora.md.")
    return rounds
