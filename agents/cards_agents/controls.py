"""Four partners that differ only in how they talk, against which the Gricean measures can be read.

In Cards each searches as ListenerBot does. In the reference games each is a speaker with a few colour words.
"""

import numpy as np
from scipy.special import softmax

from cards_agents.cards.listenerbot import ListenerBot
from cards_env import Agent, BatchAgent, CannotPlay, Game, encode
from cards_env.cards import CardsGame
from cards_env.reference import ReferenceGame
from cards_env.reference.colors import hsl_to_lab
from cards_env.reference.game import OBJECTS, SPEAKER
from cards_env.reference.text_view import CELL_NAMES
from cards_env.storage import Arrays

BABBLE = 1 / 3  # the share of its moves on which the babbler speaks
COLOUR_WORDS = {  # model-written, with a typical hue and saturation for each
    "red": (0, 80), "orange": (28, 85), "brown": (25, 40), "yellow": (58, 85), "olive": (65, 42),
    "green": (120, 55), "bright green": (115, 95), "dull green": (125, 22), "teal": (175, 50), "bright teal": (178, 95),
    "blue": (220, 65), "bright blue": (232, 98), "dull blue": (215, 25), "purple": (278, 65), "dull purple": (285, 22),
    "pink": (320, 65), "bright pink": (308, 98), "dull red": (355, 30), "gray": (0, 2),
}  # fmt: skip
VAGUENESS = 8.0  # the CIELAB distance over which a word's fit falls by a factor of e
CARE = 4  # the weight on telling the objects apart, against a word's fit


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
    if isinstance(game, CardsGame):
        return Finder(game, seat, manner)
    if isinstance(game, ReferenceGame) and seat == SPEAKER and not game.symbols:
        return Namer(game, seat, manner)
    raise CannotPlay(f"{manner} plays the Cards games, and {SPEAKER} on a reference game's text channel.")


class Finder(ListenerBot):
    def __init__(self, game: Game, seat: str, manner: str) -> None:
        super().__init__(game, seat)
        self.manner = manner
        lift = self.game.lift
        self.message_for = lift.argmin(0) if manner == "liar" else lift.argmax(0)  # by the card's region

    def plan(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        actions, task = super().plan(observations, live), self.task
        if self.manner == "mute":
            return actions
        if self.manner == "babbler":
            speaks, message = self.rng.random(len(live)) < BABBLE, self.rng.integers(len(task.messages), size=len(live))
        else:
            found = task.field(observations, "found")
            speaks = (found.sum(1) > 0) & (task.field(observations, "said").sum(1) == 0)
            message = self.message_for[found.argmax(1)]
        return np.where(speaks, task.first_message + message, actions)


class Namer(BatchAgent):
    """It owes nothing to the listeners' training, so their verdict on it is an independent one."""

    game: ReferenceGame

    def __init__(self, game: Game, seat: str, manner: str) -> None:
        super().__init__(game, seat)
        self.manner = manner
        self.typical = hsl_to_lab([(*hue_and_saturation, 50) for hue_and_saturation in COLOUR_WORDS.values()])
        cells = [""] if self.game.cells == 1 else CELL_NAMES
        self.phrases = encode([f"{word} {cell}".strip() for cell in cells for word in COLOUR_WORDS])

    def act_batch(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        count = len(live)
        if self.manner == "mute":
            return encode([""] * count)
        if self.manner == "babbler":
            return self.phrases[self.rng.integers(len(self.phrases), size=count)]
        lab = hsl_to_lab(self.game.contexts(observations)).reshape(count, OBJECTS, -1, 1, 3)
        fit = softmax(-np.linalg.norm(lab - self.typical, axis=-1) / VAGUENESS, axis=-1).reshape(count, OBJECTS, -1)
        rounds, targets = np.arange(count), self.game.targets(observations)
        share = fit[rounds, targets] / fit.sum(1)  # the target's, for each phrase
        if self.manner == "liar":
            return self.phrases[(fit.max(1) * (1 - share) ** CARE).argmax(1)]
        return self.phrases[(fit[rounds, targets] * share**CARE).argmax(1)]
