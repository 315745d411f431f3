"""From settings to SB3's models and policies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnv

from cards_agents.rl.features import extractor_for
from cards_agents.rl.masking import MaskedDQN, MaskedLstmPolicy, MaskedPolicy, MaskedQPolicy
from cards_agents.rl.settings import Settings
from cards_env import Game
from cards_env.errors import InputError, one_of

LEAST_EXPLORATION = 0.01


def _ppo_arguments(settings: Settings, env: VecEnv) -> dict[str, Any]:
    rollout = settings.rollout * env.num_envs
    # Advantages are normalised within a minibatch, which a remainder of one step would turn into NaN.
    if rollout % settings.minibatch == 1:
        raise InputError(f"A rollout of {rollout} steps leaves a minibatch of 1. Change games, rollout or minibatch.")
    return {
        "n_steps": settings.rollout,
        "batch_size": min(settings.minibatch, rollout),
        "n_epochs": settings.epochs,
        "gae_lambda": settings.gae_lambda,
        "clip_range": settings.clip,
    }


def _dqn_arguments(settings: Settings, env: VecEnv) -> dict[str, Any]:
    if not isinstance(env.action_space, spaces.Discrete):
        raise InputError(
            "DQN picks one of a list of actions, but an action here is several numbers. Use ppo, or give a speaker of "
            "symbols message_length=1."
        )
    return {
        "train_freq": settings.rollout,
        "batch_size": settings.minibatch,
        "gradient_steps": max(1, settings.epochs * settings.rollout * env.num_envs // settings.minibatch),
        "buffer_size": settings.buffer,
        "target_update_interval": max(settings.target_every, env.num_envs),
        "learning_starts": 0,
    }


@dataclass(frozen=True)
class Algorithm:
    model: Any
    policy: Any
    arguments: Callable[[Settings, VecEnv], dict[str, Any]]
    policy_arguments: Callable[[Settings], dict[str, Any]] = lambda settings: {}

    def network(self, settings: Settings, game: Game, seat: str) -> dict[str, Any]:
        """SB3's `policy_kwargs`."""
        layers = {"net_arch": list(settings.hidden), "activation_fn": torch.nn.ReLU}
        return extractor_for(game, seat) | layers | self.policy_arguments(settings)

    def learner(self, settings: Settings, env: Any, seed: int, device: str) -> Any:
        optimizer = {
            "optimizer_class": torch.optim.AdamW,
            "optimizer_kwargs": {"weight_decay": settings.weight_decay, "eps": 1e-5, "fused": True},
        }
        model = self.model(
            self.policy,
            env,
            gamma=settings.discount,
            policy_kwargs=self.network(settings, env.game, env.seats[0]) | optimizer,
            stats_window_size=None,  # the learning curve empties the window at each of its points
            seed=seed,
            device=device,
            **self.arguments(settings, env),
        )
        model.set_logger(Logger(None, []))
        return model


ALGORITHMS = {
    "ppo": Algorithm(MaskablePPO, MaskedPolicy, _ppo_arguments),
    "recurrent-ppo": Algorithm(
        RecurrentPPO,
        MaskedLstmPolicy,
        _ppo_arguments,
        lambda settings: {"lstm_hidden_size": settings.memory, "enable_critic_lstm": False},
    ),
    "dqn": Algorithm(MaskedDQN, MaskedQPolicy, _dqn_arguments),
}


def find_algorithm(name: str) -> Algorithm:
    one_of("algorithm", name, ALGORITHMS)
    return ALGORITHMS[name]


def anneal(model: Any, settings: Settings, done: float) -> None:
    """Sets the rates for the point `done` (0 to 1) of the whole run. SB3's own schedules span one call of `learn`."""
    model.lr_schedule = ConstantSchedule(settings.learning_rate * (1 - done))
    model.ent_coef = settings.entropy * (1 - done)
    model.exploration_rate = max(settings.exploration * (1 - 2 * done), LEAST_EXPLORATION)
    model.exploration_schedule = ConstantSchedule(model.exploration_rate)
