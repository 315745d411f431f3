"""From what a person typed to the words that the classifiers get.

A bag of words cannot deny, take an idiom, bind "last" to "row", or keep two places apart, so that is done here first.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from string import ascii_lowercase

from cards_env.cards.language.formula import DIRECTIONS, NOTHING, Formula
from cards_env.cards.language.parser import Parser

LONGEST = 2000  # characters read of a text, which is more than the channel carries
CLAUSE = re.compile(r"[,.;!?\n]|\bbut\b", re.IGNORECASE)
DENIAL = re.compile(r"\b(?:not|nothing|nowhere|isnt|never|no luck)\b|n['’]t\b", re.IGNORECASE)
IDIOMS = (
    r"(?:you'?re|you are|you were|am i|that'?s|that is|all|got it|get it|is this|is that) right(?! side| corner| of)",
    r"right (?=(?:now|away|here|there|back|then|one|answer|in|at|on|by|next|near|above|below|under|beside)\b)",
    r"(?:moves?|time|one|none|much|i|you|we|they|just|have|has) left(?! side| corner| of)",
    r"(?:middle|top|bottom) of (?:the|my|a) (?:night|day|morning|hour|game|class|head|heart)|on top of",
    r"(?:r|are|did|do|can|have|thank|see) u|u (?:r|are|there|ok|find|found|see|have|got|can)|i c",
)
NO_IDIOM = r"(?:the|far|very|row|top|bottom|upper|lower|middle|center) right|standing right now"
IDIOM = re.compile(rf"\b(?:(?P<kept>{NO_IDIOM})|{'|'.join(IDIOMS)})\b")
ORDINAL = re.compile(r"\b(first|1st|last) (?:vertical |horizontal )?(row|column)\b")
FIRST_AND_LAST = {"row": ("top", "bottom"), "column": ("left", "right")}
THE_CARD = {"card", "ace"}
LOCATING = THE_CARD | {"in", "inside", "at", "on", "by", "near", "around", "to", "check", "search", "look", "go", "try"}
SHORTHAND = {"btm": "bottom", "bttm": "bottom", "ctr": "center", "rt": "right", "lft": "left"}
OFTEN_MISTYPED = ("top", "bottom", "left", "right", "middle", "center", "centre", "upper", "lower", "corner")


def words(text: str) -> list[str]:
    """Lower-case words without punctuation or idioms, with slips in the direction words mended."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    text = IDIOM.sub(lambda found: found["kept"] or " ", text)
    text = ORDINAL.sub(lambda found: f"{FIRST_AND_LAST[found[2]][found[1] == 'last']} {found[2]}", text)
    return [_respellings().get(word, word) for word in re.findall(r"\w+(?:'\w+)?", text)]


@cache
def _respellings() -> dict[str, str]:
    slips = {slip: word for word in OFTEN_MISTYPED for slip in _slips(word) if slip not in OFTEN_MISTYPED}
    return slips | SHORTHAND


def _slips(word: str) -> Iterator[str]:
    """Only a long word may lose or change a letter, since a short one would become another word."""
    for place in range(1, len(word)):
        head, letter, tail = word[:place], word[place], word[place + 1 :]
        yield from (head + tail[:1] + letter + tail[1:], head + 2 * letter + tail)
        if len(word) >= 5:
            yield head + tail
        if len(word) >= 6:
            yield from (head + other + rest for other in ascii_lowercase for rest in (tail, letter + tail))


def read(parser: Parser, text: str) -> Formula:
    """Where a message says that the card is: the first place that it affirms, from any mention of the card on."""
    clauses = [words(clause) for clause in CLAUSE.split(text[:LONGEST]) if not DENIAL.search(clause)]
    start = next((place for place, clause in enumerate(clauses) if THE_CARD.intersection(clause)), 0)
    if _is_one_place(_directions(parser, chain(*clauses))) or not _directions(parser, chain(*clauses[start:])):
        start = 0
    said = _first_place(parser, clauses[start:])
    formula = parser.classify(said)
    # "The purple square" and "no room for more" only mention a word that also names a place.
    in_passing = not formula.literals and LOCATING.isdisjoint(said) and not parser.rows.keys() >= set(said)
    return NOTHING if in_passing else formula


def first_place(parser: Parser, text: str) -> Formula:
    """The first place that a text names, whatever it says of it."""
    return parser.classify(_first_place(parser, [words(clause) for clause in CLAUSE.split(text[:LONGEST])]))


def _first_place(parser: Parser, clauses: list[list[str]]) -> list[str]:
    """The words before a second place begins. It begins with a clause or an "and" if it can, and else with a word."""
    taken: list[str] = []
    for clause in clauses:
        if _is_one_place(_directions(parser, taken + clause)):
            taken += clause
        elif _directions(parser, taken) or len(clause) == 1:
            break
        else:
            cut = clause.index("and", 1) if "and" in clause[1:] else 0
            return taken + _first_place(parser, [clause[:cut], clause[cut:]] if cut else [[word] for word in clause])
    return taken


def _directions(parser: Parser, words: Iterable[str]) -> set[str]:
    """Word by word, since in one bag "top" speaks against "bottom"."""
    return {literal for word in words for literal in parser.alone.get(word, ()) if literal in DIRECTIONS}


def _is_one_place(directions: set[str]) -> bool:
    return len(directions) <= 2 and directions not in ({"top", "bottom"}, {"left", "right"})
