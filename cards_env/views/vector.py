"""Gymnasium's vector interface: one seat of many games, stepped natively."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cards_env.agents import AgentName
from cards_env.errors import InputError, one_of
from cards_env.storage import Arrays
from cards_env.views.screen import METADATA, Screen
from cards_env.views.seat import Seat


class VectorSeatEnv(VectorEnv):
    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        seat: str | None = None,
        partner: AgentName | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.closed = True  # until there is a screen: Gymnasium 1.2 closes even an env that failed to build
        one_of("autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode), [m.value for m in AutoresetMode])
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**METADATA, "autoreset_mode": self.autoreset_mode}
        self.seat = Seat(game, num_envs, seat, partner, **options)
        self.game = self.seat.game
        self.screen, self.closed = Screen(self.seat.rules, render_mode), False
        self.render_mode = render_mode
        self.num_envs = num_envs
        self.single_observation_space = self.game.observation_space(self.seat.name)
        self.single_action_space = self.game.action_space(self.seat.name)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._finished = np.zeros(num_envs, bool)  # over, and not yet dealt again

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Arrays, dict[str, Any]]:
        if isinstance(seed, list | tuple):
            raise InputError("This vector env takes one seed, from which every game gets a deal of its own.")
        super().reset(seed=seed)
        if options and "reset_mask" in options:
            self.seat.batch.check_started()
            fresh = np.asarray(options["reset_mask"], bool)
            self.seat.restart(fresh)
            self._finished &= ~fresh
        else:
            self.seat.reset(seed)
            self._finished.fill(False)
        return self._observe(), self._info()

    def step(self, actions: Any) -> tuple[Arrays, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        seat, rules, waiting = self.seat, self.seat.rules, self._finished
        seat.batch.check_started()
        if self.autoreset_mode is AutoresetMode.DISABLED and waiting.any():
            raise InputError(f"Game {waiting.argmax()} is over. Call reset(options={{'reset_mask': ...}}) first.")
        seat.batch.put(seat.name, actions)
        reward = seat.advance(~waiting)
        if waiting.any():
            seat.restart(waiting)
        terminated, truncated, info = rules.terminated.copy(), rules.truncated.copy(), self._info()
        finished = terminated | truncated
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._finished = finished
        elif finished.any():
            info = self._restart_at_once(finished, info)
        return self._observe(), reward, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        return self.seat.batch.action_masks(self.seat.name)

    def render(self) -> Any:
        if self.render_mode == "human":
            return self.screen.render()
        return tuple(self.screen.render(index) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self.screen.close()

    def _restart_at_once(self, finished: np.ndarray, info: dict[str, Any]) -> dict[str, Any]:
        final_obs = np.full(self.num_envs, None, object)
        for index in finished.nonzero()[0].tolist():
            final_obs[index] = self.seat.batch.observe_one(self.seat.name, index)
        final_info = {"success": info["success"], "_success": finished.copy()}
        self.seat.restart(finished)
        masks = {"_final_obs": finished.copy(), "_final_info": finished.copy()}
        return self._info() | {"final_obs": final_obs, "final_info": final_info} | masks

    def _info(self) -> dict[str, Any]:
        return {"success": self.seat.rules.success.copy(), "_success": np.ones(self.num_envs, bool)}

    def _observe(self) -> Arrays:
        if self.render_mode == "human":
            self.render()
        return self.seat.batch.observe(self.seat.name)
