"""Reinforcement-learning baselines, on stable-baselines3 and sb3-contrib."""
