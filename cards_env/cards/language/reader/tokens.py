"""From typed text to tagged words, with the help of `lexicon.txt`.

Each tag stands for one character, so that a sentence's tags make a string, and a rule of grammar is a regular
expression over that string.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from typing import Any

LONGEST = 2000  # characters read of a text, which is more than the channel carries
WORD = re.compile(r"\d+(?:st|nd|rd|th|[cdhs])\b|\d+|[^\W\d_]+|[,.;!?*/&+@%♣♧♦♢♥♡♠♤-]")
MARKS = str.maketrans({"'": None, "’": None, "\n": ".", "–": "-", "—": ",", "…": "."})
NEEDLESS = re.compile(r"(?<=[a-z]{2})-(?=[a-z]{2})|\*+(\w[^*]*)\*+|</?[a-z]+>")  # top-left, **top**, <b>top</b>
SHORT_IS = re.compile(r"['’]s\b(?<!let..)")
STRETCHED = re.compile(r"([a-z])\1\1+")
SHORT_FORMS = {
    "im": "i am", "ive": "i have", "ill": "i will", "id": "i would", "its": "it is", "itz": "it is", "tis": "it is",
    "itll": "it will", "thats": "that is", "theres": "there is", "wheres": "where is", "whats": "what is",
    "youre": "you are", "youve": "you have", "youll": "you will", "weve": "we have", "lets": "let us",
    "cant": "can not", "cannot": "can not", "wont": "not", "aint": "is not", "dnt": "do not",
    **{f"{verb}nt": f"{verb} not" for verb in ("do", "does", "did", "is", "are", "was", "have", "has", "could")},
    "shouldnt": "not", "wouldnt": "not", "btm": "bottom", "bttm": "bottom", "botm": "bottom", "ctr": "center",
    "cntr": "center", "rt": "right", "rite": "right", "lft": "left", "lef": "left", "tp": "top", "teh": "the",
    "nt": "not", "rw": "row", "ment": "meant",
    "hav": "have", "fnd": "found", "chk": "check", "goin": "going", "crd": "card", "nuthin": "nothing",
    **{f"{side}s": f"{side} is" for side in ("top", "bottom", "left", "right", "middle")},
}  # fmt: skip
OFTEN_MISTYPED = (
    "top", "bottom", "left", "right", "middle", "center", "centre", "upper", "lower", "corner", "north", "south",
    "west", "column", "row", "squares", "hearts", "diamonds", "clubs", "spades", "queen", "king", "jack", "nothing",
    "empty", "searched", "checked", "checking", "searching", "heading", "going", "found", "have", "where", "collect",
    "sorry", "already", "actually", "not", "dont", "card", "side", "anywhere", "cleared", "finished", "avoid", "its",
    "east", "topleft", "topright", "bottomleft", "bottomright", "northeast", "northwest", "southeast", "southwest",
)  # fmt: skip
NOT_SLIPS = frozenset((
    "hears", "heats", "cubs", "fond", "fund", "muddle", "hearing", "healing", "heating", "hearth", "coroner",
    "sides", "mouth", "cleaned", "gong", "stop", "were", "sit", "cheering", "button", "cater", "canter",
    "lover", "loser", "clues", "queer", "fount", "sooth",
))  # fmt: skip
TAGS: dict[str, str] = {}
Token = tuple[str, Any]  # a tag's character, and a value


def tag(name: str) -> str:
    """The character that stands for a tag."""
    return TAGS.setdefault(name, chr(0x100 + len(TAGS)))


def pattern(rule: str, **parts: str) -> re.Pattern[str]:
    """A regular expression in which `{one other}` is any one of those tags. Spaces are ignored.

    Each of `parts` replaces its name, in order.
    """
    for name, part in parts.items():
        rule = rule.replace(name, f"(?:{part})")
    return re.compile(
        re.sub(r"\{([a-z_ \n]+)\}", lambda found: f"[{''.join(map(tag, found[1].split()))}]", rule), re.VERBOSE
    )


NUMBER, ORDINAL, CARD, CARD_OR_WORD, UNKNOWN, LEARNED, SKIP = map(
    tag, ("number", "ordinal", "card", "card_or_word", "unknown", "learned", "skip")
)
IDIOMS = tag("idiom"), tag("yes")
ROWS, SIDES = ("top", "bottom", "upper", "lower", "middle", "center", "centre", "mid", "bot"), ("left", "right")
PLACE_PAIRS = frozenset(
    [*product(ROWS, SIDES), *product(SIDES, (*ROWS, "side", "corner", "edge", "wall", "half", "hand"))]
)


def words(text: str) -> list[str]:
    """Lower-case words and marks, with contractions written out and slips mended."""
    text = unicodedata.normalize("NFKC", text[:LONGEST]).lower()
    text = SHORT_IS.sub(" is", text).translate(MARKS).replace(" - ", ",")
    spellings = _spellings()
    found: list[str] = []
    for word in WORD.findall(NEEDLESS.sub(r" \1 ", text)):
        found += spellings.get(word) or spellings.get(STRETCHED.sub(r"\1", word)) or (word,)
    return found


def bag(text: str) -> list[str]:
    """The words without the marks, for the classifiers."""
    return [word for word in words(text) if word.isalnum()]


def tokens(text: str, learned: Mapping[str, Any] | None = None) -> tuple[str, list[Any]]:
    """The tags as a string, and a value for each."""
    said, phrases, tags, values, start = words(text), _phrases(), "", [], 0
    while start < len(said):
        node, meaning, end = phrases, None, start + 1
        for place in range(start, len(said)):
            if (node := node.get(said[place])) is None:  # type: ignore[assignment]
                break
            if "" in node and (place == start or not _splits_a_place(node[""], said, start, place)):
                meaning, end = node[""], place + 1
        for each, value in (_unlisted(said[start], learned or {}),) if meaning is None else meaning:
            tags += each
            values.append(value)
        start = end
    return tags, values


def _splits_a_place(meaning: list[Token], said: list[str], first: int, last: int) -> bool:
    """An idiom never takes a word from a longer place, as in "ok right side" and "the top right one"."""
    if not meaning or meaning[0][0] not in IDIOMS:
        return False
    return not PLACE_PAIRS.isdisjoint([tuple(said[max(first - 1, 0) : first + 1]), tuple(said[last : last + 2])])


def _unlisted(word: str, learned: Mapping[str, Any]) -> Token:
    if word.isdecimal():
        return NUMBER, int(word)
    if word[:-2].isdecimal() and word[-2:] in ("st", "nd", "rd", "th"):
        return ORDINAL, int(word[:-2])
    return (LEARNED, learned[word]) if word in learned else (UNKNOWN, word)


@cache
def _phrases() -> dict[str, Any]:
    """A trie of words, in which the key "" holds the tokens of the phrase that ends there."""
    trie: dict[str, Any] = {}
    for phrase, meaning in _entries():
        node = trie
        for word in phrase:
            node = node.setdefault(word, {})
        node[""] = [token for token in meaning if token[0] != SKIP]
    return trie


def _entries() -> Iterator[tuple[list[str], list[Token]]]:
    text = Path(__file__).with_name("lexicon.txt").read_text(encoding="utf-8")
    for head, body in re.findall(r"^(\w[^:]*): (.*(?:\n +.*)*)", text, re.MULTILINE):
        pairs = (token.partition("=")[::2] for token in head.split())
        meaning = [(tag(name), int(value) if value.lstrip("-").isdigit() else value) for name, value in pairs]
        for phrase in re.split(r",\s+", body):
            slots = [_choices(slot) for slot in phrase.split()]
            yield from (([word for word in each if word], meaning) for each in product(*slots))
    ranks = ["a", *map(str, range(2, 11)), "j", "q", "k"]
    for (rank, name), (suit, initial) in product(enumerate(ranks, 1), enumerate("cdhs")):
        yield [name + initial], [(CARD_OR_WORD if name + initial in ("ad", "ah", "as") else CARD, (rank, suit))]


def _choices(slot: str) -> list[str]:
    return [slot] if len(slot) == 1 else slot.removesuffix("?").split("/") + [""] * slot.endswith("?")


@cache
def _spellings() -> dict[str, tuple[str, ...]]:
    known: dict[str, tuple[str, ...]]
    known = {word: (word,) for word in NOT_SLIPS.union(*(phrase for phrase, _ in _entries()))}
    known |= {short: tuple(full.split()) for short, full in SHORT_FORMS.items()}
    return {slip: known[word] for word in reversed(OFTEN_MISTYPED) for slip in _slips(word)} | known


def _slips(word: str) -> Iterator[str]:
    """Only a long word may lose or change a letter, since a short one would become another word."""
    for place in range(1, len(word)):
        head, letter, tail = word[:place], word[place], word[place + 1 :]
        yield from (head + tail[:1] + letter + tail[1:], head + 2 * letter + tail)
        if len(word) >= 5:
            yield head + tail
            yield from (head + other + rest for other in ascii_lowercase for rest in (tail, letter + tail))
