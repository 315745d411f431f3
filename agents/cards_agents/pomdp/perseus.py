"""Perseus (Spaan and Vlassis 2005): randomised point-based value iteration, in batches, one node at a time.

A round backs up randomly chosen beliefs until none is worse off than before. Every few rounds new beliefs are gathered
under the current policy, more each time. Every vector is the value of a real plan, so the value is a lower bound at
any moment, and the start's value never falls.
"""

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cards_agents.pomdp.beliefs import walk
from cards_agents.pomdp.model import Model
from cards_agents.pomdp.policy import Policy
from cards_env.progress import progress


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    walkers: int = 16  # in the first gathering
    growth: float = 1.2  # of their number, from one gathering to the next
    most_walkers: int = 2000
    rounds_a_gathering: int = 5
    gatherings_kept: int = 3
    horizon: float = 2.5  # of a walk, in units of 1 / (1 − γ)
    belief_bytes: int = 2**31
    first_batch: int = 16


BLUR = 1e-6  # of a uniform belief mixed in for a backup, so that an outcome now impossible still gets a sensible plan
LONGEST_WALK = 500
LARGEST_BATCH = 512


def solve(
    model: Model,
    settings: Settings | None = None,
    *,
    seconds: float = math.inf,
    rounds: int | None = None,
    title: str = "Solving",
) -> Policy:
    """The policy after `rounds`, which the seed fixes, or after `seconds`, whichever comes first."""
    began = time.perf_counter()
    solver = Perseus(model, settings or Settings(), began + seconds)
    with progress(title, 1) as report:
        for done, policy in enumerate(itertools.islice(solver.rounds(), rounds), 1):
            share = max((time.perf_counter() - began) / seconds, done / (rounds or math.inf))
            report(share, f"round {done}, value {policy.start_value(model):.4f}")
    return solver.policy


