"""The Rational Speech Acts recursion. Every table is (..., utterance, object), and holds logarithms.

l0(t | u) ∝ L(u, t) p0(t)
sn(u | t) ∝ exp(α (log l[n-1](t | u) − cost(u))) p(u)
ln(t | u) ∝ sn(u | t) p(t)
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from cards_env.errors import InputError, whole_number

Numbers = Tensor | ArrayLike
MAX_DEPTH = 200
OBJECT, UTTERANCE = -1, -2  # a table's axes
TIE = 16  # at α = ∞, utilities that differ by at most this many rounding errors are equal


@dataclass(frozen=True)
class RSA:
    alpha: Tensor | float = 1.0  # the speaker's rationality; at math.inf it says only what is best
    object_prior: Numbers = 1.0  # p(t), (..., object); a prior need not sum to one
    utterance_prior: Numbers = 1.0  # p(u), (..., utterance)
    costs: Numbers = 0.0  # (..., utterance)
    literal_prior: Numbers | None = None  # p0(t), if the literal listener's is not `object_prior`; 1 is uniform

    def listener(self, meanings: Numbers, depth: int = 1) -> Tensor:
        """log l_depth(object | utterance). Depth 0 is the literal listener."""
        return self._listener(_log_table(meanings), whole_number("depth", depth, 0, MAX_DEPTH))

    def speaker(self, meanings: Numbers, depth: int = 1) -> Tensor:
        """log s_depth(utterance | object)."""
        return self._speaker(_log_table(meanings), whole_number("depth", depth, 1, MAX_DEPTH))

    def _listener(self, meanings: Tensor, depth: int) -> Tensor:
        prior = "object_prior" if depth or self.literal_prior is None else "literal_prior"
        evidence = self._speaker(meanings, depth) if depth else meanings
        return _normalize(evidence + self._log_prior(prior, meanings, OBJECT), OBJECT)

    def _speaker(self, meanings: Tensor, depth: int) -> Tensor:
        alpha, costs = _tensor("alpha", self.alpha).to(meanings), self._along("costs", meanings, UTTERANCE)
        if not (alpha > -math.inf).all():
            raise InputError(f"alpha must be a number or math.inf, not {self.alpha}.")
        if not (costs > -math.inf).all():
            raise InputError("Each of the costs must be a number or math.inf.")
        utility = self._listener(meanings, depth - 1) - costs
        prior = self._log_prior("utterance_prior", meanings, UTTERANCE)
        unsaid = utility.isneginf() | prior.isneginf()  # what is false is never said, even at α = 0
        if (maximizes := alpha.isposinf()).any():
            best = utility.masked_fill(unsaid, -math.inf).amax(UTTERANCE, keepdim=True)
            unsaid = unsaid | maximizes & (utility < best - TIE * torch.finfo(best.dtype).eps * (1 + best.abs()))
        # No infinity may enter the product, even where it is masked afterwards, or the gradient of α is NaN.
        scaled = alpha.masked_fill(maximizes, 0) * utility.where(~unsaid, 0)
        return _normalize((scaled + prior).masked_fill(unsaid, -math.inf), UTTERANCE)

    def _log_prior(self, name: str, table: Tensor, axis: int) -> Tensor:
        prior = self._along(name, table, axis)
        if not ((prior >= 0) & prior.isfinite()).all() or (prior.numel() and not prior.any()):
            raise InputError(f"{name} takes probabilities or weights from 0 up, not all 0, and not their logarithms.")
        return prior.masked_fill(prior == 0, 1).log().masked_fill(prior == 0, -math.inf)

    def _along(self, name: str, table: Tensor, axis: int) -> Tensor:
        """The setting `name`, laid along one axis of `table`."""
        values = torch.atleast_1d(_tensor(name, getattr(self, name)).to(table))
        batches = zip(values.shape[-2::-1], table.shape[-3::-1], strict=False)
        if values.shape[-1] not in (1, table.shape[axis]) or any(a != b and 1 not in (a, b) for a, b in batches):
            raise InputError(
                f"{name} has the shape {tuple(values.shape)}, and needs a value for each "
                f"{'object' if axis == OBJECT else 'utterance'} of a table of the shape {tuple(table.shape)}."
            )
        return values.unsqueeze(UTTERANCE if axis == OBJECT else OBJECT)


def tabulate(meaning: Callable[[Any, Any], float], utterances: Sequence[Any], objects: Sequence[Any]) -> Tensor:
    """The table of a meaning function that says how well an utterance fits an object, from 0 up."""

    def fit(utterance: Any, thing: Any) -> float:
        if not 0 <= (value := float(meaning(utterance, thing))) < math.inf:
            raise InputError(f"A meaning is a number from 0 up, but that of {utterance!r} for {thing!r} is {value}.")
        return value

    return torch.tensor([[fit(utterance, thing) for thing in objects] for utterance in utterances]).log()


def _log_table(meanings: Numbers) -> Tensor:
    table = _tensor("The table of meanings", meanings)
    if table.ndim < 2 or 0 in table.shape[-2:]:
        raise InputError(f"A table of meanings has the shape (..., utterances, objects), not {tuple(table.shape)}.")
    if table.dtype == torch.bool or ((table == 1).any() and ((table == 0) | (table == 1)).all()):
        raise InputError(
            "This table of meanings holds only 0 and 1, but RSA takes logarithms: 0 for true and -inf for false. "
            "Pass torch.as_tensor(table).log(), or make the table with tabulate."
        )
    if not (table < math.inf).all():
        raise InputError("The table of log meanings holds NaN or +inf. A meaning is a finite number from 0 up.")
    return table if table.is_floating_point() else table.float()


def _tensor(name: str, values: Numbers) -> Tensor:
    try:
        return values if isinstance(values, Tensor) else torch.from_numpy(np.array(values))
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} must be a number, or an array or tensor of numbers: {error}") from None


def _normalize(table: Tensor, axis: int) -> Tensor:
    """Where nothing is possible, as for an utterance true of no object, every probability stays 0."""
    impossible = table.isneginf().all(axis, keepdim=True)
    return table - table.masked_fill(impossible, 0).logsumexp(axis, keepdim=True)
