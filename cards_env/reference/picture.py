"""A round as text and as a picture, in the listener's order."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from cards_env.drawing import FAINT, INK, PAPER, RIGHT, WRONG, fit, font
from cards_env.reference.game import LISTENER, OBJECTS
from cards_env.reference.rules import ReferenceRules
from cards_env.reference.text_view import ReferenceTextView

SIDE, GAP, TOP = 120, 30, 24


@dataclass(frozen=True)
class Scene:
    rgb: np.ndarray  # uint8 (objects, rows, columns, 3)
    target: int
    heard: str
    picked: int | None

    @classmethod
    def of(cls, rules: ReferenceRules, index: int) -> "Scene":
        view = ReferenceTextView(rules.game, LISTENER)
        seen = {key: array[index] for key, array in rules.observations[LISTENER].items()}
        picked = int(rules.actions[LISTENER][index]) if rules.terminated[index] else None
        return cls(view.rgb(seen), int(rules.secret[index]), view.message(seen), picked)

    def caption(self, position: int) -> str:
        return ", ".join(["target"] * (position == self.target) + ["picked"] * (position == self.picked))


def draw_text(scene: Scene) -> str:
    block = " " * (15 // scene.rgb.shape[1])
    rows = [
        "   ".join("".join(f"\x1b[48;2;{r};{g};{b}m{block}" for r, g, b in cells) + "\x1b[0m" for cells in row)
        for row in scene.rgb.swapaxes(0, 1)
    ]
    captions = " ".join(f"{position} {scene.caption(position):<15}" for position in range(OBJECTS))
    return "\n".join([*rows, captions.rstrip(), f"heard: {scene.heard!r}"])


def draw_objects(objects: np.ndarray, below: int = TOP) -> Image.Image:
    """The objects in a row, unmarked, from uint8 (objects, rows, columns, 3)."""
    image = Image.new("RGB", (OBJECTS * (SIDE + GAP) + GAP, TOP + SIDE + below), PAPER)
    for position, rgb in enumerate(objects):
        tile = Image.fromarray(rgb).resize((SIDE, SIDE), Image.Resampling.NEAREST)
        image.paste(tile, (GAP + position * (SIDE + GAP), TOP))
    return image


def draw_picture(scene: Scene) -> Image.Image:
    image = draw_objects(scene.rgb, below=80)
    pen = ImageDraw.Draw(image)
    for position in range(OBJECTS):
        left, top = GAP + position * (SIDE + GAP), TOP
        if position in (scene.target, scene.picked):
            ink = RIGHT if position == scene.target else WRONG
            pen.rectangle((left - 8, top - 8, left + SIDE + 7, top + SIDE + 7), outline=ink, width=4)
            pen.text((left + SIDE / 2, top + SIDE + 22), scene.caption(position), ink, font(13), "mm")
    words, ink = (f"“{fit(scene.heard, image.width - 50, 16)}”", INK) if scene.heard else ("(nothing heard)", FAINT)
    pen.text((image.width / 2, SIDE + 78), words, ink, font(16), "mm")
    return image
