"""Draws the pictures on the games' pages."""

from pathlib import Path

from PIL import Image

import cards_env
from cards_env.core.rollout import Rollout
from cards_env.drawing import PAPER

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def after_the_first_message(
    name: str, team: tuple[str, str], seed: int, step: int = 0, **options: object
) -> Image.Image:
    """The first from this step on."""
    batch = cards_env.make_batch(name, autoreset=False, **options)
    batch.start(seed)
    frames = Rollout.of_team(batch, team, seed).frames()
    frame = next(frame for frame in frames if (frame.said and frame.step >= step) or not batch.live[0])
    return batch.rules.draw_picture(0, frame.beliefs)


def side_by_side(images: list[Image.Image]) -> Image.Image:
    sheet = Image.new("RGB", (sum(image.width for image in images), images[0].height), PAPER)
    for place, image in enumerate(images):
        sheet.paste(image, (place * image.width, 0))
    return sheet


searchers, describers = ("truthful", "truthful"), ("truthful", "random")
pictures = {
    "cards": after_the_first_message("Cards-v0", searchers, seed=4),
    "maze": after_the_first_message("CardsMaze-v0", searchers, seed=2, english=True),
    "six-cards": after_the_first_message("SixCards-v0", ("collector", "collector"), seed=3, step=60, english=True),
    "dialog": after_the_first_message("GridDialog-v0", ("attentive", "attentive"), seed=8, step=3),
    "reference": side_by_side(
        [after_the_first_message(name, describers, seed=1) for name in ("ColorReference-v0", "GridReference-v0")]
    ),
}
for name, image in pictures.items():
    image.quantize(255, dither=Image.Dither.NONE).save(IMAGES / f"{name}.png", optimize=True)
