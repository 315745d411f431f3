"""From words to chunks, which are colour phrases and places, each of them asserted or denied."""

from dataclasses import dataclass, field
from enum import IntEnum

from cards_agents.lexicon.dictionary import Dictionary, Word
from cards_agents.lexicon.phrases import DEGREES
from cards_agents.lexicon.words import (
    FILLERS,
    FUNCTION_WORDS,
    NUMBERS,
)
from cards_agents.reference.places import (
    PLACE_WORDS,
    STEPS,
    Place,
    evenly,
)

MANY, FEW, UNCOUNTED = -1, -2, 0
STOPS, PAUSES = frozenset("\n.;!?"), frozenset(",:()-")


class Stance(IntEnum):
    SAID = 0
    DENIED = 1
    THAN = 2  # darker than the blue
    OTHERS = 3  # the others are blue
    MENTIONED = 4  # I see a blue one


@dataclass
class Chunk:
    is_place: bool
    sentence: int
    clause: int
    stance: Stance
    words: list[Word] = field(default_factory=list)
    number: int = UNCOUNTED
    everywhere: bool = False  # all blue
    places: list[Place] = field(default_factory=list)


class Reader:
    """Reads words from left to right, and keeps track of whether they are asserted or denied."""

    def __init__(self, grid: bool, dictionary: Dictionary) -> None:
        self.grid, self.ids = grid, dictionary.ids
        self.chunks: list[Chunk] = []
        self.alike: set[int] = set()  # the sentences which say that cells match
        self.sentence = self.clause = 0
        self.stance, self.used = Stance.SAID, False  # `used`: a colour has followed the word that set the stance
        self.since = 0  # the first chunk under that stance
        self.open: Chunk | None = None
        self.number, self.everywhere = UNCOUNTED, False

    def read(self, word: Word, ahead: list[Word]) -> None:
        text, kind = word.text, FUNCTION_WORDS.get(word.text, "")
        following = ahead[0] if ahead else Word("")
        if kind == "middle" and (not self.grid or (following.text in self.ids and self._after_place())):
            word, text = Word("medium"), "medium"
        if self.grid and text in PLACE_WORDS and not (kind == "second" and following.ending == "est"):
            if text in STEPS:
                self.open = None
            self._add(word, is_place=True)
        elif self.grid and text[0] in "123456789" and len(text) < 4 and (following.text == "is" or text[1:] == "th"):
            self.open = None
            self._add(word, is_place=True).places = [evenly([int(text[0]) - 1])]
        elif text in self.ids or kind in DEGREES or kind == "ish":
            if kind in ("more", "most") and self.used and self.stance == Stance.DENIED and self.open:
                self._set(Stance.SAID)
            if self.grid and kind in ("most", "least") and any(w.ending == "s" or w.text in _CELLS for w in ahead[:2]):
                self.number = MANY if kind == "most" else FEW
            else:
                self._add(word, is_place=False)
                self.used |= text in self.ids
        elif text == "/":
            if self.open and not self.open.is_place:
                self.open.words.append(word)
        elif text in STOPS or text in PAUSES:
            self._punctuate(text, ahead)
        elif text in NUMBERS and self.grid and (text != "one" or self._counts_one(ahead)):
            self.open, self.number = None, NUMBERS[text]
        elif kind:
            self._function_word(kind, ahead)
        elif self.open and not self.open.is_place and text not in ("of", "a", "to", "the", "like"):
            self.open = None if text in FILLERS or self.grid else self.open

    def _after_place(self) -> bool:
        """Whether a whole place was just named, as in "top left is the middle green"."""
        last = self.chunks[-1] if self.chunks else None
        return last is not None and last.is_place and last.clause == self.clause and self.open is None

    def _counts_one(self, ahead: list[Word]) -> bool:
        return len(ahead) > 1 and ahead[0].text in self.ids and ahead[1].text in _CELLS and self.open is None

    def _add(self, word: Word, is_place: bool) -> Chunk:
        if self.open is None or self.open.is_place != is_place:
            self.open = Chunk(is_place, self.sentence, self.clause, self.stance)
            self.chunks.append(self.open)
            if not is_place:
                self.open.number, self.open.everywhere = self.number, self.everywhere
                self.number, self.everywhere = UNCOUNTED, False
        self.open.words.append(word)
        return self.open

    def _set(self, stance: Stance) -> None:
        self.stance, self.used, self.open, self.since = stance, False, None, len(self.chunks)

    def _punctuate(self, mark: str, ahead: list[Word]) -> None:
        self.sentence += mark in STOPS
        self.clause += 1
        self.open, self.number, self.everywhere = None, UNCOUNTED, False
        rest = []
        for word in ahead:
            if word.text in STOPS:
                break
            rest.append(word.text)
        joins = {"or", "nor"} if self.stance == Stance.DENIED else {"or", "and"}
        in_list = mark == "," and self.stance != Stance.THAN and not joins.isdisjoint(rest)
        if not (in_list or (mark == ":" and not self.used)):
            self._set(Stance.SAID)

    def _function_word(self, kind: str, ahead: list[Word]) -> None:
        before_colour = _begins(ahead, "hint") or any(word.text in self.ids for word in ahead[:1])
        if kind == "deny" or (kind == "no" and before_colour):
            last = self.chunks[-1] if self.chunks else None
            if (
                self.grid
                and last
                and not last.is_place
                and last.clause == self.clause
                and _begins(ahead, "in", "on", "at")
            ):
                last.stance = Stance.DENIED  # blue is not in the corner
            twice = not self.used and self.stance in (Stance.OTHERS, Stance.DENIED)
            self._set(Stance.SAID if twice and (self.grid or self.stance == Stance.OTHERS) else Stance.DENIED)
        elif kind == "than":
            if self.chunks and any(
                w.ending == "er" or FUNCTION_WORDS.get(w.text) in ("more", "less") for w in self.chunks[-1].words
            ):
                self._set(Stance.THAN)
            self.open = None
        elif kind in ("others", "mention"):
            self.clause += 1
            self._set(Stance.OTHERS if kind == "others" else Stance.MENTIONED)
        elif kind == "wrong":
            if not self.chunks[self.since :] and any(word.text in self.ids for word in ahead[:3]):
                self._set(Stance.OTHERS)  # the decoy: red
            else:
                for chunk in self.chunks[self.since :] or self.chunks[-1:]:
                    chunk.stance = Stance.DENIED if chunk.sentence == self.sentence else chunk.stance
        elif kind == "likewise":
            self._set(self.chunks[-1].stance if self.chunks else Stance.SAID)
        elif kind == "but" or (kind == "pick" and (self.used or self.stance != Stance.DENIED)):
            self.clause += 1
            self._set(Stance.SAID)
        elif kind == "verb" and self.used and self.stance == Stance.DENIED and not self.grid:
            self._set(Stance.SAID)
        elif kind == "alike":
            self.alike.add(self.sentence)
        elif kind in ("many", "few"):
            self.number = MANY if kind == "many" else FEW
        elif kind == "all":
            self.everywhere = True
        elif kind in ("join", "either"):
            self.clause += 1
            self.open = None
        elif self.open and (kind == "verb" or not self.open.is_place):
            self.open = None


def _begins(words: list[Word], *texts: str) -> bool:
    return bool(words) and words[0].text in texts


_CELLS = frozenset({"square", "squares", "cell", "cells", "tile", "tiles", "box", "boxes", "block", "blocks"})