class Perseus:
    def __init__(self, model: Model, settings: Settings, deadline: float = math.inf) -> None:
        self.model = model
        self.settings = settings
        self.deadline = deadline
        self.rng = np.random.default_rng(settings.seed)
        # The first plan takes, at every node, the action whose worst reward is best. Ending an episode earns 0.
        worst = [node.rewards.min(1) for node in model.nodes]
        floor = min(0, *(rewards.max() for rewards in worst)) / (1 - model.discount)
        self.policy = Policy(
            [np.full((1, node.hidden), floor, np.float32) for node in model.nodes],
            [node.actions[[rewards.argmax()]] for node, rewards in zip(model.nodes, worst, strict=True)],
        )
        self.beliefs = [np.zeros((0, node.hidden), np.float32) for node in model.nodes]
        self.gathered_in = [np.zeros(0, int) for _ in model.nodes]
        self.values = [np.zeros(0, np.float32) for _ in model.nodes]  # at each belief
        self.best = [np.zeros(0, int) for _ in model.nodes]  # the vector that gives that value

    def rounds(self) -> Iterator[Policy]:
        """Yields the policy after each round, until the deadline. It changes in place."""
        for gathering in itertools.count():
            self._gather(gathering)
            for _ in range(self.settings.rounds_a_gathering):
                for node in self.rng.permutation(len(self.model.nodes)):
                    self._improve(node)
                yield self.policy
                if self._late():
                    return

    def _late(self) -> bool:
        return time.perf_counter() > self.deadline

    def _gather(self, gathering: int) -> None:
        settings, model = self.settings, self.model
        steps = min(LONGEST_WALK, math.ceil(settings.horizon / (1 - model.discount)))
        room = settings.belief_bytes // (4 * max(node.hidden for node in model.nodes) * steps * settings.gatherings_kept)
        wanted = settings.walkers * settings.growth ** min(gathering, 100)
        walkers = max(len(model.starts), int(min(wanted, settings.most_walkers, room)))
        found: list[list[np.ndarray]] = [[] for _ in model.nodes]
        for start in model.starts:
            found[start.node].append(start.belief[None].astype(np.float32))
        for node, beliefs in walk(model, self.policy, walkers, steps, self.rng):
            found[node].append(beliefs)
            if self._late():
                return
        for node, parts in enumerate(found):
            recent = self.gathered_in[node] > gathering - settings.gatherings_kept
            beliefs = np.concatenate([*parts, self.beliefs[node][recent]])
            ages = np.append(np.full(len(beliefs) - recent.sum(), gathering), self.gathered_in[node][recent])
            sketch = (beliefs @ self.rng.standard_normal((beliefs.shape[1], 2), np.float32)).round(4)
            distinct = np.unique(sketch[:, 0] + 1j * sketch[:, 1], return_index=True)[1]
            self.beliefs[node], self.gathered_in[node] = beliefs[distinct], ages[distinct]
            scores = self.beliefs[node] @ self.policy.alphas[node].T
            self.values[node], self.best[node] = scores.max(1), scores.argmax(1)
            found[node] = []

    def _improve(self, node: int) -> None:
        """Replaces one node's vectors by a set that is at least as good at each of its beliefs."""
        beliefs, old_values, old_best = self.beliefs[node], self.values[node], self.best[node]
        if not len(beliefs):
            return
        old_alphas, old_actions = self.policy.alphas[node], self.policy.actions[node]
        alphas, actions = [], []
        values, best = np.full(len(beliefs), -np.inf, np.float32), np.zeros(len(beliefs), int)
        waiting, size = self.rng.permutation(len(beliefs)), max(self.settings.first_batch, len(old_alphas) // 2)
        while len(waiting):
            if self._late():
                return
            chosen, waiting = np.split(waiting, [min(size, LARGEST_BATCH)])
            new_alphas, new_actions = self._backup(node, beliefs[chosen])
            worse = np.einsum("ij,ij->i", new_alphas, beliefs[chosen]) < old_values[chosen]
            new_alphas[worse], new_actions[worse] = old_alphas[old_best[chosen[worse]]], old_actions[old_best[chosen[worse]]]
            scores = beliefs @ new_alphas.T
            winner = scores.argmax(1)
            top = scores[np.arange(len(scores)), winner]
            better = top > values
            values[better], best[better] = top[better], winner[better] + sum(map(len, alphas))
            alphas.append(new_alphas)
            actions.append(new_actions)
            waiting = waiting[values[waiting] < old_values[waiting]]
        used, self.best[node] = np.unique(best, return_inverse=True)
        self.values[node] = values
        self.policy.alphas[node], self.policy.actions[node] = np.concatenate(alphas)[used], np.concatenate(actions)[used]

    def _backup(self, index: int, beliefs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of (n, hidden) beliefs, α = r_a + γ Σ_o M_ao α_o, with the best action a and the best α_o after o."""
        node, discount = self.model.nodes[index], np.float32(self.model.discount)
        columns = np.add(beliefs.T, np.float32(BLUR / node.hidden), order="C")
        worth = node.rewards @ columns  # (actions, n)
        follow_ups = []
        for fan in node.fans:
            scores = fan.successors(columns).transpose(0, 2, 1) @ self.policy.alphas[fan.target].T  # (outcomes, n, plans)
            follow_ups.append(scores.argmax(2))
            np.add.at(worth, fan.choices, discount * np.take_along_axis(scores, follow_ups[-1][..., None], 2)[..., 0])
        choices = worth.argmax(0)
        alphas = node.rewards[choices]
        for fan, follow_up in zip(node.fans, follow_ups, strict=True):
            taken = fan.choices[:, None] == choices
            if len(who := taken.any(0).nonzero()[0]):
                after = self.policy.alphas[fan.target][follow_up[:, who]] * (discount * taken[:, who, None])
                alphas[who] += fan.operator.pull(after.transpose(0, 2, 1).reshape(-1, len(who))).T
        return alphas, node.actions[choices]
