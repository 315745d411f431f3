"""PettingZoo's turn-by-turn interface. Seats that move at once are asked in order, and see nothing in between."""

from typing import Any

import pettingzoo

from cards_env.storage import Arrays
from cards_env.views.two_seats import TwoSeats


class AECView(TwoSeats, pettingzoo.AECEnv):
    agent_selection: str

    def reset(self, seed: int | None = None, options: dict | None = None) -> None:
        self._start(seed)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None
        self._publish(0.0, False, False, False)

    def observe(self, agent: str) -> Arrays:
        return self.batch.observe_one(self.game.check_seat(agent))

    def step(self, action: Any) -> None:
        self._check_running()
        seat = self.agent_selection
        if self.terminations[seat] or self.truncations[seat]:
            self._was_dead_step(action)
            return
        self.batch.put_one(seat, action)
        self._cumulative_rewards[seat] = 0.0
        movers = self.game.turns[self.batch.turn]
        if seat == movers[-1]:
            self._publish(*self._advance())
            self._accumulate_rewards()
        else:
            self._clear_rewards()
            self.agent_selection = movers[-1]

    def _publish(self, reward: float, terminated: bool, truncated: bool, success: bool) -> None:
        self.rewards = dict.fromkeys(self.agents, reward)
        self.terminations = dict.fromkeys(self.agents, terminated)
        self.truncations = dict.fromkeys(self.agents, truncated)
        self.infos = {seat: {"success": success} for seat in self.agents}
        self.agent_selection = self.game.turns[self.batch.turn][0]


def env(game: str, render_mode: str | None = None, **options: Any) -> AECView:
    """A game in which the seats act one after another."""
    return AECView(game, render_mode, **options)
