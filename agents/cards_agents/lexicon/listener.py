"""The lexicon as a listener."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike

from cards_agents.lexicon.meaning import Lexicon
from cards_agents.rsa.listener import Listener
from cards_agents.rsa.objects import check_contexts, check_texts
from cards_agents.rsa.text import MAX_CHARACTERS
from cards_env.files.storage import digest

METHOD = 1  # raise it when a change to the code changes any message's evidence
ROUNDS_AT_ONCE = 512
SLIP = 0.02  # the chance that a message has nothing to do with its target


class LexiconListener(Listener):
    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__({})
        self.lexicon = lexicon

    @torch.no_grad()
    def listen(self, texts: Sequence[str], contexts: ArrayLike, rng: np.random.Generator | None = None) -> np.ndarray:
        """Probabilities (n, k) for n texts and their HSL contexts. A text with no colour word gives 1 / k each."""
        _, hsl = check_contexts(contexts)
        beliefs, texts = np.empty(hsl.shape[:2]), check_texts(texts, hsl)
        for start in range(0, len(hsl), ROUNDS_AT_ONCE):
            rows = slice(start, start + ROUNDS_AT_ONCE)
            beliefs[rows] = self.lexicon(texts[rows], hsl[rows]).double().softmax(dim=1).numpy()
        return (1 - SLIP) * beliefs + SLIP / hsl.shape[1]

    def is_cut(self, texts: Sequence[str], kind: str) -> np.ndarray:
        return np.array([len(text) > MAX_CHARACTERS for text in texts], bool)

    @property
    def version(self) -> str:
        """Names all that the beliefs depend on."""
        config = self.lexicon.config
        return f"{METHOD}-{digest(config['entries'], config['ordinary'], *self.lexicon.arrays)}"
