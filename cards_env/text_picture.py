"""A text as a picture, for a game that draws none of its own."""

import textwrap

from PIL import Image, ImageDraw

from cards_env.drawing import INK, PAPER, font

SIZE, COLUMNS, LINES = (560, 240), 64, 11  # always the same, as the frames of a video must be


def text_picture(text: str) -> Image.Image:
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, COLUMNS)]
    image = Image.new("RGB", SIZE, PAPER)
    ImageDraw.Draw(image).multiline_text((12, 12), "\n".join(lines[:LINES]), INK, font(15))
    return image
