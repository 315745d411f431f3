"""Inks and lettering that the games' pictures share."""

import base64
import io
from functools import cache
from pathlib import Path

import matplotlib
from PIL import Image, ImageFont

PAPER, INK, FAINT = (250, 249, 246), (38, 42, 51), (120, 125, 135)
RIGHT, WRONG = (27, 138, 76), (200, 40, 50)


@cache
def font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts" / "ttf" / name, size)


def fit(text: str, width: int, size: int) -> str:
    """`text` on one line of at most `width` pixels."""
    text = " ".join(text.split())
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
