"""A POMDP as plain tables, and the observed state that can be found in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from cards_agents.pomdp.model import Model, Node, Outcome, Start
from cards_agents.pomdp.policy import Policy

MOST_OVERLAP = 4  # the mean number of nodes that a state may belong to, beyond which one node does better


@dataclass(frozen=True)
class Flat:
    discount: float
    start: np.ndarray  # (states,)
    transitions: list[sparse.csr_array]  # for each action, (states, next states)
    observations: list[sparse.csr_array]  # for each action, (next states, observations)
    rewards: np.ndarray  # (actions, states), in expectation
    is_cost: bool = False  # whether the source spoke of costs, which `rewards` holds negated

    def model(self) -> Model:
        members, after = self._supports
        nodes = [self._node(states, members, after) for states in members]
        return Model(nodes, [Start(after[-1], self.start[members[after[-1]]], 1.0)], self.discount)

    def over_states(self, policy: Policy) -> Policy:
        """A policy for `model()` as one node of whole vectors. Outside its own node a plan claims only the worst."""
        worst = min(self.rewards.min(), 0) / (1 - self.discount)
        blocks = [np.full((len(alphas), len(self.start)), worst, np.float32) for alphas in policy.alphas]
        for block, states, alphas in zip(blocks, self._supports[0], policy.alphas, strict=True):
            block[:, states] = alphas
        return Policy([np.asfortranarray(np.concatenate(blocks))], [np.concatenate(policy.actions)])

    @cached_property
    def _supports(self) -> tuple[list[np.ndarray], list[int]]:
        """A node is the set of states that the last observation leaves possible, so a belief spans those alone.

        Gives each node's states, and the node after each observation and, last, at the start.
        """
        seen = sparse.csc_array(sum(self.observations[1:], self.observations[0]))
        supports = [tuple(np.sort(states).tolist()) for states in np.split(seen.indices, seen.indptr[1:-1])]
        supports.append(tuple(self.start.nonzero()[0].tolist()))
        if sum(map(len, set(supports))) > MOST_OVERLAP * len(self.start):
            supports = [tuple(range(len(self.start)))] * len(supports)
        numbers = {support: node for node, support in enumerate(dict.fromkeys(filter(None, supports)))}
        return [np.array(support) for support in numbers], [numbers.get(support, 0) for support in supports]

    def _node(self, states: np.ndarray, members: list[np.ndarray], after: list[int]) -> Node:
        outcomes = []
        for action, (moves, sights) in enumerate(zip(self.transitions, self.observations, strict=True)):
            move = moves[states].tocoo()
            joint = sparse.csc_array(sparse.diags_array(move.data) @ sights[move.col])  # (moves, observations)
            for sight in np.diff(joint.indptr).nonzero()[0]:
                part, there = slice(joint.indptr[sight], joint.indptr[sight + 1]), members[after[sight]]
                cells = move.row[joint.indices[part]], np.searchsorted(there, move.col[joint.indices[part]])
                factor = sparse.csr_array((joint.data[part], cells), (len(states), len(there)))
                outcomes.append(Outcome(action, after[sight], (factor,)))
        return Node(np.arange(len(self.rewards)), self.rewards[:, states], outcomes)
