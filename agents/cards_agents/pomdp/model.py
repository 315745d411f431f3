"""A POMDP whose state is split into an observed part, the node, and a hidden part that beliefs range over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

DENSE_ABOVE = 0.1  # the share of nonzero entries past which a dense product is faster
SMALL = 4096  # entries; a sparse product's overhead outweighs all the work of such a matrix

Matrix = np.ndarray | sparse.csr_array


class Operator:
    """A product of matrices, each kept dense or sparse as suits it. Low-rank parts stay cheap as two factors."""

    def __init__(self, *factors: np.ndarray | sparse.sparray) -> None:
        self.factors = [_suited(factor) for factor in factors]
        self.transposes = [_suited(factor.T) for factor in factors]

    def push(self, beliefs: np.ndarray) -> np.ndarray:
        """Mᵀ · (rows, n): carries beliefs forward."""
        for transpose in self.transposes:
            beliefs = transpose @ beliefs
        return beliefs

    def pull(self, values: np.ndarray) -> np.ndarray:
        """M · (columns, n): carries values back."""
        for factor in reversed(self.factors):
            values = factor @ values
        return values


def _suited(matrix: np.ndarray | sparse.sparray) -> Matrix:
    compressed = sparse.csr_array(matrix, dtype=np.float32)
    compressed.eliminate_zeros()
    entries = compressed.shape[0] * compressed.shape[1]
    return compressed.toarray() if entries <= SMALL or compressed.nnz > DENSE_ABOVE * entries else compressed


@dataclass(frozen=True)
class Fan:
    """k outcomes, each an action and an observation, that lead to one node.

    The operator is (hidden, k × the target's hidden), and holds Pr(s′, o | s, a) for each outcome, side by side.
    Where an action's outcomes sum to less than one, the rest ends the episode.
    """

    target: int
    choices: np.ndarray  # (k,): each outcome's action, as an index into its node's actions
    operator: Operator

    def successors(self, beliefs: np.ndarray) -> np.ndarray:
        """Bayes' rule, unnormalised: from (hidden, n) to (k, the target's hidden, n)."""
        return self.operator.push(beliefs).reshape(len(self.choices), -1, beliefs.shape[1])


@dataclass(frozen=True)
class Node:
    actions: np.ndarray  # the model's number for each action that is worth taking here
    rewards: np.ndarray  # float32 (actions, hidden)
    fans: Sequence[Fan]

    @property
    def hidden(self) -> int:
        return self.rewards.shape[1]


@dataclass(frozen=True)
class Start:
    node: int
    belief: np.ndarray
    probability: float


@dataclass(frozen=True)
class Model:
    nodes: Sequence[Node]
    starts: Sequence[Start]
    discount: float
    # Evidence that the plan does not count on but must be ready for: (node, beliefs (n, hidden), rng) → new weights.
    surprise: Callable[[int, np.ndarray, np.random.Generator], np.ndarray] | None = None
