"""An agent and a game that plug into cards-env. docs/plugins.md explains both."""
