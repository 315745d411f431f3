"""What PettingZoo's two interfaces have in common."""

from typing import Any

import numpy as np
from gymnasium import spaces

from cards_env.core.batch import make_batch
from cards_env.core.game import MAX_CYCLES
from cards_env.errors import whole_number
from cards_env.views.observer import observer_of
from cards_env.views.resetting import check_reset_options
from cards_env.views.screen import METADATA, SPECTATOR, Screen


class TwoSeats:
    def __init__(
        self, game: str, render_mode: str | None = None, view: str = SPECTATOR, flat: bool = False, **options: Any
    ) -> None:
        self.batch = make_batch(game, 1, False, **options)
        self.game = self.batch.game
        self.screen = Screen(self.batch.rules, render_mode, view)
        self.flat = flat
        self.observers = {seat: observer_of(self.batch, seat, flat) for seat in self.game.seats}
        self._pair: Any = *self.game.seats, *(observer.first for observer in self.observers.values())
        self.render_mode = render_mode
        together = all(map(self.batch.turns.always_moves, self.game.seats))
        self.metadata = {**METADATA, "name": self.game.name, "is_parallelizable": together}
        self.possible_agents = list(self.game.seats)
        self.agents: list[str] = []
        self.observation_spaces: dict[str, Any] = {seat: each.space for seat, each in self.observers.items()}
        self.action_spaces: dict[str, Any] = self.game.action_spaces
        self.state_space = self.game.state_space

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[self.game.check_seat(agent)]

    def action_space(self, agent: str) -> spaces.Space:
        return self.game.action_space(agent)

    @property
    def max_cycles(self) -> int:
        return self.batch.rules.max_cycles

    @max_cycles.setter
    def max_cycles(self, value: int) -> None:
        self.batch.rules.max_cycles = whole_number("max_cycles", value, 1, MAX_CYCLES)

    def state(self) -> np.ndarray:
        return self.batch.state()[0]

    def render(self) -> Any:
        return self.screen.render()

    def close(self) -> None:
        self.screen.close()

    def _start(self, seed: int | None, options: dict | None) -> None:
        if options:
            check_reset_options(self.game.name, options)
        self.batch.start(seed)
        self.agents = list(self.game.seats)
        if self.render_mode == "human":
            self.render()

    def _infos(self, success: bool) -> dict[str, dict[str, Any]]:
        return {seat: {"success": success, **each.info()} for seat, each in self.observers.items()}
