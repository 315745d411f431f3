"""A round as a picture."""

import numpy as np
from PIL import Image, ImageDraw

from cards_env.drawing import FAINT, INK, PAPER, RIGHT, WRONG, fit, font
from cards_env.reference.scene import Scene

SIDE, GAP, TOP = 120, 30, 24


def draw_objects(objects: np.ndarray, below: int = TOP) -> Image.Image:
    """The objects in a row, unmarked, from uint8 (objects, rows, columns, 3)."""
    image = Image.new("RGB", (len(objects) * (SIDE + GAP) + GAP, TOP + SIDE + below), PAPER)
    for position, rgb in enumerate(objects):
        tile = Image.fromarray(rgb).resize((SIDE, SIDE), Image.Resampling.NEAREST)
        image.paste(tile, (GAP + position * (SIDE + GAP), TOP))
    return image


def draw_picture(scene: Scene) -> Image.Image:
    image = draw_objects(scene.rgb, below=80)
    pen = ImageDraw.Draw(image)
    for position in range(len(scene.rgb)):
        left, top = GAP + position * (SIDE + GAP), TOP
        if position in (scene.target, scene.picked):
            ink = RIGHT if position == scene.target else FAINT if scene.target is None else WRONG
            pen.rectangle((left - 8, top - 8, left + SIDE + 7, top + SIDE + 7), outline=ink, width=4)
            pen.text((left + SIDE / 2, top + SIDE + 22), scene.caption(position), ink, font(13), "mm")
    if scene.heard is not None:
        words, ink = (f"“{fit(scene.heard, image.width - 50, 16)}”", INK) if scene.heard else ("(nothing heard)", FAINT)
        pen.text((image.width / 2, SIDE + 78), words, ink, font(16), "mm")
    return image
