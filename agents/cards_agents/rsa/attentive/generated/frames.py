"""Sentences from the frames in frames.toml."""

import random
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

Frame = list["str | list[Frame]"]  # text, and choices among frames
_BRACKETS = str.maketrans("[]", "()")


def say(rule: str, rng: random.Random, **slots: object) -> str:
    """A random sentence of `rule`."""
    parts: list[str] = []
    _expand([_rules()[rule]], rng, parts)
    return "".join(parts).format(**slots).replace("  ", " ").strip()


def _expand(frame: Frame, rng: random.Random, parts: list[str]) -> None:
    for part in frame:
        if isinstance(part, str):
            parts.append(part)
        else:
            _expand(part[int(rng.random() * len(part))], rng, parts)


@cache
def _rules() -> dict[str, list[Frame]]:
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    rules: dict[str, list[Frame]] = {name: [] for name in written}

    def choice(tokens: Iterator[str]) -> list[Frame]:
        """Reads up to the bracket that closes the choice."""
        frames: list[Frame] = [[]]
        for token in tokens:
            if token == ")":
                break
            if token == "|":
                frames.append([])
            elif token == "(":
                frames[-1].append(choice(tokens))
            else:
                frames[-1].append(rules[token[1:-1]] if token[0] == "<" else token.translate(_BRACKETS))
        return frames

    for name, frames in written.items():
        rules[name] += [choice(iter(re.findall(r"[(|)]|<\w+>|[^(|)<]+", frame)))[0] for frame in frames]
    return rules
