"""Gymnasium's interface: one seat of one game, beside a named partner."""

from typing import Any

import gymnasium
import numpy as np

from cards_env.agents import AgentName
from cards_env.views.observer import observer_of
from cards_env.views.resetting import GeneratorSeeds, check_reset_options, not_running
from cards_env.views.screen import METADATA, Screen
from cards_env.views.seat import Seat


class SingleSeatEnv(gymnasium.Env):
    metadata = METADATA

    def __init__(
        self,
        game: str,
        seat: str | None = None,
        partner: AgentName | None = None,
        render_mode: str | None = None,
        view: str | None = None,
        flat: bool = False,
        **options: Any,
    ) -> None:
        self.seat = Seat(game, 1, seat, partner, **options)
        self.game = self.seat.game
        self.screen = Screen(self.seat.rules, render_mode, view or self.seat.name)
        self.observer = observer_of(self.seat.batch, self.seat.name, flat)
        self.render_mode = render_mode
        self.observation_space = self.observer.space
        self.action_space = self.game.action_space(self.seat.name)
        self._seeds = GeneratorSeeds()
        self._running = False

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict[str, Any]]:
        if options:
            check_reset_options(self.game.name, options)
        super().reset(seed=seed)
        self.seat.reset(self._seeds.seed_for(self, seed))
        self._running = True
        return self._observe(), {"success": False, **self.observer.info()}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise not_running()
        seat, rules = self.seat, self.seat.rules
        seat.batch.put_one(seat.name, action)
        reward = seat.advance(seat.batch.live).item()
        terminated, truncated = rules.terminated.item(), rules.truncated.item()
        self._running = not (terminated or truncated)
        return self._observe(), reward, terminated, truncated, {"success": rules.success.item(), **self.observer.info()}

    def action_masks(self) -> np.ndarray:
        return self.seat.batch.action_masks(self.seat.name)[0]

    def render(self) -> Any:
        return self.screen.render()

    def close(self) -> None:
        self.screen.close()

    def _observe(self) -> Any:
        if self.render_mode == "human":
            self.render()
        return self.observer.first()
