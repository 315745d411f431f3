"""From a typed word to an entry of the lexicon, through its ending and its spelling."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cards_agents.lexicon.words import BASIC, FILLERS, FUNCTION_WORDS, NUMBERS, QUALITIES
from cards_agents.reference.places import PLACE_WORDS

ENDINGS = ("est", "er", "ish", "ey", "y", "s", "es", "ness")
GRAMMAR_WORDS = frozenset({*FUNCTION_WORDS, *NUMBERS, *FILLERS, *PLACE_WORDS})
LIKENESS, BASIC_LIKENESS = 0.8, 0.75  # of a misspelling to its word, by difflib's ratio
LONGEST_WORD = 24
RARE_LENGTH = 6  # a shorter word that is one letter from a rare name is likelier to be ordinary English


class Word(NamedTuple):
    text: str  # corrected, and without its ending
    ending: str = ""


def stems(word: str) -> Iterator[Word]:
    """What the word might be made of: "bluest" gives "blu" and "blue", and "reddish" gives "redd" and "red"."""
    for ending in ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 2:
            undoubled = stem[:-1] if stem[-1] == stem[-2] else stem[:-1] + "y" if stem[-1] == "i" else stem
            yield from (Word(text, ending) for text in (stem, stem + "e", undoubled))


class Dictionary:
    """`entries` are the words and word pairs that have a meaning. `ordinary` words have none, and are not typos."""

    def __init__(self, entries: Sequence[str], ordinary: Iterable[str] = ()) -> None:
        self.ids = {entry: index for index, entry in enumerate(entries)}
        self.ordinary = GRAMMAR_WORDS | set(ordinary)
        spelled = {entry for entry in entries if " " not in entry} | PLACE_WORDS
        spelled |= {word.removesuffix("e") + end for word in (*BASIC, *QUALITIES) for end in ("er", "est", "ish")}
        self._spellings = sorted(spelled - {"mid", "med", "bot"})
        self.look_up = lru_cache(maxsize=2**14)(self._look_up)

    def _look_up(self, word: str) -> tuple[Word, ...]:
        """Usually one word, but two that were run together come apart."""
        if known := self._known(word):
            return (known,)
        if 3 < len(word) <= LONGEST_WORD:
            for cut in range(3, len(word) - 2):
                if all(self._is_common(part) for part in (word[:cut], word[cut:])):
                    return (*self.look_up(word[:cut]), *self.look_up(word[cut:]))
            alike = [other for other in self._spellings if other[0] == word[0] and abs(len(other) - len(word)) < 3]
            near = difflib.get_close_matches(word, alike, 3, LIKENESS)
            near = [other for other in near if len(word) >= RARE_LENGTH or self._is_common(other)]
            near += [other for other in alike if sorted(other) == sorted(word)]  # letters that changed places
            near += filter(BASIC.__contains__, difflib.get_close_matches(word, alike, 3, BASIC_LIKENESS))
            if near:
                best = next(filter(self._is_common, near), near[0])
                return (self._known(best) or Word(best),)
        return (Word(word),)

    def _known(self, word: str) -> Word | None:
        if word in self.ids or word in GRAMMAR_WORDS:
            return Word(word)
        plain = Word(word) if word in self.ordinary else None
        return next((stem for stem in stems(word) if stem.text in self.ids), plain)

    def _is_common(self, word: str) -> bool:
        known = self._known(word)
        return known is not None and any(known.text in words for words in (BASIC, QUALITIES, PLACE_WORDS))
