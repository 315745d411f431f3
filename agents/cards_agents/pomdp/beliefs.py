"""Gathering the beliefs at which a solver backs up, by walking through the model under a policy."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from cards_agents.pomdp.model import Model, Node
from cards_agents.pomdp.policy import Policy

EXPLORATION = np.array([0, 0, 0.03, 0.1, 0.1, 0.3, 1])  # each walker takes one of these chances of a random action
TEMPER = 0.5  # outcomes are drawn by this power of their probability, so that the rarer ones get plans too
NEGLIGIBLE = 1e-12


def walk(
    model: Model, policy: Policy, walkers: int, steps: int, rng: np.random.Generator
) -> Iterator[tuple[int, np.ndarray]]:
    """Yields each node that walkers reach, with their (n, hidden) beliefs, step by step from the start."""
    chance, surprised = rng.choice(EXPLORATION, walkers), rng.random(walkers) < 0.5
    chance[: len(model.starts)] = surprised[: len(model.starts)] = 0  # one from each start follows the plan itself
    arrivals = defaultdict(list)
    for number, start in enumerate(model.starts):
        who = np.arange(number, walkers, len(model.starts))
        arrivals[start.node].append((who, np.tile(start.belief.astype(np.float32), (len(who), 1))))
    for _ in range(steps):
        present, arrivals = arrivals, defaultdict(list)
        for index, groups in present.items():
            node = model.nodes[index]
            who, beliefs = (np.concatenate(parts) for parts in zip(*groups, strict=True))
            if model.surprise is not None and (some := surprised[who]).any():
                beliefs[some] = _normalised(model.surprise(index, beliefs[some], rng))
            yield index, beliefs
            planned = np.searchsorted(node.actions, policy.act(index, beliefs))
            choices = np.where(rng.random(len(who)) < chance[who], rng.integers(len(node.actions), size=len(who)), planned)
            for target, rows, successors in _advance(node, beliefs, choices, rng):
                arrivals[target].append((who[rows], successors))


def _advance(
    node: Node, beliefs: np.ndarray, choices: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Draws an outcome of each walker's action. Yields a node, who goes there, and their new beliefs."""
    best, winner, draws = np.full(len(beliefs), 0.0), np.full(len(beliefs), -1), []
    for number, fan in enumerate(node.fans):
        taken = fan.choices[:, None] == choices  # (outcomes, n)
        who = taken.any(0).nonzero()[0]
        if len(who):
            successors = fan.successors(beliefs[who].T)
            mass = successors.sum(1) * taken[:, who]
            # The largest weight over an exponential variate is a draw in proportion to the weights.
            keys = np.where(mass > NEGLIGIBLE, mass**TEMPER, 0) / rng.standard_exponential(mass.shape)
            ahead = keys.max(0) > best[who]
            best[who[ahead]], winner[who[ahead]] = keys.max(0)[ahead], number
            draws.append((number, who, successors[keys.argmax(0), :, np.arange(len(who))]))
    for number, who, successors in draws:
        if (won := winner[who] == number).any():
            yield node.fans[number].target, who[won], _normalised(successors[won])


def _normalised(beliefs: np.ndarray) -> np.ndarray:
    beliefs = beliefs / beliefs.sum(1, keepdims=True)
    beliefs[beliefs < NEGLIGIBLE] = 0  # products of subnormal numbers are very slow
    return beliefs
