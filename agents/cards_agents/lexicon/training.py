"""Fits the lexicon to the human rounds and to the colour survey, while holding it near its first values."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from cards_agents.lexicon.color_space import points
from cards_agents.lexicon.entries import first_lexicon, survey
from cards_agents.lexicon.listener import LexiconListener
from cards_agents.lexicon.words import BASIC
from cards_agents.rsa.training.loop import Schedule, fit
from cards_agents.rsa.training.rounds import dev_rounds, require, shuffled
from cards_agents.rsa.training.settings import Settings
from cards_env.reference import Corpus

SCHEDULE = Schedule(steps=600, check_every=300, patience=None, learning_rate=0.04, batch_size=256, anneal=True)
# The penalty on the squared change of each table, for a loss that is a mean over rounds.
PULL = {"slopes": 6e-4, "prototypes": 1e-3, "stretches": 4e-4, "biases": 1e-4, "roles": 2e-4, "stances": 2e-4}
PULL |= {"rivalry": 1e-4, "counting": 1e-2}
SLIP = 0.01  # the chance that a message has nothing to do with its target
SURVEY_WEIGHT, DENIAL_WEIGHT = 0.3, 0.05
COMMON_NAMES = 300  # of the survey
DISTINCT = 1.0  # the least distance from a surveyed colour to a distractor


def train_lexicon(corpus: Corpus, kinds: list[str], settings: Settings, path: Path) -> None:
    train = corpus.select("train")
    require(train[train.correct].select(kind="color"), "understood colour train")
    lexicon, schedule = first_lexicon(train[train.correct]), settings.adjust(SCHEDULE)
    first = {name: getattr(lexicon, name).detach().clone() for name in PULL}
    parts = [train.select(kind=kind) for kind in kinds]
    contexts, devs = [part.contexts for part in parts], [dev_rounds(corpus, kind, settings) for kind in kinds]

    def loss(texts: list[str], hsl: np.ndarray, targets: np.ndarray) -> Tensor:
        right = -F.cross_entropy(lexicon(texts, hsl), torch.from_numpy(targets), reduction="none")
        return -(right.exp() + SLIP).log().mean()

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        for batches in zip(*(shuffled(len(part), schedule.batch_size, rng) for part in parts), strict=True):
            total = SURVEY_WEIGHT * loss(*survey_rounds(schedule.batch_size // 2, rng))
            total += DENIAL_WEIGHT * loss(*denial_rounds(schedule.batch_size // 4, rng))
            for part, hsl, rows in zip(parts, contexts, batches, strict=True):
                texts = [part.texts[row] for row in rows]
                total += len(part) / len(parts[0]) * loss(texts, hsl[rows], part.target[rows])
            yield total + sum(
                pull * (getattr(lexicon, name) - first[name]).square().sum() for name, pull in PULL.items()
            )

    def score() -> float:
        listener = LexiconListener(lexicon)
        return float(np.mean([np.mean(listener.listen(d.texts, d.contexts).argmax(axis=1) == d.target) for d in devs]))

    lexicon.record = {"objective": "l0", "rounds": len(train)}
    fit(lexicon, losses, score, schedule, settings.seed, path)


def survey_rounds(n: int, rng: np.random.Generator) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Rounds in which a surveyed name picks its colour from one of another lightness and two other surveyed colours."""
    names, colors = list(survey()), np.array(list(survey().values()))
    chances = (np.arange(len(names)) + 10.0) ** -0.5
    chosen = rng.choice(len(names), (n, 4), p=chances / chances.sum())
    hsl = colors[chosen]
    hsl[:, 1] = hsl[:, 0]
    hsl[:, 1, 2] = (hsl[:, 0, 2] + rng.integers(28, 73, n)) % 100
    hsl = hsl + rng.normal(0, (5, 8, 5), hsl.shape).round().astype(int)
    hsl = np.concatenate([hsl[..., :1] % 360, hsl[..., 1:].clip(0, 100)], axis=-1)
    places = points(hsl)
    clear = (np.linalg.norm(places[:, 1:] - places[:, :1], axis=-1) > DISTINCT).all(axis=1)
    return [names[index] for index in chosen[clear, 0]], hsl[clear], np.zeros(clear.sum(), int)


def denial_rounds(n: int, rng: np.random.Generator) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Rounds like "not blue", with two surveyed blues as distractors. People's denials rarely rule out a whole hue."""
    names = [name for name in list(survey())[:COMMON_NAMES] if name.split()[-1] in BASIC]
    heads, colors = np.array([name.split()[-1] for name in names]), np.array([survey()[name] for name in names])
    target, denied = rng.integers(len(names), size=(2, n))
    also = (rng.random((n, len(names))) * (heads == heads[denied, None])).argmax(axis=1)
    clear = np.array([head not in names[index] for head, index in zip(heads[denied], target, strict=True)])
    hsl = colors[np.stack([target, denied, also], axis=1)[clear]]
    return [f"not {head}" for head in heads[denied[clear]]], hsl, np.zeros(len(hsl), int)
