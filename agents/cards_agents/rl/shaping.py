"""Reward shaping, for training only. Episode statistics keep the game's own reward."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnvWrapper

from cards_env.errors import InputError, one_of
from cards_env.sb3 import GameVecEnv


class Shaped(VecEnvWrapper):
    """Pays `strength` × the bonus for each unit by which a named field of the observation rises, less for a fall.

    While the field `goal` is not all zero, it alone is paid for: one who has found the card gains nothing by searching.
    """

    def __init__(self, env: GameVecEnv | VecEnvWrapper, bonuses: Mapping[str, float], goal: str = "") -> None:
        super().__init__(env)
        fields = getattr(env.game, "fields", None)
        if fields is None:
            raise InputError(f"The observations of {env.game.name} have no named fields, so it takes no shaping.")
        self.strength = 1.0
        self.weights = np.zeros(spaces.flatdim(env.game.observation_space(env.seats[0])["observation"]), np.float32)
        for name, bonus in bonuses.items():
            one_of("field to shape", name, fields)
            self.weights[fields[name]] = bonus
        if goal:
            one_of("shaping_goal", goal, fields)
        self.goal = fields.get(goal, slice(0))

    def reset(self) -> Any:
        observations: Any = self.venv.reset()
        self.seen = observations["observation"].astype(np.float32)
        return observations

    def step_wait(self) -> Any:
        observations: Any
        observations, rewards, dones, infos = self.venv.step_wait()
        before, self.seen = self.seen, observations["observation"].astype(np.float32)
        rise, reached = self.seen - before, before[:, self.goal].any(1)
        bonus = np.where(reached, rise[:, self.goal] @ self.weights[self.goal], rise @ self.weights)
        return observations, rewards + self.strength * bonus * ~dones, dones, infos
