"""An SB3 model that was trained under `VecNormalize` needs its statistics, which SB3 saves in a file apart."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from cards_env import InputError

SUFFIX = ".vecnormalize.pkl"


def normaliser_for(model: Path, saved: dict[str, Any]) -> VecNormalize | None:
    """The statistics beside the zip `model`, whose attributes are `saved`. None if it learned from raw observations."""
    is_raw = _saw_raw_observations(saved)
    if is_raw:
        return None
    path = model.with_suffix(SUFFIX)
    if not path.is_file():
        doubt = "" if is_raw is False else " If it was not, save VecNormalize(env, norm_obs=False) there."
        raise InputError(
            f"The SB3 model {model} {'may have been' if doubt else 'was'} trained under VecNormalize, and would then "
            f"misread raw observations. Save the statistics with model.get_vec_normalize_env().save({str(path)!r})."
            + doubt
        )
    env: gymnasium.Env = gymnasium.Env()
    env.observation_space, env.action_space = saved["observation_space"], saved["action_space"]
    try:
        normaliser = VecNormalize.load(str(path), DummyVecEnv([lambda: env]))
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"Cannot load the VecNormalize statistics {path}: {error!r}.") from error
    if is_raw is False and not normaliser.norm_obs:
        raise InputError(f"{path} has norm_obs=False, but the SB3 model {model} saw normalised observations.")
    return normaliser


def _saw_raw_observations(saved: dict[str, Any]) -> bool | None:
    """None where the zip cannot tell. Only two private attributes of a model show that it was wrapped.

    `_last_original_obs` is set under `VecNormalize`, even one that scales rewards alone, and always by an off-policy
    algorithm. `_last_obs` is what the policy saw, and normalised values leave the type or the bounds of their space.
    """
    if saved["_last_original_obs"] is None:
        return True
    boxes, seen = saved["observation_space"], saved["_last_obs"]
    if isinstance(boxes, spaces.Box):  # flat observations
        boxes, seen = {"flat": boxes}, None if seen is None else {"flat": seen}
    if seen is not None and not all(_holds(box, seen[key]) for key, box in boxes.items()):
        return False
    is_conclusive = seen is not None and all(box.dtype.kind != "f" or box.is_bounded() for box in boxes.values())
    return True if is_conclusive else None


def _holds(box: spaces.Box, batch: np.ndarray) -> bool:
    return all(row in box for row in batch)
