"""A SixCards game as a picture."""

from functools import cache
from itertools import chain, product

import numpy as np
from PIL import Image, ImageDraw

from cards_env.cards.search.picture import SEAT_INKS
from cards_env.cards.six.deck import END_CARD, FIRST_CARD, RANKS, subject_name
from cards_env.cards.six.game import FACE_DOWN, FACE_UP, SEATS, UNSEEN
from cards_env.cards.six.scene import Scene
from cards_env.drawing import FAINT, INK, PAPER, RIGHT, fit, font

SUIT_SIGNS, SUIT_INKS = "♣♦♥♠", ((20, 115, 60), (25, 90, 190), (200, 30, 45), (20, 22, 28))
WALLS, FOG, FLOOR = (58, 63, 76), (176, 181, 192), (234, 230, 219)
FACE, UNREAD_FACE, PROPOSED_FACE, BACK = (255, 255, 255), (205, 209, 217), (255, 224, 120), (112, 88, 160)
CELL, LONGEST_SIDE, LEAST_WIDTH = 26, 1600, 600  # pixels. A large board has smaller squares.
MARGIN, LINE, KEY = 24, 32, 22


def draw_picture(scene: Scene) -> Image.Image:
    """The board, and under it a line for each seat: its hand, its proposal and its words. Every frame has one size."""
    rows, columns = scene.map.shape
    cell = max(4, min(CELL, LONGEST_SIDE // max(rows, columns)))
    footer = MARGIN + rows * cell + 8
    image = Image.new("RGB", (max(columns * cell, LEAST_WIDTH) + MARGIN + 8, footer + 2 * LINE + KEY), PAPER)
    pen = ImageDraw.Draw(image)
    proposed = {
        card for each in scene.proposals if each is not None for card in range(FIRST_CARD[each], END_CARD[each])
    }

    ground = np.array([WALLS, FOG, FLOOR], np.uint8)[np.minimum(scene.explored, UNSEEN + 1)]
    image.paste(Image.fromarray(ground.repeat(cell, 0).repeat(cell, 1)), (MARGIN, MARGIN))
    every = -(-20 // cell)
    for row in range(0, rows, every):
        pen.text((MARGIN - 4, MARGIN + (row + 0.5) * cell), str(row), FAINT, font(10), "rm")
    for column in range(0, columns, every):
        pen.text((MARGIN + (column + 0.5) * cell, MARGIN - 4), str(column), FAINT, font(10), "ms")
    for row, column in np.argwhere(scene.map >= FACE_DOWN).tolist():
        card = int(scene.map[row, column]) - FACE_UP
        face = PROPOSED_FACE if card in proposed else FACE if scene.explored[row, column] >= FACE_UP else UNREAD_FACE
        image.paste(_card(card, face, cell), (MARGIN + column * cell + 1, MARGIN + row * cell + 1))

    for number, (seat, square, hand, ink) in enumerate(zip(SEATS, scene.players, scene.hands, SEAT_INKS, strict=True)):
        if square is not None:
            _draw_player(pen, scene, number, square, cell)
        top = footer + number * LINE
        pen.text((MARGIN, top + CELL // 2), seat, ink, font(14, bold=True), "lm")
        left = MARGIN + 76
        for slot in range(scene.hand_size):
            if hand is not None and slot < len(hand):
                image.paste(_card(hand[slot], PROPOSED_FACE if hand[slot] in proposed else FACE, CELL), (left, top + 1))
            elif hand is not None:
                pen.rectangle((left, top + 1, left + CELL - 3, top + CELL - 2), outline=FOG)
            left += CELL + 2
        proposal, said = scene.proposals[number], scene.speech[number]
        if said:
            pen.text((left + 6, top + CELL // 2), f"“{fit(said, image.width - left - 30, 14)}”", ink, font(14), "lm")
        elif proposal is not None:
            pen.text((left + 6, top + CELL // 2), f"has proposed {subject_name(proposal)}", FAINT, font(12), "lm")

    left, middle = MARGIN, image.height - KEY // 2 - 2
    has_backs = None in scene.players
    unread = (BACK, "face down") if has_backs else (UNREAD_FACE, "not yet read")
    for colour, words in [(FOG, "not yet seen"), unread, (PROPOSED_FACE, "proposed")]:
        pen.rectangle((left, middle - 5, left + 10, middle + 5), colour, FAINT)
        pen.text((left + 15, middle), words, FAINT, font(11), "lm")
        left += 30 + round(font(11).getlength(words))
    pen.text((image.width - 8, middle), scene.status, RIGHT if scene.status.endswith("won") else INK, font(14), "rm")
    return image.quantize(palette=_palette(), dither=Image.Dither.NONE).convert("RGB")


@cache
def _palette() -> Image.Image:
    """Few colours, the same in every frame, keep GIFs and reports small. Letters get one shade for their edges."""
    faces = FACE, UNREAD_FACE, PROPOSED_FACE
    pairs = [*product(SUIT_INKS, faces), *product((*SEAT_INKS, FAINT, INK, RIGHT), [PAPER]), (FACE, BACK)]
    colours = {WALLS, FOG, FLOOR, *chain(*pairs), *(tuple((np.add(*pair) // 2).tolist()) for pair in pairs)}
    image = Image.new("P", (1, 1))
    image.putpalette(list(chain(*sorted(colours))))
    return image


def _draw_player(pen: ImageDraw.ImageDraw, scene: Scene, number: int, square: tuple[int, int], cell: int) -> None:
    """A disc. Where that would hide a card or the other player, it is a frame with a small disc at one corner."""
    ink, (y, x), radius = SEAT_INKS[number], (MARGIN + (np.array(square) + 0.5) * cell).tolist(), max(cell // 2, 7)
    if scene.map[square] >= FACE_DOWN or square == scene.players[1 - number]:
        pen.rectangle((x - radius - 2, y - radius - 2, x + radius + 1, y + radius + 1), outline=ink, width=3)
        x, y, radius = x + (2 * number - 1) * (radius + 3), y - radius - 3, 8
    pen.ellipse((x - radius, y - radius, x + radius, y + radius), ink, "white", 1)
    pen.text((x, y), str(number), "white", font(radius + 3, bold=True), "mm")


@cache
def _card(card: int, face: tuple[int, int, int], cell: int) -> Image.Image:
    """A negative card is face down."""
    size = cell - 2
    image = Image.new("RGB", (size, size), BACK if card < 0 else face)
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, size - 1, size - 1), outline=FAINT)
    if card < 0:
        pen.text((size / 2, size / 2), "?", "white", font(max(1, size * 3 // 5), bold=True), "mm")
    else:
        suit, rank = divmod(card, len(RANKS))
        pen.text((1, 0), RANKS[rank], SUIT_INKS[suit], font(max(1, size // 2), bold=True), "la")
        pen.text((size, size - 2), SUIT_SIGNS[suit], SUIT_INKS[suit], font(max(1, size * 5 // 8)), "rs")
    return image
