"""What kind of question a text is, and what an answer says to it. The colour words in both are left to a listener.

The patterns are model-written, after reading the exchanges of the train split.
"""

import itertools
import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from cards_agents.reference.places import ANYWHERE, PLACE_WORDS, Place, locate, split_places
from cards_agents.rsa.text import MAX_CHARACTERS
from cards_env.reference.text_view import CELL_NAMES

MOST_OPTIONS, MOST_SENTENCES = 4, 3


class Kind(Enum):
    CONFIRMATION = "confirmation"  # the bright one?
    CHOICE = "choice"  # the greyer one or the greener one?
    REQUEST = "request"  # what colour is the top left?


class Question(NamedTuple):
    kind: Kind
    options: tuple[str, ...]  # as they were worded. A confirmation has one, and a request none
    meanings: tuple[str, ...]  # each option as a description that stands alone
    place: Place  # that a grid's question is about
    negative: bool = False  # "not the blue one?", to which a bare yes and a bare no both agree
    tagged: bool = False  # it ends like ", right?"


class Answer(NamedTuple):
    outcome: int | None  # the option agreed to, or their number for none of them. None if the answer does not say
    rest: tuple[str, ...]  # what else it says, as descriptions that stand alone


_SENTENCE = re.compile(r"[^.!?\n~]+[.!?\n~]*")
_FRAME = re.compile(
    r"^(?:(?:so|ok|okay|um+|hm+|and|then|well|sorry|wait|or)\b\W*)*"
    r"(?:.{0,40}\b(?:if|whether) (?:it is|its|it has|the target is) )?"
    r"(?:(?:is|isnt|was|would|could) (?:it|yours|that|this|the target|there)(?: be)?|does(?:nt)? it (?:have|look)|"
    r"(?:do |did )?(?:you|u) mean|are you sure its?|is|are|like|to)?\b\s*"
)
_TAG = re.compile(r"(?:,\s*(?:right|yes|no|then)|,?\s*\b(?:correct|is it|isnt it|you think|maybe|perhaps))\W*$")
_REQUEST = re.compile(
    r"^(?:what|whats|which|where|how|why|huh|tell|describe|say|give|(?:can|could|would) (?:you|u))\b"
    r"|\b(?:details?|specific|clues?|anything else|more info\w*)\b"
)
_DENIAL = re.compile(r"^(?:(?:its|it is) )?(?:not|no|isnt|doesnt|neither)\b")
_YES = r"y+e+s+|ye[aph]+|y[ua]+[ph]*|ys|ye|y|sure|correct|exactly|indeed|(?:thats )?right(?=\W*$|[,.!])|thats it|uh huh"
_NO = r"no+|nope|nah|n|not really|not quite|not that(?: one)?|wrong|neither(?: one| of them)?|none(?: of them)?"
_OTHER = r"(?:the )?other(?: one)?(?=\W*$|[,.!])"
_POLAR = re.compile(
    rf"(?:^|(?<=\n))\W*(?:(?:oh|ah|um+|hm+|lol|well|sorry|i think)\W+)*(?:({_YES})|({_NO}|{_OTHER}))\b[ ,.!~:;)-]*"
)
_ORDINAL = re.compile(r"^(?:its )?(?:the )?(first|1st|former|second|2nd|third|latter|last)(?: one| option)?\W*$")
_COMPARISON = re.compile(
    r"\b(?:than .*|(?:more|most|less|least|(?:hint|tinge|closer|closest) \w+) \w+|\w+(?:er|est|ish))\b"
)
_NO_COMPARISONS = frozenset({"lavender", "silver", "amber", "copper", "forest"})
_POSITIONS = {"first": 0, "1st": 0, "former": 0, "second": 1, "2nd": 1, "third": 2, "latter": -1, "last": -1}
_EMPTY = frozenset(
    re.split(
        " ",
        "a an the one ones it its is that this of in on at with to and about color colour colored square box block "
        "tile cell grid shade i id say think please there you are",
    )
)


def _tidy(text: str) -> str:
    return text[:MAX_CHARACTERS].lower().replace("'", "").replace("’", "").strip()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.replace("gray", "grey"))


def _content(text: str, grid: bool) -> set[str]:
    return set(_words(text)) - _EMPTY - (PLACE_WORDS if grid else set())


def without_comparisons(text: str, grid: bool) -> str:
    """What a description says outright: "the darker red" says "the red". It is empty if that is nothing."""
    plain = _COMPARISON.sub(lambda found: found[0] if found[0] in PLACE_WORDS | _NO_COMPARISONS else "", text)
    return plain if _content(plain, grid) else ""


