"""A POMDP as plain tables over all of its states, and its split into observed and hidden parts."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from cards_agents.pomdp.model import Fan, Model, Node, Operator, Start

ALIKE = 0.5  # two observations share a node when the states behind them overlap by this share of their union
WORTH_SPLITTING = 0.25  # below this mean share of all states in a node, small nodes beat one large one


@dataclass(frozen=True)
class FlatPOMDP:
    transitions: list[sparse.csr_array]  # for each action, Pr(s′ | s) as (states, states)
    observations: list[sparse.csr_array]  # for each action, Pr(o | s′) as (states, observations)
    rewards: np.ndarray  # expected, (actions, states)
    start: np.ndarray
    discount: float
    is_cost: bool = False  # the file gave costs, and `rewards` holds their negatives


@dataclass(frozen=True)
class Split:
    """A model whose node is what the last observation gave away."""

    model: Model
    states: list[np.ndarray]  # of each node
    node_after: np.ndarray  # each observation


def split(pomdp: FlatPOMDP) -> Split:
    states, node_after = _group_observations(pomdp)
    support = pomdp.start.nonzero()[0]
    first = next((node for node, own in enumerate(states) if np.isin(support, own).all()), len(states))
    if first == len(states):
        states.append(support)
    nodes = [_node(pomdp, own, states, node_after) for own in states]
    return Split(Model(nodes, [Start(first, pomdp.start[states[first]], 1.0)], pomdp.discount), states, node_after)


def _group_observations(pomdp: FlatPOMDP) -> tuple[list[np.ndarray], np.ndarray]:
    behind = sparse.csr_array(sum(pomdp.observations[1:], pomdp.observations[0]).T)  # (observations, states)
    size = behind.shape[1]
    states: list[np.ndarray] = []
    holders: list[list[int]] = [[] for _ in range(size)]  # the nodes that hold each state
    node_after = np.zeros(behind.shape[0], int)
    for observation in np.argsort(-np.diff(behind.indptr), kind="stable"):
        own = behind.indices[behind.indptr[observation] : behind.indptr[observation + 1]]
        if not len(own):
            continue
        nodes, common = np.unique(np.array([node for state in own for node in holders[state]], int), return_counts=True)
        likeness = common / (len(own) + np.array([len(states[node]) for node in nodes]) - common)
        node = nodes[likeness.argmax()] if len(nodes) and likeness.max() >= ALIKE else len(states)
        if node == len(states):
            states.append(own[:0])
        for state in np.setdiff1d(own, states[node]):
            holders[state].append(node)
        states[node], node_after[observation] = np.union1d(states[node], own), node
    if size <= 32 or np.average([len(own) for own in states], weights=[len(own) for own in states]) > WORTH_SPLITTING * size:
        return [np.arange(size)], np.zeros_like(node_after)
    return states, node_after


def _node(pomdp: FlatPOMDP, own: np.ndarray, states: list[np.ndarray], node_after: np.ndarray) -> Node:
    outcomes = defaultdict(list)
    for action, (transition, observation) in enumerate(zip(pomdp.transitions, pomdp.observations, strict=True)):
        rows = transition[own]
        for seen in np.unique(observation[np.unique(rows.indices)].indices):
            there = states[node_after[seen]]
            outcomes[node_after[seen]].append((action, rows[:, there] * observation[there][:, [seen]].toarray().T))
    fans = [
        Fan(int(target), np.array([action for action, _ in group]), Operator(sparse.hstack([part for _, part in group])))
        for target, group in outcomes.items()
    ]
    return Node(np.arange(len(pomdp.rewards)), pomdp.rewards[:, own].astype(np.float32), fans)
