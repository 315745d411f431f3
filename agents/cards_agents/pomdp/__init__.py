"""POMDPs: a model, its belief update, the Perseus solver and its policy."""

from cards_agents.pomdp.cassandra import parse_pomdp, read_pomdp
from cards_agents.pomdp.flat import Flat
from cards_agents.pomdp.model import Guide, Model, Node, Outcome, Start
from cards_agents.pomdp.perseus import Settings, Solution, improve, solve
from cards_agents.pomdp.policy import Policy
from cards_agents.pomdp.simulation import simulate

__all__ = [
    "Flat", "Guide", "Model", "Node", "Outcome", "Policy", "Settings", "Solution", "Start",
    "improve", "parse_pomdp", "read_pomdp", "simulate", "solve",
]  # fmt: skip
