"""Rounds ready for a meaning function, and the listener's loss on them: the one objective of all listener training."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from cards_agents.rsa.listener import ROUNDS_AT_ONCE, SAMPLES, alternatives, believe, support
from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.model import Meaning
from cards_agents.rsa.objects import features
from cards_agents.rsa.text import PAD
from cards_env.files.storage import Arrays, cached_arrays, digest
from cards_env.progress import progress
from cards_env.reference.corpora.corpus import Corpus

LOG_FLOOR = math.log(1e-9)  # the authors add 1e-9 inside the logarithm, which at α = 8 silences hopeless rounds
POOL = 30  # alternatives drawn ahead of training for each object
POOL_FORMAT = 1


@dataclass(frozen=True)
class TrainingBatch:
    tokens: np.ndarray  # (n, length)
    contexts: np.ndarray  # HSL
    target: np.ndarray
    unsaid: np.ndarray | None = None  # (n, k, samples, length). With them the listener is l1, and without them l0.

    @classmethod
    def of(
        cls, rounds: Corpus, meaning: Meaning, s0: LanguageModel | None = None, samples: int = SAMPLES
    ) -> "TrainingBatch":
        """`s0` must share the meaning's vocabulary. Its samples are cached, so many runs pay for them once."""
        unsaid = _pool(s0, rounds.contexts, samples) if s0 else None
        return cls(meaning.vocabulary.encode(rounds.texts), rounds.contexts, rounds.target, unsaid)

    def take(self, rows: np.ndarray) -> "TrainingBatch":
        tokens, unsaid = self.tokens[rows], None if self.unsaid is None else self.unsaid[rows]
        return TrainingBatch(
            tokens[:, : (tokens != PAD).sum(axis=1).max()], self.contexts[rows], self.target[rows], unsaid
        )

    def redraw(self, samples: int, rng: np.random.Generator) -> "TrainingBatch":
        """With a random few of each object's alternatives. Those are still independent draws from s0."""
        if self.unsaid is None:
            return self
        return replace(self, unsaid=self.unsaid[:, :, rng.choice(self.unsaid.shape[2], samples, replace=False)])

    def draw(self, meaning: Meaning, s0: LanguageModel, samples: int, rng: np.random.Generator) -> "TrainingBatch":
        """With fresh alternatives, for rounds that are made up as training goes."""
        unsaid = alternatives(meaning, s0, features(self.contexts, s0.device), rng, samples)
        return replace(self, unsaid=unsaid.unflatten(1, (-1, samples)).cpu().numpy())

    @classmethod
    def joined(cls, parts: list["TrainingBatch"]) -> "TrainingBatch":
        """The rounds of `parts`, which have no alternatives."""
        width = max(part.tokens.shape[1] for part in parts)
        tokens = np.concatenate([np.pad(part.tokens, ((0, 0), (0, width - part.tokens.shape[1]))) for part in parts])
        return cls(
            tokens, np.concatenate([part.contexts for part in parts]), np.concatenate([part.target for part in parts])
        )

    def tensors(self, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
        """The utterances to reason over, the objects and the targets."""
        unsaid = None if self.unsaid is None else torch.from_numpy(self.unsaid).flatten(1, 2).long()
        utterances = support(torch.from_numpy(self.tokens), unsaid)
        return utterances.to(device), features(self.contexts, device), torch.from_numpy(self.target).to(device)

    def loss(self, meaning: Meaning, alpha: float) -> Tensor:
        utterances, objects, target = self.tensors(meaning.device)
        meanings, penalty = meaning.forward_training(utterances, objects, target)
        right = believe(meanings, alpha).gather(1, target[:, None])
        return penalty - torch.logaddexp(right, torch.full_like(right, LOG_FLOOR)).mean()

    @torch.no_grad()
    def right(self, meaning: Meaning, alpha: float) -> np.ndarray:
        """Where the listener picks the target."""
        n, picks = len(self.target), []
        for rows in np.array_split(np.arange(n), -(-n // ROUNDS_AT_ONCE[meaning.device.type])):
            utterances, objects, _ = self.take(rows).tensors(meaning.device)
            picks.append(believe(meaning(utterances, objects).double(), alpha).argmax(dim=1))
        return torch.cat(picks).cpu().numpy() == self.target


def _pool(s0: LanguageModel, contexts: np.ndarray, samples: int) -> np.ndarray:
    key = digest(POOL_FORMAT, contexts, samples, *s0.arrays)

    def compute() -> Arrays:
        rng, parts = np.random.default_rng(int(key, 16)), []
        with progress("Drawing alternatives", len(contexts)) as report:
            for start in range(0, len(contexts), 1024):
                parts.append(s0.sample(features(contexts[start : start + 1024], s0.device), samples, rng).cpu().numpy())
                report(start + 1024)
        return {"tokens": np.concatenate(parts).astype(np.min_scalar_type(-len(s0.vocabulary)))}

    return cached_arrays("alternatives", key, compute)["tokens"]
