"""A language model as a player, through an OpenAI-compatible chat endpoint."""
