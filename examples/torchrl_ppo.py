"""TorchRL: its PettingZoo wrapper around the parallel view, and a few updates of masked PPO with a shared policy."""

import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import PettingZooWrapper, check_env_specs
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import cards_env

torch.manual_seed(0)
env = PettingZooWrapper(cards_env.parallel_env("Cards-v0", regions=6), use_mask=True, seed=0)
check_env_specs(env)
SEEN = ("player", "observation", "observation")  # TorchRL groups player_0 and player_1 as "player"


class Network(nn.Sequential):
    def __init__(self, outputs):
        super().__init__(nn.Linear(env.observation_spec[SEEN].shape[-1], 64), nn.ReLU(), nn.Linear(64, outputs))

    def forward(self, seen):
        return super().forward(seen.float())


actor = ProbabilisticActor(
    TensorDictModule(Network(env.full_action_spec[env.action_key].space.n), [SEEN], [("player", "logits")]),
    in_keys={"logits": ("player", "logits"), "mask": ("player", "action_mask")},
    out_keys=[env.action_key],
    distribution_class=MaskedCategorical,
    default_interaction_type="random",
    return_log_prob=True,
)
critic = TensorDictModule(Network(1), [SEEN], [("player", "value")])
ppo = ClipPPOLoss(actor, critic)
ppo.set_keys(
    reward=env.reward_key,
    action=env.action_key,
    value=("player", "value"),
    done=("player", "done"),
    terminated=("player", "terminated"),
)
optimizer = torch.optim.Adam(ppo.parameters(), 3e-3)

for update in range(3):
    with torch.no_grad():
        rollout = env.rollout(300, actor, break_when_any_done=False)
    for _ in range(4):
        losses = ppo(rollout)
        optimizer.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimizer.step()
    print(f"update {update + 1}: mean reward a step {rollout['next', *env.reward_key].mean():.4f}")
