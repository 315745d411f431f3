"""DialogBot (Vogel et al. 2013, section 5). What it says comes from its plan, and from no rule about talking.

Its belief over (c, p̄, c̄) is a product. One factor is a weight for each c, from its searches and what it has heard. The
other is the partner's state given c, which depends only on what it has said since it last heard anything, so games
share it. A partner who speaks has most likely found the card, which spares DialogBot from echoing its advice back.
"""

from collections import defaultdict
from functools import reduce
from operator import matmul
from typing import Any

import numpy as np

from cards_agents.cards.models import Partner, dialog_policy
from cards_agents.cards.searcher import Searcher
from cards_agents.pomdp import Policy
from cards_env import Game
from cards_env.storage import Arrays

SPEAKER_HAS_FOUND = 0.95
MEMO_BYTES = 2**28


class _History:
    """The partner's state, (c, (p̄, c̄)), after one sequence of own messages and silences."""

    def __init__(self, partner: np.ndarray) -> None:
        self.partner = partner
        self.next: dict[tuple[int, int], _History] = {}  # by own stationary action, and the card's region once found
        self.worth: dict[int, np.ndarray] = {}  # by node: each plan's value given each c, (regions, plans)

    def __getstate__(self) -> dict[str, Any]:
        return {"partner": self.partner, "next": {}, "worth": {}}


class DialogBot(Searcher):
    """Cards: the paper's speaker, which plans around a picture of what its partner believes."""

    most_regions = 36

    def __init__(self, game: Game, seat: str, policy: Policy | None = None) -> None:
        super().__init__(game, seat)
        self.policy = policy or dialog_policy(self.task)
        partner, regions = Partner(self.task), self.task.regions
        self.kernels = [
            [factor.astype(np.float32) for factor in partner.kernel(message)]
            for message in (None, *range(len(self.task.messages)))
        ]
        self.has_found = partner.has_found.reshape(regions, -1)
        start = partner.start.reshape(regions, -1)
        start = start / start.sum(1, keepdims=True)
        self.root = _History(start.astype(np.float32))
        self.told = _History((SPEAKER_HAS_FOUND * self.has_found + (1 - SPEAKER_HAS_FOUND) * start).astype(np.float32))
        self.memo_bytes = 0
        self.histories: list[_History] = []

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        if self.memo_bytes > MEMO_BYTES:
            self.root, self.told, self.memo_bytes = _History(self.root.partner), _History(self.told.partner), 0
        if len(fresh) != len(self.histories):
            self.histories, self.said = [self.root] * len(fresh), np.zeros(len(fresh), np.int64)
            self.just_told = np.zeros(len(fresh), bool)
        self.just_told[fresh] = False
        self.said[fresh] = -1  # on the last move: 0 for nothing, or 1 + a message; -1 before the first
        for game in fresh.nonzero()[0].tolist():
            self.histories[game] = self.root

    def listen(self, live: np.ndarray, spoke: np.ndarray, messages: np.ndarray, evidence: np.ndarray) -> None:
        self.just_told |= spoke

    def plan(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        task, histories = self.task, self.histories
        weights = self.literal_beliefs(observations)
        self.beliefs[live] = weights[live]
        here, found = task.field(observations, "region").argmax(1), task.field(observations, "found").any(1)
        cards, nodes = np.where(found, here, -1), here + task.regions * found
        groups = defaultdict(list)
        games = live.nonzero()[0]
        for game in (live & self.just_told & ~found).nonzero()[0].tolist():
            histories[game], self.said[game] = self.told, -1
        self.just_told[games] = False
        for game, said, card, node in zip(
            *(each.tolist() for each in (games, self.said[games], cards[games], nodes[games])), strict=True
        ):
            history = histories[game]
            if said >= 0:
                history = histories[game] = history.next.get((said, card)) or self._advance(history, said, card)
            groups[history, node].append(game)
        actions = np.full(len(live), task.search)
        weights = weights.astype(np.float32)
        for (history, node), members in groups.items():
            worth = history.worth.get(node)
            if worth is None:
                worth = self._evaluate(history, node)
            actions[members] = self.policy.actions[node][(weights[members] @ worth).argmax(1)]
        self.said[games] = np.maximum(actions[games] - task.search, 0)
        return actions

    def _advance(self, history: _History, said: int, card: int) -> _History:
        partner = history.partner.copy()
        if card >= 0:
            partner[card, self.has_found[card]] = 0  # or the game would have been won
            partner[card] += 1e-20 * ~self.has_found[card]  # a real partner may do what the picture rules out
        partner = reduce(matmul, self.kernels[said], partner.ravel()).reshape(partner.shape)
        after = history.next[said, card] = _History(partner / partner.sum(1, keepdims=True))
        self.memo_bytes += partner.nbytes
        return after

    def _evaluate(self, history: _History, node: int) -> np.ndarray:
        alphas, regions = self.policy.alphas[node], self.task.regions
        if node >= regions:
            worth = np.tile(alphas @ history.partner[node - regions], (regions, 1))
        else:
            worth = np.matmul(alphas.reshape(len(alphas), regions, -1).swapaxes(0, 1), history.partner[..., None])[
                ..., 0
            ]
        history.worth[node] = worth
        self.memo_bytes += worth.nbytes
        return worth
