"""One seat of a batch, with a partner agent in the other: the core of the Gymnasium and SB3 views."""

from typing import Any

import numpy as np

from cards_env.agents import AgentName, Replay, check_replays, make_batch_agent
from cards_env.batch import make_batch
from cards_env.registry import default_seat
from cards_env.streams import stream


class Seat:
    """A step runs from this seat's turn to its next one, or to the end of the game."""

    def __init__(self, game: str, num_envs: int, seat: str | None, partner: AgentName | None, **options: Any) -> None:
        self.batch = make_batch(game, num_envs, False, **options)
        self.rules = self.batch.rules
        self.game = self.batch.game
        self.name = default_seat(self.game) if seat is None else seat
        self.other = self.game.partner_of(self.name)
        partner = self.rules.default_partner(self.other) if partner is None else partner
        self.partner = make_batch_agent(partner, self.game, self.other)
        if isinstance(self.partner, Replay):
            check_replays(self.game, [self.other], self.rules.channel)
            self.rules.recorded_actions(self.other)  # refuses a game that people did not play
        turns = self.game.turns
        mine = next(index for index, movers in enumerate(turns) if self.name in movers)
        self._before, self._onward = turns[:mine], turns[mine:]

    def reset(self, seed: int | None) -> None:
        if seed is not None or self.batch.seed is None:
            self.batch.start(seed)
            self.rng = stream(self.batch.seed or 0, self.other)
        else:
            self.batch.start()
        self._open(self.batch.live)

    def restart(self, fresh: np.ndarray) -> None:
        """Moves the games where `fresh` is true on to their next deals."""
        self.batch.redeal(fresh.nonzero()[0])
        self._open(fresh)

    def advance(self, live: np.ndarray) -> np.ndarray:
        """Plays this seat's stored actions where `live` is true, and returns the rewards earned."""
        reward = self._play(self._onward, live)
        if self._before:
            reward += self._play(self._before, live & ~(self.rules.terminated | self.rules.truncated))
        return reward

    def _open(self, fresh: np.ndarray) -> None:
        self.partner.reset_batch(fresh.copy(), self.rng)
        if self._before:
            self._play(self._before, fresh)

    def _play(self, turns: tuple[tuple[str, ...], ...], live: np.ndarray) -> np.ndarray:
        reward = np.zeros(len(live), np.float32)
        if live.any():
            for movers in turns:
                if self.other in movers:
                    if isinstance(self.partner, Replay):
                        self.partner.cue(self.rules.recorded_actions(self.other))
                    self.batch.put(self.other, self.partner.act_batch(self.batch.observe(self.other), live.copy()))
                self.rules.step(live)
                reward += self.rules.reward * live
        return reward
