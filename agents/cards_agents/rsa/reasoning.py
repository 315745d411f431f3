"""The Rational Speech Acts recursion. Every table is (..., utterance, object), and holds logarithms.

l0(t | u) ∝ L(u, t) p(t)
sn(u | t) ∝ exp(α (log l[n-1](t | u) − cost(u))) p(u)
ln(t | u) ∝ sn(u | t) p(t)
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from cards_env.errors import whole_number

Weights = Tensor | Sequence[float] | float


@dataclass(frozen=True)
class RSA:
    alpha: float = 1.0  # the speaker's rationality
    object_prior: Weights = 1.0  # (..., object); a prior need not sum to one
    utterance_prior: Weights = 1.0  # (..., utterance)
    costs: Weights = 0.0  # (..., utterance)

    def listener(self, meanings: Tensor, depth: int = 1) -> Tensor:
        """log l_depth(object | utterance). Depth 0 is the literal listener."""
        evidence = self.speaker(meanings, depth) if whole_number("depth", depth, 0, 200) else meanings
        return _normalize(evidence + _like(meanings, self.object_prior).log().unsqueeze(-2), dim=-1)

    def speaker(self, meanings: Tensor, depth: int = 1) -> Tensor:
        """log s_depth(utterance | object)."""
        understood = self.listener(meanings, whole_number("depth", depth, 1, 200) - 1)
        utility = self.alpha * (understood - _like(meanings, self.costs).unsqueeze(-1))
        utility = utility.masked_fill(understood.isneginf(), -torch.inf)  # never say what is false, even at α = 0
        return _normalize(utility + _like(meanings, self.utterance_prior).log().unsqueeze(-1), dim=-2)


def tabulate(meaning: Callable[[Any, Any], float], utterances: Sequence[Any], objects: Sequence[Any]) -> Tensor:
    """The table of a meaning function that says how well an utterance fits an object, from 0 up."""
    return torch.tensor([[float(meaning(utterance, thing)) for thing in objects] for utterance in utterances]).log()


def _normalize(table: Tensor, dim: int) -> Tensor:
    """Where nothing is possible, as for an utterance true of no object, every probability stays 0."""
    return table - table.logsumexp(dim, keepdim=True).clamp(min=torch.finfo(table.dtype).min)


def _like(table: Tensor, weights: Weights) -> Tensor:
    if isinstance(weights, int | float):
        return table.new_full((1,), weights)
    return torch.as_tensor(weights, dtype=table.dtype, device=table.device)
