"""A vocabulary that forgives typing: an unknown word is read as the known words that it most resembles."""

from collections import Counter
from collections.abc import Sequence

from cards_agents.rsa.text import SPECIALS, UNKNOWN, Vocabulary, split_words

LONGEST_WORD = 30
MAX_PIECES = 24


class Speller(Vocabulary):
    """`words` must run from commonest to rarest, since the commoner reading wins a tie."""

    max_symbols = 64

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__(words)
        self.slips: dict[str, int] = {}
        for word in words:
            for slip in _slips(word):
                self.slips.setdefault(slip, self.ids[word])

    def pieces(self) -> list[list[int]]:
        """For each word, its own id and an id for each run of 3 to 5 letters that it shares with another word."""
        runs = [[] if word in SPECIALS else _runs(word) for word in self.words]
        shared = [run for run, count in Counter(run for own in runs for run in own).items() if count > 1]
        ids = {run: len(self) + index for index, run in enumerate(shared)}
        return [[word, *(ids[run] for run in own if run in ids)][:MAX_PIECES] for word, own in enumerate(runs)]

    def _ids(self, text: str) -> list[int]:
        words = split_words(text.replace("~~~", "."))  # how the games' chat window stored most full stops
        try:
            return [self.ids[word] for word in words]
        except KeyError:
            return [token for word in words for token in self._read(word[:LONGEST_WORD])]

    def _read(self, word: str) -> list[int]:
        """The word itself, a word one slip away, two words run together, or a word that it begins with."""
        if word in self.ids:
            return [self.ids[word]]
        if near := [self.slips[slip] for slip in _slips(word) if slip in self.slips]:
            return [min(near)]
        heads = [cut for cut in range(len(word) - 1, 2, -1) if word[:cut] in self.ids]
        for cut in heads:
            if len(word) - cut > 2 and word[cut:] in self.ids:
                return [self.ids[word[:cut]], self.ids[word[cut:]]]
        return [self.ids[word[: heads[0]]] if heads and heads[0] > 3 else UNKNOWN]


def _slips(word: str) -> list[str]:
    """The word, and the word less each letter. Two words that share one differ by about one slip of the finger."""
    return [word, *(word[:place] + word[place + 1 :] for place in range(len(word)))] if len(word) > 2 else []


def _runs(word: str) -> list[str]:
    marked = f"<{word}>"
    return sorted({marked[start : start + size] for size in (3, 4, 5) for start in range(len(marked) - size + 1)})
