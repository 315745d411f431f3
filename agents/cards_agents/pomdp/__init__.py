"""POMDPs: a model, its belief update, the Perseus solver and its policy."""

from cards_agents.pomdp.model import Fan, Model, Node, Operator, Start
from cards_agents.pomdp.perseus import Settings, solve
from cards_agents.pomdp.policy import Policy

__all__ = ["Fan", "Model", "Node", "Operator", "Policy", "Settings", "Start", "solve"]
