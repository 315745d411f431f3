"""The mazes of SixCards. Each is drawn from its number with integers alone, so it is the same on every machine."""

import numpy as np

from cards_env.cards.board import Board
from cards_env.core.kernels import draw, fork, inlined, kernel
from cards_env.errors import one_of, whole_number

ROWS, COLUMNS, OPEN_SQUARES = 17, 25, 230
ROOMS = 4
MAZES = {"train": range(50_000), "test": range(50_000, 52_000)}
KEY = 2012
# Corridors join the junctions, which are the squares in an odd row and an odd column. A link lies between two.
LINKS = np.array(
    [row * COLUMNS + column for row in range(1, ROWS - 1) for column in range(1 + row % 2, COLUMNS - 1, 2)]
)


@inlined
def _piece(parent: np.ndarray, square: int) -> int:
    while parent[square] != square:
        parent[square] = parent[parent[square]]
        square = parent[square]
    return square


@inlined
def _join(parent: np.ndarray, link: int) -> bool:
    """Makes one piece of the junctions on either side of a link. False if they were one already."""
    side = 1 if link // COLUMNS % 2 else COLUMNS
    one, other = _piece(parent, link - side), _piece(parent, link + side)
    parent[one] = other
    return one != other


@kernel
def draw_maze(number: int, is_open: np.ndarray, scratch: np.ndarray) -> None:
    """Writes (ROWS × COLUMNS,) booleans: rooms, then corridors that join all junctions, then loops.

    `scratch` is (2, ROWS × COLUMNS) integers.
    """
    key, parent, links = fork(KEY, number), scratch[0], scratch[1]
    for square in range(ROWS * COLUMNS):
        parent[square], is_open[square] = square, square // COLUMNS % 2 & square % COLUMNS % 2
    for room in range(ROOMS):
        height, width = 3 + 2 * draw(key, 4 * room, 2), 3 + 2 * draw(key, 4 * room + 1, 2)
        top = 1 + 2 * draw(key, 4 * room + 2, (ROWS - height) // 2)
        left = 1 + 2 * draw(key, 4 * room + 3, (COLUMNS - width) // 2)
        for row in range(top, top + height):
            for square in range(row * COLUMNS + left, row * COLUMNS + left + width):
                is_open[square] = True
    for index in range(len(LINKS)):  # a shuffle
        swap = draw(key, 4 * ROOMS + index, index + 1)
        links[index] = links[swap]
        links[swap] = LINKS[index]
        if is_open[LINKS[index]]:
            _join(parent, LINKS[index])
    for link in links[: len(LINKS)]:
        is_open[link] |= _join(parent, link)
    count = 0
    for square in range(ROWS * COLUMNS):
        count += int(is_open[square])
    for link in links[: len(LINKS)][::-1]:
        if count < OPEN_SQUARES and not is_open[link]:
            is_open[link], count = True, count + 1


def maze(mazes: str, index: int) -> Board:
    """One of the "train" or "test" mazes."""
    one_of("mazes", mazes, MAZES)
    is_open = np.zeros(ROWS * COLUMNS, bool)
    number = MAZES[mazes][whole_number("index", index, 0, len(MAZES[mazes]) - 1)]
    draw_maze(number, is_open, np.zeros((2, ROWS * COLUMNS), np.int16))
    return Board(is_open.reshape(ROWS, COLUMNS))
