"""Stable-baselines3: stock PPO learns to follow a speaker's English, through the text feature extractor."""

from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy

from cards_agents.rl.features import ListenerExtractor
from cards_env.sb3 import make_vec_env

HUES = ["red", "yellow", "green", "cyan", "blue", "purple"]


class NamesTheHue:
    def __init__(self, game, seat):
        self.game = game

    def reset(self, rng):
        pass

    def act(self, observation):
        hue = self.game.contexts(observation)[self.game.targets(observation), 0]
        return f"the {HUES[round(hue / 60) % 6]} one"


env = make_vec_env("ColorReference-v0", num_envs=512, seat="listener_0", partner=NamesTheHue, condition="far")
network = {"features_extractor_class": ListenerExtractor, "net_arch": []}
model = PPO("MultiInputPolicy", env, 5e-3, n_steps=1, batch_size=256, n_epochs=2, policy_kwargs=network, seed=0)
model.learn(20_000)
print(f"success {evaluate_policy(model, env, n_eval_episodes=2048)[0]:.2f}")
