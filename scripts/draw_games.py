"""Draws the pictures on the games' pages."""

from pathlib import Path

import numpy as np
from PIL import Image

import cards_env
from cards_env.agents import make_batch_agent
from cards_env.drawing import PAPER

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def after_the_first_message(name: str, team: tuple[str, str], seed: int, **options: object) -> Image.Image:
    batch = cards_env.make_batch(name, autoreset=False, **options)
    seen = batch.reset(seed)
    agents = {seat: make_batch_agent(agent, batch.game, seat) for seat, agent in zip(seen, team, strict=True)}
    for agent in agents.values():
        agent.reset(np.random.default_rng(seed))
    while True:
        movers = batch.game.turns[batch.turn]
        actions = {seat: agents[seat].act_batch(seen[seat], batch.live) for seat in movers}
        if not batch.live[0] or any(said.any() for said in batch.rules.spoken().values()):
            beliefs = {seat: agent.beliefs[0] for seat, agent in agents.items() if hasattr(agent, "beliefs")}
            return batch.rules.draw_picture(0, beliefs)
        seen = batch.step(actions)[0]


def side_by_side(images: list[Image.Image]) -> Image.Image:
    sheet = Image.new("RGB", (sum(image.width for image in images), images[0].height), PAPER)
    for place, image in enumerate(images):
        sheet.paste(image, (place * image.width, 0))
    return sheet


searchers, describers = ("truthful", "truthful"), ("truthful", "random")
pictures = {
    "cards": after_the_first_message("Cards-v0", searchers, seed=4),
    "maze": after_the_first_message("CardsMaze-v0", searchers, seed=2, english=True),
    "reference": side_by_side(
        [after_the_first_message(name, describers, seed=1) for name in ("ColorReference-v0", "GridReference-v0")]
    ),
}
for name, image in pictures.items():
    image.quantize(255, dither=Image.Dither.NONE).save(IMAGES / f"{name}.png", optimize=True)
