"""The paper's semantic representation, δ(φ₁ ∧ … ∧ φₖ): a domain, and literals that hold within it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

BOARD = "BOARD"
DOMAINS = (
    BOARD, "SQUARE", "C_room", "reverse_C", "sideways_C", "U_room", "T_room", "sideways_F", "loop", "hall", "room",
    "deadend",
)  # fmt: skip
DIRECTIONS = ("top", "bottom", "middle", "left", "right")
LITERALS = (*DIRECTIONS, "corner", "wall", "entrance", "approx", "precise")
_RANK = {name: rank for rank, name in enumerate(LITERALS + DOMAINS)}
_SPELLING = {name.lower().replace("_", ""): name for name in _RANK}


class Formula(NamedTuple):
    domain: str
    literals: tuple[str, ...]

    @classmethod
    def of(cls, domain: str, literals: Iterable[str] = ()) -> "Formula":
        """The one formula for any order, repetition, letter case and punctuation. New primitives are kept.

        Each of `literals` may hold several, as "top left" does.
        """
        names = {name for text in literals for name in _literals(text)}
        return cls(_spelled(domain), tuple(sorted(names, key=lambda name: (_RANK.get(name, len(_RANK)), name))))

    def __str__(self) -> str:
        return f"{self.domain}({' ∧ '.join(self.literals)})" if self.literals else self.domain

    @property
    def words(self) -> str:
        """The formula in a few plain words: "top left", "C room"."""
        place = [] if self.domain == BOARD else [self.domain.replace("_", " ").replace("SQUARE", "square")]
        return " ".join(place + list(self.literals))


@lru_cache(maxsize=1024)
def _spelled(name: str) -> str:
    plain = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).lower()))
    return _SPELLING.get(plain.replace("_", ""), plain)


@lru_cache(maxsize=1024)
def _literals(text: str) -> tuple[str, ...]:
    """Spaces and punctuation part two literals. So do `_` and `-`, but only between known ones."""
    names: list[str] = []
    text = re.sub(r"[¬!~](?=\w)", " not ", unicodedata.normalize("NFKC", text))
    for word in filter(None, map(_spelled, re.split(r"[\s;,&∧^+/|()]+", text))):
        joined = _spelled(f"{names[-1]} {word}") if names else ""
        if joined in _RANK or names[-1:] == ["not"]:  # "C room" is one literal, and so is "not top"
            names[-1] = joined
        elif all(part in _RANK for part in word.split("_")):
            names += word.split("_")
        elif word != "and":
            names.append(word)
    return tuple(names)


NOTHING = Formula.of(BOARD)
PAPER_MESSAGES = tuple(Formula.of(BOARD, [word]) for word in ("middle", "top", "bottom", "left", "right"))
CORNERS = tuple(Formula.of(BOARD, [row, side]) for row in ("top", "bottom") for side in ("left", "right"))
