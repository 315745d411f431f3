"""Models and policies in the formats that other solvers read: Cassandra's `.pomdp` and `.alpha`."""

from collections.abc import Iterator
from functools import reduce
from operator import matmul

import numpy as np
from scipy import sparse

from cards_agents.pomdp.model import Model, bounds
from cards_agents.pomdp.policy import Policy
from cards_env.errors import InputError

MOST_LINES = 2_500_000  # some 75 MB, which `read_pomdp` still takes


def pomdp_text(model: Model) -> str:
    """For a model in which the next node is all that is observed, as in Cards.

    The format has one start belief, every action in every state, and no end. So a first step deals the start, whatever
    the action, and the file's value is the model's times the discount. A last state stands for the end, and an action
    that a node lacks leads there at a cost worse than any play.
    """
    first = bounds([node.rewards.shape[1] for node in model.nodes])
    actions, end, deal = 1 + max(node.actions.max() for node in model.nodes), first[-1], first[-1] + 1
    sights = np.repeat(np.arange(len(model.nodes) + 1), [*np.diff(first), 2])
    forbidden = min(min(node.rewards.min() for node in model.nodes), 0) / (1 - model.discount) - 1
    lines = [
        f"# A step from state {deal} deals the start, so values here are {model.discount} times the model's.",
        f"discount: {model.discount}\nvalues: reward",
        f"states: {len(sights)}\nactions: {actions}\nobservations: {len(model.nodes) + 1}",
        f"start: {'0.0 ' * deal}1.0",
        *(f"O: * : {state} : {sight} 1.0" for state, sight in enumerate(sights)),
        f"T: * : {end} : {end} 1.0",
    ]
    dealt = np.zeros((1, end))
    for start in model.starts:
        dealt[0, first[start.node] : first[start.node + 1]] += start.probability * start.belief
    lines += _transitions("*", deal, sparse.coo_array(dealt), 0)
    for number, node in enumerate(model.nodes):
        for action in range(actions):
            left, rewards = np.ones(node.rewards.shape[1]), np.full(node.rewards.shape[1], forbidden)
            for choice in (node.actions == action).nonzero()[0]:
                rewards = node.rewards[choice]
                for outcome in (each for each in node.outcomes if each.choice == choice):
                    chances = sparse.coo_array(reduce(matmul, outcome.factors))
                    lines += _transitions(action, first[number], chances, first[outcome.target])
                    left -= chances.sum(1)
            lines += _transitions(action, first[number], sparse.coo_array((left * (left > 1e-9))[:, None]), end)
            lines += (f"R: {action} : {state} : * : * {each:.7f}" for state, each in enumerate(rewards, first[number]))
            if len(lines) > MOST_LINES:
                raise InputError(f"This model's {end:,} states need over {MOST_LINES:,} lines. Use fewer regions.")
    return "\n".join(lines) + "\n"


def _transitions(action: int | str, state: int, chances: sparse.coo_array, after: int) -> Iterator[str]:
    for row, column, chance in zip(chances.row + state, chances.col + after, chances.data, strict=True):
        if chance:
            yield f"T: {action} : {row} : {column} {chance:.10f}"


def alpha_text(policy: Policy) -> str:
    """For a policy from `Flat.over_states`: each plan's first action, its vector and an empty line."""
    plans = zip(policy.actions[0], policy.alphas[0], strict=True)
    return "".join(f"{action}\n{' '.join(map(str, alpha))}\n\n" for action, alpha in plans)
