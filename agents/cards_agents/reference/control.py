"""`truthful`, `liar`, `babbler` and `mute` in the reference games: a speaker with a few colour words."""

import numpy as np
from scipy.special import softmax

from cards_env import BatchAgent, CannotPlay, Game, encode
from cards_env.files.storage import Arrays
from cards_env.reference import DialogGame, ReferenceGame
from cards_env.reference.colors import hsl_to_lab
from cards_env.reference.game import SPEAKER
from cards_env.reference.text_view import CELL_NAMES

COLOUR_WORDS = {  # model-written, with a typical hue and saturation for each
    "red": (0, 80), "orange": (28, 85), "brown": (25, 40), "yellow": (58, 85), "olive": (65, 42),
    "green": (120, 55), "bright green": (115, 95), "dull green": (125, 22), "teal": (175, 50), "bright teal": (178, 95),
    "blue": (220, 65), "bright blue": (232, 98), "dull blue": (215, 25), "purple": (278, 65), "dull purple": (285, 22),
    "pink": (320, 65), "bright pink": (308, 98), "dull red": (355, 30), "gray": (0, 2),
}  # fmt: skip
VAGUENESS = 8.0  # the CIELAB distance over which a word's fit falls by a factor of e
CARE = 4  # the weight on telling the objects apart, against a word's fit


class ReferenceControl(BatchAgent):
    """It owes nothing to the listeners' training, so their verdict on it is an independent one.

    In a dialog it reads no question. It answers each with the best of its phrases that it has not yet said.
    """

    game: ReferenceGame

    def __init__(self, game: Game, seat: str, manner: str) -> None:
        if not isinstance(game, ReferenceGame) or seat != SPEAKER or game.symbols:
            raise CannotPlay(f"ReferenceControl plays {SPEAKER} on a reference game's text channel.")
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
        lab = hsl_to_lab(self.game.contexts(observations)).reshape(count, -1, self.game.cells, 1, 3)
        fit = softmax(-np.linalg.norm(lab - self.typical, axis=-1) / VAGUENESS, axis=-1).reshape(
            count, -1, len(self.phrases)
        )
        if self.game.speaker_sees == "target":  # it imagines another object, which every word fits as well
            fit = np.concatenate([fit, np.full_like(fit, 1 / len(COLOUR_WORDS))], axis=1)
        rounds, targets = np.arange(count), self.game.targets(observations)
        share = fit[rounds, targets] / fit.sum(1)  # the target's, for each phrase
        merit = fit.max(1) * (1 - share) ** CARE if self.manner == "liar" else fit[rounds, targets] * share**CARE
        tells_apart = (fit != fit[:, :1]).any(1)  # a cell in which all the objects agree neither informs nor misleads
        used = self.game.questions_asked(observations) if isinstance(self.game, DialogGame) else 0
        return self.phrases[(-merit * tells_apart).argsort(1, kind="stable")[rounds, used]]
