"""Masks: a quicker one for MaskablePPO, and one each for the two algorithms that SB3 ships without."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentMultiInputActorCriticPolicy
from stable_baselines3 import DQN
from stable_baselines3.dqn.policies import MultiInputPolicy, QNetwork

FORBIDDEN = -1e8


def _masked(values: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
    """What the mask does not cover is allowed, such as all but the first number of an action."""
    if mask is None:
        return values
    if uncovered := values.shape[-1] - mask.shape[-1]:
        mask = torch.nn.functional.pad(mask, (0, uncovered), value=1)
    return values.masked_fill(mask == 0, FORBIDDEN)


class Choices:
    """What MaskablePPO asks of a distribution, for `slots` choices of equal size.

    It normalises once, where sb3-contrib's own normalises and validates three times.
    """

    def __init__(self, logits: torch.Tensor, slots: int) -> None:
        self.logits = logits.view(len(logits), slots, -1)

    def apply_masking(self, masks: Any) -> None:
        self.logits = _masked(self.logits, torch.as_tensor(masks, device=self.logits.device).view_as(self.logits))

    @cached_property
    def logs(self) -> torch.Tensor:
        return self.logits.log_softmax(2)

    def get_actions(self, deterministic: bool = False) -> torch.Tensor:
        if deterministic:
            return self.logits.argmax(2)
        below = self.logits.softmax(2).cumsum(2)
        share = 1 - torch.rand((*below.shape[:2], 1), device=below.device)  # above 0, so never on a masked action
        point = share * below[:, :, -1:]
        return torch.searchsorted(below, point).squeeze(2)

    def log_prob(self, actions: torch.Tensor) -> torch.Tensor:
        return self.logs.gather(2, actions.long().view(len(actions), -1, 1)).sum((1, 2))

    def entropy(self) -> torch.Tensor:
        return -(self.logits.softmax(2) * self.logs).sum((1, 2))


@dataclass(frozen=True)
class ChoicesHead:
    """Takes the place of a policy's `action_dist`, which turns logits into a distribution."""

    slots: int

    def proba_distribution(self, action_logits: torch.Tensor) -> Choices:
        return Choices(action_logits, self.slots)


class MaskedPolicy(MaskableMultiInputActorCriticPolicy):
    action_dist: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        sizes = self.action_space.nvec if isinstance(self.action_space, spaces.MultiDiscrete) else [0]
        if len(set(sizes)) == 1:
            self.action_dist = ChoicesHead(len(sizes))


class MaskedLstmPolicy(RecurrentMultiInputActorCriticPolicy):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Every path to a distribution passes the extractor first, and nothing later is shown the observation.
        self.features_extractor.register_forward_pre_hook(self._note_mask)
        self.action_net.register_forward_hook(lambda layer, inputs, logits: _masked(logits, self.mask))

    def _note_mask(self, extractor: torch.nn.Module, inputs: tuple[dict[str, torch.Tensor]]) -> None:
        self.mask = inputs[0].get("action_mask")

    @staticmethod
    def _process_sequence(features: torch.Tensor, states: Any, starts: torch.Tensor, lstm: torch.nn.LSTM) -> Any:
        """SB3 cuts a rollout at each episode's start, so clearing the states once lets the LSTM run in one call.

        This overrides a private method, for speed alone. A test fails if sb3-contrib changes it.
        """
        kept = 1 - starts.view(1, states[0].shape[1], -1)[:, :, :1]
        outputs, states = lstm(
            features.view(kept.shape[1], -1, lstm.input_size).swapaxes(0, 1), (states[0] * kept, states[1] * kept)
        )
        return outputs.swapaxes(0, 1).flatten(0, 1), states


class MaskedQPolicy(MultiInputPolicy):
    def make_q_net(self) -> QNetwork:
        network = super().make_q_net()
        network.register_forward_hook(lambda network, inputs, values: _masked(values, inputs[0].get("action_mask")))
        return network


class MaskedDQN(DQN):
    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> Any:
        """ε-greedy among the permitted actions, with a coin for each game where SB3 tosses one for the whole batch."""
        greedy, state = self.policy.predict(observation, state, episode_start)
        if deterministic:
            return greedy, state
        noise = 1 + torch.rand(len(greedy), int(self.policy.q_net.action_space.n)).numpy()
        explores = torch.rand(len(greedy)).numpy() < self.exploration_rate
        return np.where(explores, (noise * observation.get("action_mask", 1)).argmax(1), greedy), state
