"""A maze of squares, and the boards that the package makes itself."""

from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DATA = Path(__file__).parent.parent / "data"
STEPS = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])  # up, down, left, right
GRAPH_INDEX = np.int32  # the only kind of index that scipy's graph routines take before 1.17
PLACE_LETTERS = {
    "C": "C_room", "R": "reverse_C", "A": "sideways_C", "U": "U_room", "T": "T_room", "F": "sideways_F",
    "S": "SQUARE", "L": "loop", "h": "hall", "r": "room", "d": "deadend",
}  # fmt: skip


class Board:
    """Open squares, numbered in reading order. `places` gives the squares of each named place, as a mask."""

    def __init__(self, is_open: np.ndarray, places: Mapping[str, np.ndarray] | None = None) -> None:
        self.is_open = is_open  # (rows, columns)
        self.places = dict(places or {})
        self.squares = np.argwhere(is_open)  # (squares, 2): row, column
        self.number = np.full(is_open.shape, -1)  # of the square at each row and column; -1 on a wall
        self.number[is_open] = np.arange(len(self.squares))
        around = self.squares[:, None] + 1 + STEPS
        self.neighbours = np.pad(self.number, 1, constant_values=-1)[around[..., 0], around[..., 1]]  # (squares, 4)

    def __len__(self) -> int:
        return len(self.squares)

    def __str__(self) -> str:
        return "\n".join("".join(row) for row in np.where(self.is_open, ".", "#"))

    @cached_property
    def graph(self) -> "csr_array":
        from scipy.sparse import csr_array

        square, step = np.nonzero(self.neighbours >= 0)
        one, other = np.array([square, self.neighbours[square, step]], GRAPH_INDEX)
        return csr_array((np.ones(len(square)), (one, other)), (len(self), len(self)))


@cache
def default_board() -> Board:
    """Our own board: 231 squares, with the kinds of place that the paper's players named."""
    letters = np.array([list(row) for row in (DATA / "places.txt").read_text().split()])
    is_open = letters != "#"
    return Board(is_open, {place: letters[is_open] == letter for letter, place in PLACE_LETTERS.items()})


def generate_maze(rows: int, columns: int, seed: int, loops: float = 0.3) -> Board:
    """Corridors between `rows` × `columns` junctions: a random spanning tree, and a share `loops` of other links."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    rng = np.random.default_rng(seed)
    junction = np.arange(rows * columns, dtype=GRAPH_INDEX).reshape(rows, columns)
    one = np.concatenate([junction[:, :-1].ravel(), junction[:-1].ravel()])
    other = np.concatenate([junction[:, 1:].ravel(), junction[1:].ravel()])
    links = coo_array((1 + rng.random(len(one)), (one, other)), (junction.size, junction.size))
    kept = (minimum_spanning_tree(links).tocsr()[one, other] > 0) | (rng.random(len(one)) < loops)
    is_open = np.zeros((2 * rows + 1, 2 * columns + 1), bool)
    is_open[1::2, 1::2] = True
    one, other = one[kept], other[kept]
    is_open[one // columns + other // columns + 1, one % columns + other % columns + 1] = True
    return Board(is_open)
