"""Real rounds made to look new: colours nudged, and grids mirrored along with their words."""

import re
from dataclasses import replace

import numpy as np

from cards_agents.rsa.text import Vocabulary
from cards_agents.rsa.training.batches import TrainingBatch

JITTER = 2.0  # degrees of hue, and points of saturation
LEFT_RIGHT = {"left": "right", "leftmost": "rightmost", "lft": "rt", "l": "r", "tl": "tr", "bl": "br", "ml": "mr"}
UP_DOWN = {"top": "bottom", "upper": "lower", "above": "below", "over": "under", "tl": "bl", "tr": "br", "tm": "bm"}
ONE_WAY = {"underneath": "above", "beneath": "above"}
MIRRORED_WORDS = [word for pairs in (LEFT_RIGHT, UP_DOWN, ONE_WAY) for pair in pairs.items() for word in pair]

# A mirror would make these false, since they count cells or list them in reading order.
_COUNTING = r"first|second|third|last|then|start|end|\d|down|\bup\b|follow"


def jitter(contexts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Moves a cell's hue and saturation alike in all the objects, which keeps their differences."""
    shifts = np.rint(rng.normal(0, (JITTER, JITTER, 0), contexts[:, :1].shape)).astype(contexts.dtype)
    moved = contexts + shifts
    moved[..., 0] %= 360
    moved[..., 1] = moved[..., 1].clip(0, 100)
    return moved


class Mirror:
    """Flips half of the grid rounds left to right, and half upside down, where swapping words keeps them true."""

    def __init__(self, texts: list[str], vocabulary: Vocabulary) -> None:
        def where(needed: str, barred: str) -> np.ndarray:
            lowered = map(str.lower, texts)
            return np.array([bool(re.search(needed, t)) and not re.search(f"{barred}|{_COUNTING}", t) for t in lowered])

        def swap(pairs: dict[str, str], one_way: dict[str, str]) -> np.ndarray:
            swaps = pairs | {second: first for first, second in pairs.items()} | one_way
            return np.array([vocabulary.ids[swaps.get(word, word)] for word in vocabulary.words])

        cells = np.arange(9).reshape(3, 3)
        self.flips = [
            (where("left|right|center|mid", "row|line|across"), swap(LEFT_RIGHT, {}), cells[:, ::-1].ravel()),
            (
                where("top|bottom|upper|lower|center|mid", "column|side|vertical"),
                swap(UP_DOWN, ONE_WAY),
                cells[::-1].ravel(),
            ),
        ]

    def __call__(self, examples: TrainingBatch, rng: np.random.Generator) -> TrainingBatch:
        tokens, contexts = examples.tokens.copy(), examples.contexts.copy()
        for allowed, words, cells in self.flips:
            rows = allowed & (rng.random(len(allowed)) < 0.5)
            tokens[rows], contexts[rows] = words[tokens[rows]], contexts[rows][:, :, cells]
        return replace(examples, tokens=tokens, contexts=contexts)
