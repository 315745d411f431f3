"""What an RL policy chooses from. It writes no text, so in a seat that may say or do, it picks the move alone."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnvWrapper

from cards_env import CannotPlay, Game, SayOrDo
from cards_env.sb3 import GameVecEnv
from cards_env.text import WIDTH

ONLY_TEXT = (spaces.MultiDiscrete(np.full(WIDTH, 256)), SayOrDo(0))


def speaks_text(game: Game, seat: str) -> bool:
    return game.action_space(seat) in ONLY_TEXT


def refuse_text(game: Game, seat: str) -> None:
    if speaks_text(game, seat):
        raise CannotPlay(
            f"RL agents speak no text, which is all that {seat} does in {game.name}. "
            "Take the other seat, or give the option symbols=K if the game has it."
        )


def policy_space(space: spaces.Space) -> spaces.Space:
    """For `SayOrDo`, its first number. The last value then sends an empty message."""
    return spaces.Discrete(space.choices + 1) if isinstance(space, SayOrDo) else space


def full_mask(space: spaces.Space, mask: np.ndarray | None) -> np.ndarray | None:
    """An observation's mask as MaskablePPO wants it: what it does not cover is allowed."""
    if mask is None or not (missing := spaces.flatdim(space) - mask.shape[1]):
        return mask
    return np.pad(mask, [(0, 0), (0, missing)], constant_values=1)


class MovesOnly(VecEnvWrapper):
    """Shows SB3 the `policy_space` of a `SayOrDo` seat. The game itself takes such numbers as actions."""

    def __init__(self, env: GameVecEnv) -> None:
        super().__init__(env, action_space=policy_space(env.action_space))

    def reset(self) -> Any:
        self.seen: Any = self.venv.reset()
        return self.seen

    def step_wait(self) -> Any:
        self.seen, *rest = self.venv.step_wait()
        return self.seen, *rest

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> list[Any]:
        if method_name != "action_masks":
            return super().env_method(method_name, *args, **kwargs)
        return list(self.seen.get("action_mask", np.ones((self.num_envs, spaces.flatdim(self.action_space)))) > 0)
