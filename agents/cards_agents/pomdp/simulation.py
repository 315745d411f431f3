"""Plays a policy on a model's plain tables. It shares no code with the solver, so it checks the solver's value."""

import math

import numpy as np

from cards_agents.pomdp.flat import Flat
from cards_agents.pomdp.policy import Policy
from cards_env.progress import progress

TAIL = 1e-4  # an episode ends where the discount has fallen this low
CELLS_AT_ONCE = 20_000_000


def simulate(flat: Flat, policy: Policy, episodes: int, seed: int = 0) -> np.ndarray:
    """Each episode's discounted return, for a policy from `Flat.over_states`.

    A step earns the reward expected under its belief, which has the same mean as the true state's and varies less.
    """
    rng, returns = np.random.default_rng(seed), np.zeros(episodes)
    steps = math.ceil(math.log(TAIL) / math.log(max(flat.discount, TAIL)))
    widest = max(len(policy.actions[0]), *flat.observations[0].shape)
    with progress("Simulating", episodes) as report:
        for chunk in np.array_split(np.arange(episodes), min(episodes, 1 + episodes * widest // CELLS_AT_ONCE)):
            beliefs = np.tile(flat.start, (len(chunk), 1))
            for step in range(steps):
                actions = policy.act(0, beliefs.astype(np.float32))
                returns[chunk] += flat.discount**step * (beliefs * flat.rewards[actions]).sum(1)
                for action in np.unique(actions):
                    beliefs[actions == action] = _after(flat, action, beliefs[actions == action], rng)
                report(chunk[0] + len(chunk) * step / steps)
    return returns


def _after(flat: Flat, action: int, beliefs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    moved = beliefs @ flat.transitions[action]
    chances = (moved @ flat.observations[action]).cumsum(1)
    seen = (chances > rng.random((len(moved), 1)) * chances[:, -1:]).argmax(1)
    joint = moved * flat.observations[action][:, seen].T.toarray()
    return joint / joint.sum(1, keepdims=True)
