"""Choosing the rounds of a corpus to train and to score on."""

from collections.abc import Iterator

import numpy as np

from cards_agents.rsa.training.settings import Settings
from cards_env.errors import InputError
from cards_env.reference.corpora.corpus import Corpus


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
