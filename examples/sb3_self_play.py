"""Stable-baselines3: one masked PPO policy learns both seats of Cards, then plays with the channel open and muted."""

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy

from cards_env.sb3 import make_vec_env

env = make_vec_env("Cards-v0", num_envs=64, partner="self", regions=6)
model = MaskablePPO("MultiInputPolicy", env, n_steps=32, batch_size=512, n_epochs=4, learning_rate=3e-3, seed=0)
model.learn(100_000)

for channel in ("open", "muted"):
    games = make_vec_env("Cards-v0", num_envs=250, partner="self", seed=1, regions=6, channel=channel)
    reward, _ = evaluate_policy(model, games, n_eval_episodes=500, deterministic=False)
    print(f"{channel}: mean reward {reward:.2f}")
