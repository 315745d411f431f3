"""Masks for the two algorithms that SB3 ships without them. Both read the observation's `action_mask`, if it has one."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.recurrent.policies import RecurrentMultiInputActorCriticPolicy
from stable_baselines3 import DQN
from stable_baselines3.common.distributions import Distribution
from stable_baselines3.dqn.policies import MultiInputPolicy, QNetwork

FORBIDDEN = -1e8


def _masked(values: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
    return values if mask is None else values.masked_fill(mask == 0, FORBIDDEN)


class MaskedLstmPolicy(RecurrentMultiInputActorCriticPolicy):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Every path to a distribution passes the extractor first, and nothing later is shown the observation.
        self.features_extractor.register_forward_pre_hook(self._note_mask)

    def _note_mask(self, extractor: torch.nn.Module, inputs: tuple[dict[str, torch.Tensor]]) -> None:
        self.mask = inputs[0].get("action_mask")

    def _get_action_dist_from_latent(self, latent_pi: torch.Tensor) -> Distribution:
        return self.action_dist.proba_distribution(_masked(self.action_net(latent_pi), self.mask))


class MaskedQNetwork(QNetwork):
    def forward(self, obs: Any) -> torch.Tensor:
        return _masked(super().forward(obs), obs.get("action_mask"))


class MaskedQPolicy(MultiInputPolicy):
    def make_q_net(self) -> QNetwork:
        return MaskedQNetwork(**self._update_features_extractor(self.net_args)).to(self.device)


class MaskedDQN(DQN):
    def _sample_action(self, *args: Any, **kwargs: Any) -> tuple[np.ndarray, np.ndarray]:
        """ε-greedy among the permitted actions, with a coin for each game where SB3 tosses one for the whole batch."""
        seen: Any = self._last_obs
        noise = 1 + torch.rand(self.n_envs, int(self.policy.q_net.action_space.n)).numpy()
        explores = torch.rand(self.n_envs).numpy() < self.exploration_rate
        greedy, _ = self.policy.predict(seen)
        actions = np.where(explores, (noise * seen.get("action_mask", 1)).argmax(1), greedy)
        return actions, actions
