"""A policy graph: each plan's first choice, and the plan that follows each outcome of that choice.

It takes a few bytes for each plan. With the model, it gives the plans' alpha vectors, which may take thousands.
"""

from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from cards_agents.pomdp.belief import back_up
from cards_agents.pomdp.model import Model, Tables, bounds
from cards_agents.pomdp.policy import Policy
from cards_env.core.kernels import strict_kernel

SETTLED = 1e-7  # plans that lead to each other are evaluated again until no value rises by more than this


class Graph(NamedTuple):
    choice: np.ndarray  # by plan, among all the model's choices
    sequels: np.ndarray  # (plans, most outcomes of a choice), padded with 0


def as_policy(model: Model, choice: np.ndarray, alphas: list[np.ndarray]) -> Policy:
    """Sorts plans by their node."""
    nodes, actions = _nodes(model.tables, choice), np.concatenate([node.actions for node in model.nodes])
    by_node = [np.flatnonzero(nodes == node) for node in range(len(model.nodes))]
    matrices = [np.asfortranarray([alphas[plan] for plan in plans]) for plans in by_node]
    return Policy(matrices, [actions[choice[plans]] for plans in by_node])


def evaluate(model: Model, graph: Graph) -> Policy:
    """The policy whose alpha vectors are what the graph's plans earn. They rise to that from the floor."""
    tables, graph = model.tables, Graph(*(np.array(each, np.int64) for each in graph))
    first_value = bounds(tables.hidden[_nodes(tables, graph.choice)])
    values = np.full(first_value[-1], model.floor, np.float32)
    scratch = np.zeros((3, tables.widest), np.float32)
    for plans in _groups(tables, graph):
        while _improve(tables, graph, plans, first_value, values, scratch) > SETTLED:
            pass
    return as_policy(model, graph.choice, np.split(values, first_value[1:-1]))


def _nodes(model: Tables, choice: np.ndarray) -> np.ndarray:
    return np.searchsorted(model.first_choice, choice, "right") - 1


def _groups(model: Tables, graph: Graph) -> list[np.ndarray]:
    """The plans, in groups that lead to each other. A group comes after all that it leads to."""
    plans, outcomes = np.nonzero(np.arange(graph.sequels.shape[1]) < np.diff(model.first_outcome)[graph.choice, None])
    sequels = graph.sequels[plans, outcomes]
    links = sparse.csr_array((np.ones(len(plans)), np.array([plans, sequels], np.int32)), (len(graph.choice),) * 2)
    group = connected_components(links, connection="strong")[1]
    members = np.split(group.argsort(kind="stable"), np.bincount(group).cumsum()[:-1])
    order: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(members)), ()))
    for one, later in zip(group[plans].tolist(), group[sequels].tolist(), strict=True):
        order.add(one, *{later} - {one})
    return [members[each] for each in order.static_order()]


@strict_kernel
def _improve(
    model: Tables, graph: Graph, plans: np.ndarray, first_value: np.ndarray, values: np.ndarray, scratch: np.ndarray
) -> float:
    """Backs up each plan once, and returns the most that any value rose."""
    rise = 0.0
    for plan in plans:
        old = values[first_value[plan] : first_value[plan + 1]]
        alpha = scratch[0, : len(old)]
        back_up(model, graph.choice[plan], graph.sequels[plan], first_value, values, alpha, scratch[1], scratch[2])
        for state in range(len(old)):
            if alpha[state] > old[state]:
                rise, old[state] = max(rise, alpha[state] - old[state]), alpha[state]
    return rise
