"""SuperSuit: the usual PettingZoo recipe for a shared PPO policy.

It works, but it learns time limits as true ends and takes no mask or seed. `cards_env.sb3.make_vec_env` does all three.
"""

import supersuit
from stable_baselines3 import PPO

import cards_env

env = supersuit.pettingzoo_env_to_vec_env_v1(cards_env.parallel_env("Cards-v0", regions=6))
env = supersuit.concat_vec_envs_v1(env, 8, base_class="stable_baselines3")
model = PPO("MultiInputPolicy", env, n_steps=128, batch_size=512).learn(10_000)
print(f"trained for {model.num_timesteps:,} frames")
