"""Bayes' rule, and its mirror image for values. Results go to the front of `out`, and `spare` is overwritten."""

import numpy as np

from cards_agents.pomdp.model import Tables
from cards_env.core.kernels import strict_kernel

NEGLIGIBLE = 1e-20  # smaller numbers would soon be subnormal, which the processor handles slowly


@strict_kernel
def push(model: Tables, operator: int, belief: np.ndarray, out: np.ndarray, spare: np.ndarray) -> float:
    """Pr(next hidden state, observation), which is the next belief times the outcome's chance. Returns that chance."""
    first_entry, column, chance = model.first_entry, model.column, model.chance
    first, end = model.first_factor[operator], model.first_factor[operator + 1]
    for factor in range(first, end):
        after = (out if (end - factor) % 2 else spare)[: model.width[factor]]
        rows = first_entry[model.first_row[factor] :]
        for state in range(len(after)):
            after[state] = 0
        for state in range(len(belief)):
            weight = belief[state]
            if weight > NEGLIGIBLE:
                for entry in range(rows[state], rows[state + 1]):
                    after[column[entry]] += weight * chance[entry]
        belief = after
    return mass(belief)


@strict_kernel
def pull(model: Tables, operator: int, alpha: np.ndarray, out: np.ndarray, spare: np.ndarray) -> None:
    """What an outcome adds to each hidden state's value, where `alpha` is the value after it."""
    first_entry, column, chance = model.first_entry, model.column, model.chance
    first, end = model.first_factor[operator], model.first_factor[operator + 1]
    for factor in range(end - 1, first - 1, -1):
        rows = first_entry[model.first_row[factor] : model.first_row[factor + 1] + 1]
        before = spare if (factor - first) % 2 else out
        for state in range(len(rows) - 1):
            total = np.float32(0)
            for entry in range(rows[state], rows[state + 1]):
                total += chance[entry] * alpha[column[entry]]
            before[state] = total
        alpha = before


@strict_kernel
def back_up(
    model: Tables,
    choice: int,
    sequels: np.ndarray,  # by outcome of the choice: a plan, whose α′ begins at `values[first_value[plan]]`
    first_value: np.ndarray,
    values: np.ndarray,
    alpha: np.ndarray,
    later: np.ndarray,
    spare: np.ndarray,
) -> None:
    """α = R + γ Σ Pr(outcome) α′, for the plan that makes this choice and then follows `sequels`."""
    rewards, discount = model.rewards[model.first_reward[choice] :], np.float32(model.discount)
    for state in range(len(alpha)):
        alpha[state] = rewards[state]
    first = model.first_outcome[choice]
    for index in range(model.first_outcome[choice + 1] - first):
        pull(model, model.operator[first + index], values[first_value[sequels[index]] :], later, spare)
        for state in range(len(alpha)):
            alpha[state] += discount * later[state]


@strict_kernel
def dot(belief: np.ndarray, values: np.ndarray) -> float:
    """The expectation of the first `len(belief)` values."""
    total = np.float32(0)
    for state in range(len(belief)):
        total += belief[state] * values[state]
    return total  # type: ignore[return-value]


@strict_kernel
def mass(weights: np.ndarray) -> float:
    """The sum, in four parts, so that an addition need not wait for the one before."""
    a = b = c = d = np.float32(0)
    for block in range(len(weights) // 4):
        state = 4 * block
        a, b, c, d = a + weights[state], b + weights[state + 1], c + weights[state + 2], d + weights[state + 3]
    for weight in weights[len(weights) // 4 * 4 :]:
        a += weight
    return (a + b) + (c + d)  # type: ignore[return-value]


@strict_kernel
def normalise(weights: np.ndarray) -> None:
    scale = np.float32(1) / mass(weights)
    for state in range(len(weights)):
        weights[state] *= scale
