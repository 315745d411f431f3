"""Inks and lettering that the games' pictures share."""

import base64
import io
import itertools
import textwrap
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

PAPER, INK, FAINT = (250, 249, 246), (38, 42, 51), (120, 125, 135)
RIGHT, WRONG = (27, 138, 76), (200, 40, 50)


@cache
def font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts" / "ttf" / name, size)


@cache
def _drawable() -> frozenset[int]:
    return frozenset(FT2Font(str(font(10).path)).get_charmap())


def fit(text: str, width: int, size: int) -> str:
    """`text` on one line of at most `width` pixels. What the font cannot draw, such as Chinese, becomes "[…]"."""
    known = _drawable()
    runs = itertools.groupby(" ".join(text.split()), key=lambda character: ord(character) in known)
    text = "".join("".join(run) if drawable else "[…]" for drawable, run in runs)
    if font(size).getlength(text) <= width:
        return text
    while text and font(size).getlength(text + "…") > width:
        text = text[: len(text) * 19 // 20]
    return text + "…"


def data_url(image: Image.Image) -> str:
    """A picture as a URL that holds it."""
    file = io.BytesIO()
    image.save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def text_picture(text: str) -> Image.Image:
    """For a game that draws no picture of its own. Its size never changes, as the frames of a video must not."""
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, 64)]
    image = Image.new("RGB", (560, 240), PAPER)
    ImageDraw.Draw(image).multiline_text((12, 12), "\n".join(lines[:11]), INK, font(15))
    return image
