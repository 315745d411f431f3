"""A CleanRL-style PPO on the batch view: arrays in, arrays out, and one masked policy for both seats."""

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import cards_env

GAMES, STEPS, UPDATES, GAMMA, LAMBDA = 64, 32, 40, 0.97, 0.9

torch.manual_seed(0)
batch = cards_env.make_batch("Cards-v0", num_envs=GAMES, regions=6)
seats = batch.game.seats
inputs, choices = batch.game.observation_space(seats[0])["observation"].shape[0], batch.game.action_space(seats[0]).n
network = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, choices + 1))
optimizer = torch.optim.Adam(network.parameters(), 3e-3)


def stack(observations, key):
    """One row for each seat of each game."""
    return torch.from_numpy(np.concatenate([observations[seat][key] for seat in seats])).float()


def think(seen, mask):
    output = network(seen)
    return Categorical(logits=output[:, 1:].masked_fill(mask == 0, -1e8)), output[:, 0]


observations = batch.reset(seed=0)
for update in range(UPDATES):
    rollout, outcomes, wins = [], [], []
    with torch.no_grad():
        for _ in range(STEPS):
            seen, mask = stack(observations, "observation"), stack(observations, "action_mask")
            policy, value = think(seen, mask)
            action = policy.sample()
            moves = dict(zip(seats, action.view(2, GAMES).numpy(), strict=True))
            observations, rewards, terminated, truncated, info = batch.step(moves)
            over = terminated | truncated
            reward, done = torch.tensor(np.concatenate(list(rewards.values()))), torch.tensor(np.tile(over, 2))
            # A time limit is not an end: the last observation still has a value.
            last = network(stack(info["final_obs"], "observation"))[:, 0]
            reward[done] += GAMMA * last * torch.tensor(np.tile(truncated[over], 2))
            rollout.append((seen, mask, action, policy.log_prob(action), value))
            outcomes.append((reward, ~done, value))
            wins += info["success"][over].tolist()
        next_value, advantage, backwards = network(stack(observations, "observation"))[:, 0], 0, []
        for reward, going, value in reversed(outcomes):
            advantage = reward + GAMMA * going * (next_value + LAMBDA * advantage) - value
            backwards.append(advantage)
            next_value = value
    seen, mask, action, old_log_prob, old_value = map(torch.cat, zip(*rollout, strict=True))
    advantages = torch.cat(backwards[::-1])
    returns, advantages = advantages + old_value, (advantages - advantages.mean()) / advantages.std()

    for rows in torch.cat([torch.randperm(len(seen)) for _ in range(4)]).split(512):
        policy, value = think(seen[rows], mask[rows])
        ratio = (policy.log_prob(action[rows]) - old_log_prob[rows]).exp()
        gain = torch.min(ratio * advantages[rows], ratio.clamp(0.8, 1.2) * advantages[rows])
        loss = -gain.mean() + 0.5 * (value - returns[rows]).square().mean() - 0.01 * policy.entropy().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    if update % 10 == 9:
        print(f"update {update + 1}: success {np.mean(wins):.2f}")
