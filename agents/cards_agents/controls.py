"""Four partners that differ only in how they talk, against which the Gricean measures can be read.

In Cards each searches as ListenerBot does. In the reference games each is a speaker with a few colour words.
"""

from functools import partial

from cards_agents.by_game import first_that_plays
from cards_agents.cards.control import CardsControl
from cards_agents.reference.control import ReferenceControl
from cards_env import Agent, Game

CONTROLS = (CardsControl, ReferenceControl)  # each refuses the games that are not its own


def truthful(game: Game, seat: str) -> Agent:
    """Cards, and the reference speaker: says the most telling true thing that it can, once."""
    return _control(game, seat, "truthful")


def liar(game: Game, seat: str) -> Agent:
    """Cards, and the reference speaker: says the most misleading thing that it can, once."""
    return _control(game, seat, "liar")


def babbler(game: Game, seat: str) -> Agent:
    """Cards, and the reference speaker: says things at random, whatever it knows."""
    return _control(game, seat, "babbler")


def mute(game: Game, seat: str) -> Agent:
    """Cards, and the reference speaker: says nothing."""
    return _control(game, seat, "mute")


def _control(game: Game, seat: str, manner: str) -> Agent:
    return first_that_plays(manner, [partial(control, manner=manner) for control in CONTROLS], game, seat)
