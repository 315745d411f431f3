"""POMDPs: a model, its belief update, the Perseus solver and its policy."""

from cards_agents.pomdp.model import Model, Node, Outcome, Start
from cards_agents.pomdp.perseus import Settings, improve, solve
from cards_agents.pomdp.policy import Policy

__all__ = ["Model", "Node", "Outcome", "Policy", "Settings", "Start", "improve", "solve"]
