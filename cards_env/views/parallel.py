"""PettingZoo's parallel interface."""

from typing import Any

import pettingzoo

from cards_env.storage import Arrays
from cards_env.views.two_seats import TwoSeats


class ParallelView(TwoSeats, pettingzoo.ParallelEnv):
    def reset(self, seed: int | None = None, options: dict | None = None) -> tuple[dict[str, Arrays], dict[str, dict]]:
        self._start(seed)
        (a, b), (observe_a, observe_b) = self.game.seats, self.batch.observers
        return {a: observe_a(), b: observe_b()}, {a: {"success": False}, b: {"success": False}}

    def step(self, actions: dict[str, Any]) -> tuple[dict, dict, dict, dict, dict]:
        self._check_running()
        batch = self.batch
        for seat in batch.movers(actions):
            batch.put_one(seat, actions[seat])
        reward, terminated, truncated, success = self._advance()
        if terminated or truncated:
            self.agents = []
        (a, b), (observe_a, observe_b) = self.game.seats, batch.observers
        return (
            {a: observe_a(), b: observe_b()},
            {a: reward, b: reward},
            {a: terminated, b: terminated},
            {a: truncated, b: truncated},
            {a: {"success": success}, b: {"success": success}},
        )


def parallel_env(game: str, render_mode: str | None = None, **options: Any) -> ParallelView:
    """A game in which both seats hand in their actions together."""
    return ParallelView(game, render_mode, **options)
