"""PettingZoo's parallel interface."""

from typing import Any

import pettingzoo

from cards_env.views.two_seats import TwoSeats


class ParallelView(TwoSeats, pettingzoo.ParallelEnv):
    def reset(self, seed: int | None = None, options: dict | None = None) -> tuple[dict[str, Any], dict[str, dict]]:
        self._start(seed, options)
        (a, b), observers = self.game.seats, self.observers
        return {a: observers[a].first(), b: observers[b].first()}, self._infos(False)

    def step(self, actions: dict[str, Any]) -> tuple[dict, dict, dict, dict, dict]:
        self._check_running()
        batch = self.batch
        for seat in (movers := batch.check_movers(actions)):
            batch.put_one(seat, actions[seat])
        reward, terminated, truncated, success = self._advance(movers)
        if terminated or truncated:
            self.agents = []
        (a, b), observers = self.game.seats, self.observers
        return (
            {a: observers[a].first(), b: observers[b].first()},
            {a: reward, b: reward},
            {a: terminated, b: terminated},
            {a: truncated, b: truncated},
            self._infos(success),
        )


def parallel_env(game: str, render_mode: str | None = None, **options: Any) -> ParallelView:
    """A game in which both seats hand in their actions together. `options` are the game's, `view` and `flat`."""
    return ParallelView(game, render_mode, **options)
