"""Independent random streams from one seed."""

import hashlib

import numpy as np

from cards_env.errors import whole_number


def stream_key(seed: int, *names: object) -> int:
    """63 bits for a named stream. The hash is one-way, so an agent cannot get from its own stream to the deal's."""
    text = "/".join(map(str, (whole_number("seed", seed, 0, 2**128), *names)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little") >> 1


def stream(seed: int, *names: object) -> np.random.Generator:
    return np.random.default_rng(stream_key(seed, *names))
