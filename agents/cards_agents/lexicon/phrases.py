"""A run of colour words, such as "slightly darker greenish blue", as terms: entries with their roles."""

import itertools
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from cards_agents.lexicon.dictionary import Word
from cards_agents.lexicon.words import BASIC, FUNCTION_WORDS, QUALITIES


class Role(IntEnum):
    HEAD = 0  # blue
    MODIFIER = 1  # sky (blue), dark
    ISH = 2  # bluish (green)
    ISH_HEAD = 3  # bluish
    SLIGHT = 4  # a hint of blue
    VERY = 5
    MORE = 6
    MOST = 7
    LESS = 8
    LEAST = 9
    SECOND = 10  # second darkest
    MIDDLE = 11  # the medium (blue)
    PAIR = 12  # what "hot pink" means beyond its two words


class Term(NamedTuple):
    entry: int
    role: Role


DEGREES = {
    "more": Role.MORE,
    "most": Role.MOST,
    "less": Role.LESS,
    "least": Role.LEAST,
    "very": Role.VERY,
    "slight": Role.SLIGHT,
    "tint": Role.SLIGHT,
    "second": Role.SECOND,
}
ENDING_ROLES = {"er": Role.MORE, "est": Role.MOST, "ish": Role.ISH, "y": Role.ISH, "ey": Role.ISH}


def terms_of(words: Sequence[Word], ids: Mapping[str, int]) -> tuple[Term, ...]:
    roles: list[tuple[str, Role]] = []
    degree = None
    for text, ending in words:
        kind = FUNCTION_WORDS.get(text, "")
        if text in ids:
            role = Role.MIDDLE if QUALITIES.get(text) == "medium" else ENDING_ROLES.get(ending, Role.MODIFIER)
            keeps_ending = role in (Role.MORE, Role.MOST) and degree in (Role.VERY, Role.SLIGHT, Role.MORE)
            roles.append((text, role if degree is None or keeps_ending else degree))
            degree = None
        elif kind == "ish" and roles:
            roles[-1] = roles[-1][0], Role.ISH
        elif kind in DEGREES and not (kind in ("very", "slight") and degree) and degree != Role.SECOND:
            degree = DEGREES[kind]
    if roles and degree is not None and FUNCTION_WORDS.get(words[-1].text) == "tint":
        roles[-1] = roles[-1][0], Role.SLIGHT
    names = [index for index, (text, _) in enumerate(roles) if text not in QUALITIES]
    plain = [index for index in names if roles[index][1] == Role.MODIFIER]
    if plain:
        roles[plain[-1]] = roles[plain[-1]][0], Role.HEAD
    elif names and roles[names[-1]][1] == Role.ISH:
        roles[names[-1]] = roles[names[-1]][0], Role.ISH_HEAD
    pairs = [
        (f"{first} {second}", Role.PAIR)
        for (first, role), (second, _) in itertools.pairwise(roles)
        if role not in (Role.LESS, Role.LEAST, Role.SECOND)
    ]
    return tuple(Term(ids[text], role) for text, role in roles + pairs if text in ids)


def split_list(words: Sequence[Word], ids: Mapping[str, int]) -> list[list[Word]]:
    """The colours of a list without commas: "bright yellow | grey | sky blue"."""
    pieces: list[list[Word]] = [[]]
    closed = False
    for word in words:
        if word.text == "/" or word.text == "ish":
            closed = False
        elif closed and (word.text in ids or word.text in FUNCTION_WORDS):
            last = pieces[-1][-1].text
            if last in BASIC or word.text not in BASIC or f"{last} {word.text}" not in ids:
                pieces.append([])
        pieces[-1].append(word)
        if word.text not in ("/", "ish"):
            closed = word.text in ids and word.text not in QUALITIES and word.ending in ("", "s")
    return pieces
