"""The engine: what a game is, and the batch, channel and rollout that play any game."""
