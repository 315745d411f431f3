"""Text on the wire: UTF-8 bytes padded with zeros, which every trainer can carry as integers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

WIDTH = 512


def _bytes(text: str) -> bytes:
    data = text.replace("\0", "").encode(errors="replace")
    return data if len(data) <= WIDTH else data[:WIDTH].decode(errors="ignore").encode()


def encode(texts: str | Sequence[str]) -> np.ndarray:
    """(512,) bytes for a text, or (n, 512) for n. A longer text is cut after the last whole character that fits."""
    if isinstance(texts, str):
        return encode([texts])[0]
    return np.array([_bytes(text) for text in texts], f"S{WIDTH}").view(np.uint8).reshape(-1, WIDTH)


def decode(messages: np.ndarray) -> Any:
    """A text for (512,) bytes, or a list for (n, 512). Zeros are skipped; bytes that are not UTF-8 become U+FFFD."""
    rows = np.ascontiguousarray(messages, np.uint8).view(f"S{WIDTH}").ravel().tolist()
    texts = [row.replace(b"\0", b"").decode(errors="replace") for row in rows]
    return texts[0] if np.ndim(messages) == 1 else texts


def is_cut(action: object) -> bool:
    """Whether an action is a text that does not fit."""
    return isinstance(action, str) and len(action.replace("\0", "").encode(errors="replace")) > WIDTH


def is_text(space: Any) -> bool:
    """Whether a field of an observation holds a text."""
    return isinstance(space, spaces.Box) and space.shape == (WIDTH,) and space.dtype == np.uint8