@lru_cache(maxsize=2**14)
def place_in(text: str, previous: Place = ANYWHERE) -> Place:
    """The last place that a text names, or else `previous`."""
    words = [word for word in _words(re.sub(r"[,.;\n]|\band\b", " then ", _tidy(text))) if word not in _EMPTY]
    for is_place, run in itertools.groupby(words, PLACE_WORDS.__contains__):
        for named in split_places(list(run)) if is_place else ():
            if (place := locate(named, previous)) != ANYWHERE:
                previous = place
    return previous


@lru_cache(maxsize=2**14)
def gist(text: str, grid: bool) -> tuple[object, ...]:
    """What stays the same when a description is only reworded, as from "top left is gray" to "grey top left"."""
    words = [word for word in _words(_tidy(text)) if word in _content(word, grid)]
    return place_in(text) if grid else None, *words


def cell_of(place: Place) -> int | None:
    """The one cell that a place stands for, if there is one."""
    return next((cell for cell, chance in place if chance > 0.5), None)


def _about(place: Place, text: str) -> str:
    """A text that names no cell is about the one under discussion."""
    if (cell := cell_of(place)) is None or not text or place_in(text) != ANYWHERE:
        return text
    return f"{CELL_NAMES[cell]} is {text}"


@lru_cache(maxsize=2**14)
def read_question(text: str, grid: bool, topic: Place = ANYWHERE) -> Question:
    """`topic` is the place that was spoken of last."""
    sentences = _SENTENCE.findall(_tidy(text))
    asked = " ".join([sentence for sentence in sentences if "?" in sentence] or sentences)
    untagged, tags = _TAG.subn("", asked.replace("?", " ").strip())
    core = _FRAME.sub("", untagged).strip(" ,.!~\n")
    place = place_in(core, topic) if grid else ANYWHERE
    core = re.sub(r"\W+or (?:not|no|the other(?: one)?|something else)$", "", core)
    if not _DENIAL.match(core) and re.search(r"\bor\b", core):
        parts = (_FRAME.sub("", part.strip()) for part in re.split(r",|:|\bor\b", core))
        if (cell := cell_of(place)) is not None:  # "is the top left blue or grey?" offers "blue"
            parts = (part.removeprefix(f"the {CELL_NAMES[cell]} ") for part in parts)
        options = [part for part in parts if _content(part, grid=False) and not _REQUEST.match(part)][-MOST_OPTIONS:]
        if len(options) > 1:
            return Question(Kind.CHOICE, tuple(options), tuple(_about(place, option) for option in options), place)
    if _REQUEST.search(core) or not _content(core, grid) - {"more", "again", "sure"}:
        return Question(Kind.REQUEST, (), (), place_in(core) if grid else ANYWHERE)
    return Question(Kind.CONFIRMATION, (core,), (_about(place, core),), place, bool(_DENIAL.match(core)), tags > 0)


def yes_or_no(text: str) -> bool | None:
    found = _POLAR.search(_tidy(text))
    return None if found is None else found[1] is not None


@lru_cache(maxsize=2**14)
def read_answer(text: str, question: Question, grid: bool) -> Answer:
    text, outcome = _tidy(text), None
    found = _POLAR.search(text)
    if found and question.kind == Kind.CONFIRMATION:
        outcome, rest = int(not found[1]), text[: found.start()] + text[found.end() :]
        if question.negative:
            outcome = 1 if rest.startswith("that one") else None if _content(rest, grid) else 0
        denies = found[0].endswith("no ") and _content(rest, grid) <= _content(question.options[0], grid)
        text = "" if denies else rest  # "any blue?" "no blue"
    elif found and found[0].startswith(("neither", "none")) and question.kind == Kind.CHOICE:
        denies = bool(re.match(r"[^,.]*\bnor\b", text))
        outcome, text = len(question.options), "" if denies else text[found.end() :]
    elif question.kind == Kind.CHOICE:
        text = text[found.end() :] if found and not found.start() and not found[0].endswith("no ") else text
        first, *more = re.split(r"[,.;\n]", text, maxsplit=1)
        if (outcome := _chosen(first, question.options, grid)) is not None:
            text = "".join(more)
    sentences = [part.strip(" ,.!~\n") for part in text.split(". ", MOST_SENTENCES - 1)]
    return Answer(outcome, tuple(_about(question.place, part) for part in sentences if _content(part, grid=False)))


def _chosen(text: str, options: tuple[str, ...], grid: bool) -> int | None:
    """The option that a text repeats, in whole or in part, or gives the number of."""
    if ordinal := _ORDINAL.match(text):
        return position % len(options) if (position := _POSITIONS[ordinal[1]]) < len(options) else None
    said, contents = _content(text, grid=False), [_content(option, grid=False) for option in options]
    same = [index for index, option in enumerate(options) if _words(option) == _words(text)]
    fitting = same or [index for index, content in enumerate(contents) if said == content]
    fitting = fitting or [index for index, content in enumerate(contents) if said and said <= content]
    return fitting[0] if len(fitting) == 1 else None
