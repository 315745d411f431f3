"""A policy as alpha vectors: each is the value of a plan, state by state, and names the plan's first action."""

from dataclasses import dataclass

import numpy as np

from cards_agents.pomdp.arithmetic import matmul
from cards_env.files.storage import Arrays


@dataclass(frozen=True)
class Policy:
    alphas: list[np.ndarray]  # for each node, float32 (plans, hidden), stored by column as `matmul` reads them
    actions: list[np.ndarray]  # for each node, (plans,)

    def best_plans(self, node: int, beliefs: np.ndarray) -> np.ndarray:
        """For each of (n, hidden) beliefs. Of equal plans the first wins."""
        return matmul(beliefs, self.alphas[node].T).argmax(1)

    def act(self, node: int, beliefs: np.ndarray) -> np.ndarray:
        """The first action of the best plan for each of (n, hidden) beliefs."""
        return self.actions[node][self.best_plans(node, beliefs)]

    def act_each(self, nodes: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
        """The same, where each belief has a node of its own."""
        actions = np.zeros(len(nodes), np.int64)
        for node in np.unique(nodes):
            actions[nodes == node] = self.act(node, beliefs[nodes == node])
        return actions

    def to_arrays(self) -> Arrays:
        parts = {"alphas": self.alphas, "actions": self.actions}
        return {f"{name}_{node}": array for name, arrays in parts.items() for node, array in enumerate(arrays)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Policy":
        nodes = range(len(arrays) // 2)
        return cls([arrays[f"alphas_{node}"] for node in nodes], [arrays[f"actions_{node}"] for node in nodes])
