"""What the corpus readers produce, and its form as plain arrays."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cards_env.files.storage import Arrays

SPLITS = ("train", "dev", "test")
HSL_LIMITS = (360, 100, 100)


class Round(NamedTuple):
    game_id: str
    number: int
    kind: str
    split: str
    condition: int
    messages: list[str]
    objects: np.ndarray  # (objects, 9, 3)
    target: int
    clicked: int


class Reading(NamedTuple):
    rounds: list[Round]
    left_out: Sequence[str] = ()  # a line for each broken round
    notes: Sequence[str] = ()  # what the reader had to infer


def pack(reading: Reading) -> Arrays:
    """The fields of a `Corpus`, in order of game and round, so that no result depends on how the files were ordered."""
    rounds = sorted(map(_shuffled, reading.rounds), key=lambda round_: round_[:2])
    texts = ["\n".join(round_.messages) for round_ in rounds]

    def column(name: str, dtype: type) -> np.ndarray:
        return np.array([getattr(round_, name) for round_ in rounds], dtype)

    return {
        "text_bytes": np.frombuffer("".join(texts).encode(errors="replace"), np.uint8),
        "text_ends": np.cumsum([len(text) for text in texts], dtype=np.int64),
        "objects": column("objects", np.int16) if rounds else np.zeros((0, 3, 9, 3), np.int16),
        "target": column("target", np.int64),
        "clicked": column("clicked", np.int64),
        "condition": column("condition", np.int64),
        "game_ids": column("game_id", str),
        "round_numbers": column("number", np.int64),
        "kind": column("kind", str),
        "split": column("split", str),
        "left_out": np.array(reading.left_out, str),
        "notes": np.array(reading.notes, str),
    }


def _shuffled(round_: Round) -> Round:
    """The round with its objects ordered by a hash of their colours, which forgets the order that the file had."""
    objects, salt = round_.objects.astype("<i2"), repr(round_[:2]).encode()
    order = sorted(range(len(objects)), key=lambda index: hashlib.sha256(salt + objects[index].tobytes()).digest())
    return round_._replace(
        objects=objects[order], target=order.index(round_.target), clicked=order.index(round_.clicked)
    )


def unpack_texts(text_bytes: np.ndarray, text_ends: np.ndarray) -> list[str]:
    joined, ends = text_bytes.tobytes().decode(), text_ends.tolist()
    return [joined[start:end] for start, end in zip([0, *ends], ends, strict=False)]
