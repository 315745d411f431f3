"""Utterances as rows of word ids: START, the words, END, and then padding."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

PAD, START, END, UNKNOWN = range(4)
SPECIALS = ["<pad>", "<start>", "<end>", "<unknown>"]
ENDINGS = ("er", "est", "ish")
MAX_CHARACTERS = 1024

_PUNCTUATION = r"!-/:-@\[-`{-~¡¿«»\u2010-\u205e\u3001-\u303f\u060c\u061f\u0964"
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese go character by character
_WORD = re.compile(rf"[^\s{_PUNCTUATION}{_UNSPACED}]+|\S|\n")
_LOOSE = re.compile(
    rf" (?=[,.!?:;)\n])|(?<=[(\n]) | (?=[-/])|(?<=[-/]) | \+(?=\w)|(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])"
)


def split_words(text: str, endings: bool = False) -> list[str]:
    """Lower-case words and punctuation marks. With `endings`, "greenish" is "green", "+ish"."""
    text = unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).lower()
    words = _WORD.findall(text.replace("'", "").replace("’", "").strip())
    return [part for word in words for part in _split_ending(word)] if endings else words


def join_words(words: Iterable[str]) -> str:
    return _LOOSE.sub("", " ".join(words))


def _split_ending(word: str) -> list[str]:
    for ending in ENDINGS:
        if word.endswith(ending) and word != ending:
            return [word.removesuffix(ending), f"+{ending}"]
    return [word]


def words_seen_twice(utterances: Iterable[list[str]]) -> list[str]:
    counts = Counter(itertools.chain.from_iterable(utterances))
    return sorted((word for word, count in counts.items() if count > 1), key=lambda word: (-counts[word], word))


def pad(texts: Sequence[str], ids: Callable[[str], list[int]]) -> np.ndarray:
    """(n, longest): for each text START, its `ids`, END and padding."""
    rows = {text: [START, *ids(text), END] for text in set(texts)}
    lengths = np.array([len(rows[text]) for text in texts], int)
    tokens = np.full((len(texts), lengths.max(initial=2)), PAD)
    tokens[np.arange(tokens.shape[1]) < lengths[:, None]] = [token for text in texts for token in rows[text]]
    return tokens


class Vocabulary:
    max_words = 38

    def __init__(self, words: Sequence[str], endings: bool = False) -> None:
        self.words = [*SPECIALS, *words]
        self.endings = endings
        self.ids = {word: index for index, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and (self.words, self.endings) == (other.words, other.endings)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """(n, longest) ids, of each text's first `max_words` words."""
        return pad(texts, lambda text: self._ids(text)[: self.max_words])

    def read(self, texts: Sequence[str]) -> np.ndarray:
        """The ids that a listener gets to hear."""
        return self.encode(texts)

    def is_cut(self, texts: Sequence[str]) -> np.ndarray:
        """Whether `read` stops before the end of each text."""
        cut = {text: len(self._ids(text)) > self.max_words for text in set(texts)}
        return np.array([cut[text] for text in texts], bool)

    def decode(self, tokens: np.ndarray) -> list[str]:
        rows = list(map(tuple, tokens.tolist()))
        texts = {row: join_words(self.words[token] for token in row if token > END) for row in set(rows)}
        return [texts[row] for row in rows]

    def _ids(self, text: str) -> list[int]:
        return [self.ids.get(word, UNKNOWN) for word in split_words(text, self.endings)]
