"""Messages as sequences of vectors. Words are hashed straight from their bytes, so there is no vocabulary to fit."""

from typing import NamedTuple

import numpy as np
import torch
from numba import njit
from torch import nn

BUCKETS = 4096
STEM = 4  # bytes: "greenish", "greener" and "greeen" share a stem, and "bluish" and "greenish" an ending
REACH = 2  # words read on each side
IDEOGRAPH = 0xE3  # from this lead byte on, UTF-8 holds the scripts that put no space between words


@njit(inline="always")
def _bucket(row: np.ndarray, start: int, end: int, salt: int) -> int:
    """FNV-1a of the lower-cased bytes."""
    state = 2166136261 + salt
    for byte in row[start:end]:
        state = ((state ^ (byte | 32 if 65 <= byte <= 90 else byte)) * 16777619) & 0xFFFFFFFF
    return (state ^ state >> 16) % BUCKETS


@njit(cache=True)
def hash_words(messages: np.ndarray) -> np.ndarray:
    """A row for each word in (n, width) bytes: its message, then the buckets of the word, its stem and its ending.

    A word is a run of letters, a mark or a digit, or one ideograph.
    """
    words, count = np.empty((np.count_nonzero(messages), 4), np.int64), 0
    for message, row in enumerate(messages):
        start = 0
        while start < len(row):
            end = start + 1
            if row[start] >= IDEOGRAPH:
                while end < len(row) and 0x80 <= row[end] < 0xC0:
                    end += 1
            elif 97 <= row[start] | 32 <= 122 or row[start] >= 0x80:
                while end < len(row) and (97 <= row[end] | 32 <= 122 or 0x80 <= row[end] < IDEOGRAPH):
                    end += 1
            if row[start] != 0 and row[start] != 32:
                words[count, 0] = message
                words[count, 1] = _bucket(row, start, end, 0)
                words[count, 2] = _bucket(row, start, min(start + STEM, end), 1)
                words[count, 3] = _bucket(row, max(start, end - 3), end, 2)
                count += 1
            start = end
    return words[:count]


class Words(NamedTuple):
    """The words of a batch of messages, end to end and without padding."""

    vectors: torch.Tensor  # (words, size)
    message: torch.Tensor  # (words,), the message that each belongs to

    def total(self, values: torch.Tensor, messages: int) -> torch.Tensor:
        """The sum of `values` (words, k) over each message; zeros for silence."""
        return values.new_zeros(messages, values.shape[1]).index_add(0, self.message, values)


class TextReader(nn.Module):
    """Reads UTF-8 bytes. A word's vector depends on the two words on each side, so order and negation count."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(BUCKETS, size // 2)
        nn.init.normal_(self.embedding.weight, std=0.02)  # a word never heard says next to nothing
        self.window = nn.Linear((2 * REACH + 1) * size // 2, size)

    def forward(self, messages: torch.Tensor) -> Words:
        hashed = torch.from_numpy(hash_words(messages.to("cpu", torch.uint8).numpy())).to(messages.device)
        message = hashed[:, 0]
        vectors = nn.functional.pad(self.embedding(hashed[:, 1:]).sum(1), (0, 0, REACH, REACH))
        owners = nn.functional.pad(message, (REACH, REACH), value=-1)
        shifts = [slice(shift, shift + len(message)) for shift in range(2 * REACH + 1)]
        around = torch.cat([vectors[shift] * (owners[shift] == message)[:, None] for shift in shifts], 1)
        return Words(self.window(around).relu(), message)


class SymbolReader(nn.Module):
    """Reads one-hot symbols as a single word."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.layer = nn.Linear(width, size)

    def forward(self, messages: torch.Tensor) -> Words:
        return Words(self.layer(messages).relu(), torch.arange(len(messages), device=messages.device))
