"""DialogBot (Vogel et al. 2013, section 5). What it says comes from its plan, and from no rule about talking.

Its belief over (c, p̄, c̄) is a product. One factor is a weight for each c, from its searches and what it has heard. The
other is the partner's state given c, which depends only on what it has said since it last heard anything, so games
share it. A partner who speaks has most likely found the card, which spares DialogBot from echoing its advice back.
"""

from collections import defaultdict
from functools import lru_cache
from typing import Any

import numpy as np

from cards_agents.cards.models import Partner, dialog_policy
from cards_agents.cards.searcher import Searcher
from cards_agents.pomdp import Policy
from cards_agents.pomdp.arithmetic import matmul, sparse_matvec
from cards_env import Game
from cards_env.cards import CardsGame
from cards_env.files.storage import Arrays

SPEAKER_HAS_FOUND = 0.95
MEMO_BYTES = 2**26


class _History:
    """The partner's state, (c, (p̄, c̄)), after one sequence of own messages and silences. One row, once c is known."""

    def __init__(self, partner: np.ndarray) -> None:
        self.partner = partner
        self.next: dict[tuple[int, int], _History] = {}  # by own stationary action, and the card's region once found
        self.worth: dict[int, np.ndarray] = {}  # by region: each plan's value given each c, (regions, plans)
        self.best: dict[int, int] = {}  # by the card's region, once found: the action to take

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"next": {}, "worth": {}}


class _Memo:
    """The histories met so far. Each is worked out alone and stored only when complete, and then never changes.

    So play does not depend on which are remembered, or on what other threads are playing.
    """

    def __init__(self, game: CardsGame, policy: Policy) -> None:
        partner, regions = Partner(game), game.regions
        self.policy, self.regions, self.bytes = policy, regions, 0
        self.kernels = [
            [factor.astype(np.float32).T.tocsr() for factor in partner.kernel(message)]
            for message in (None, *range(len(game.messages)))
        ]
        self.has_found = partner.has_found.reshape(regions, -1)
        start = partner.start.reshape(regions, -1)
        start = start / start.sum(1, keepdims=True)
        self.root = _History(start.astype(np.float32))
        self.told = _History((SPEAKER_HAS_FOUND * self.has_found + (1 - SPEAKER_HAS_FOUND) * start).astype(np.float32))

    def trim(self) -> None:
        if self.bytes > MEMO_BYTES:
            self.root, self.told, self.bytes = _History(self.root.partner), _History(self.told.partner), 0

    def advance(self, history: _History, said: int, card: int) -> _History:
        partner = np.broadcast_to(history.partner, self.has_found.shape).copy()
        if card >= 0:
            partner[card, self.has_found[card]] = 0  # or the game would have been won
            partner[card] += 1e-20 * ~self.has_found[card]  # a real partner may do what the model rules out
        for factor in self.kernels[said]:
            partner = sparse_matvec(factor, partner.ravel())
        partner = partner.reshape(self.regions, -1)[card if card >= 0 else slice(None)]
        after = history.next[said, card] = _History(partner / partner.sum(-1, keepdims=True))
        self.bytes += partner.nbytes
        return after

    def best(self, history: _History, card: int) -> int:
        if card not in history.best:
            partner = np.broadcast_to(history.partner, self.has_found.shape)[card]
            history.best[card] = int(self.policy.act(self.regions + card, partner[None])[0])
        return history.best[card]

    def worth(self, history: _History, here: int) -> np.ndarray:
        if here not in history.worth:
            alphas = self.policy.alphas[here].T.reshape(*self.has_found.shape, -1)  # (c, (p̄, c̄), plans)
            history.worth[here] = np.array(list(map(matmul, history.partner, alphas)))
            self.bytes += history.worth[here].nbytes
        return history.worth[here]


@lru_cache(maxsize=2)
def _memos(fingerprint: str) -> list[_Memo]:
    """Holds the one that all of a game's DialogBots share."""
    return []


class DialogBot(Searcher):
    """Cards: the paper's speaker, which plans around a model of what its partner believes."""

    most_regions = 36

    def __init__(self, game: Game, seat: str, policy: Policy | None = None) -> None:
        super().__init__(game, seat)
        if not (memos := [] if policy else _memos(self.task.fingerprint)):
            memos.append(_Memo(self.task, policy or dialog_policy(self.task)))
        self.memo, self.policy = memos[0], memos[0].policy
        self.histories: list[_History] = []

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        self.memo.trim()
        if len(fresh) != len(self.histories):
            self.histories, self.said = [self.memo.root] * len(fresh), np.zeros(len(fresh), np.int64)
            self.just_told = np.zeros(len(fresh), bool)
        self.just_told[fresh] = False
        self.said[fresh] = -1  # on the last move: 0 for nothing, or 1 + a message; -1 before the first
        for game in fresh.nonzero()[0].tolist():
            self.histories[game] = self.memo.root

    def listen(self, live: np.ndarray, spoke: np.ndarray, messages: np.ndarray, evidence: np.ndarray) -> None:
        self.just_told |= spoke

    def plan(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        task, memo, histories, games = self.task, self.memo, self.histories, live.nonzero()[0]
        seen = {"observation": observations["observation"][games]}
        self.beliefs[games] = self.beliefs_given(seen, self.evidence[games], games)
        here, found = task.field(seen, "region").argmax(1), task.field(seen, "found").any(1)
        for game in games[self.just_told[games] & ~found].tolist():
            histories[game], self.said[game] = memo.told, -1
        self.just_told[games] = False
        actions, seekers = np.full(len(live), task.search), defaultdict(list)
        columns = games, self.said[games], np.where(found, here, -1), here
        for game, said, card, region in zip(*(column.tolist() for column in columns), strict=True):
            history = histories[game]
            if said >= 0:
                history = histories[game] = history.next.get((said, card)) or memo.advance(history, said, card)
            if card >= 0:
                actions[game] = memo.best(history, card)
            else:
                seekers[history, region].append(game)
        weights = self.beliefs.astype(np.float32)
        for (history, region), members in seekers.items():
            rows = np.array(members)
            best = matmul(weights.take(rows, 0), memo.worth(history, region)).argmax(1)
            actions[rows] = self.policy.actions[region][best]
        self.said[games] = np.maximum(actions[games] - task.search, 0)
        return actions
