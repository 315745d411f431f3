"""A round as a picture."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from cards_env.drawing import FAINT, INK, PAPER, RIGHT, WRONG, fit, font
from cards_env.reference.scene import Scene

SIDE, GAP, TOP = 120, 30, 24
LINE, NAMES = 26, 70  # in a dialog: the height of a turn, and the width of who spoke
LEAST_WIDTH = 480  # of a scene, which leaves room for words


def draw_objects(objects: np.ndarray, below: int = TOP) -> Image.Image:
    """The objects in a row, unmarked, from uint8 (objects, rows, columns, 3)."""
    image = Image.new("RGB", (len(objects) * (SIDE + GAP) + GAP, TOP + SIDE + below), PAPER)
    for position, rgb in enumerate(objects):
        tile = Image.fromarray(rgb).resize((SIDE, SIDE), Image.Resampling.NEAREST)
        image.paste(tile, (GAP + position * (SIDE + GAP), TOP))
    return image


def draw_picture(scene: Scene) -> Image.Image:
    """Its size is the same throughout a round, as the frames of a video must be."""
    objects = draw_objects(scene.rgb, below=max(80, 54 + LINE * scene.most_turns))
    image = Image.new("RGB", (max(objects.width, LEAST_WIDTH), objects.height), PAPER)
    image.paste(objects, (margin := (image.width - objects.width) // 2, 0))
    pen = ImageDraw.Draw(image)
    for position in range(len(scene.rgb)):
        left, top = margin + GAP + position * (SIDE + GAP), TOP
        if position in (scene.target, scene.picked):
            ink = RIGHT if position == scene.target else FAINT if scene.target is None else WRONG
            pen.rectangle((left - 8, top - 8, left + SIDE + 7, top + SIDE + 7), outline=ink, width=4)
            pen.text((left + SIDE / 2, top + SIDE + 22), scene.caption(position), ink, font(13), "mm")
    if scene.heard is not None:
        pen.text((image.width / 2, SIDE + 78), *_quoted(scene.heard, image.width - 50), font(16), "mm")
    for turn, (who, text) in enumerate(scene.lines()):
        middle = SIDE + 78 + LINE * turn
        pen.text((GAP, middle), who, FAINT, font(13), "lm")
        pen.text((GAP + NAMES, middle), *_quoted(text, image.width - 2 * GAP - NAMES), font(16), "lm")
    return image


def _quoted(text: str, width: int) -> tuple[str, Any]:
    """The words to draw, and their ink."""
    return (f"“{fit(text, width, 16)}”", INK) if text else ("(nothing heard)", FAINT)
