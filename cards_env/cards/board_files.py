"""Users' boards: a text grid, a map string of the Cards corpus, or a transcript that holds one."""

import re
import textwrap

import numpy as np
from scipy import ndimage

from cards_env.cards.board import Board
from cards_env.errors import InputError
from cards_env.storage import StrPath, read_text

MAX_BYTES = 20_000_000
MAX_SIDE = 250
MAX_SQUARES = 20_000
WALLS, FLOORS = "#-|+█bB", ". "
SHORT = "\0"  # fills out a row that is shorter than the longest


def read_board(path: StrPath) -> Board:
    text, where = read_text(path, "board", MAX_BYTES), f"The board {path}"
    if created := re.search(r'CREATE_ENVIRONMENT"?[,;\t] ?"?(.*?)NEW_SECTION', text, re.IGNORECASE | re.DOTALL):
        return parse_map(created[1], where)
    if re.search(r"CREATE_ENVIRONMENT|PLAYER_MOVE", text, re.IGNORECASE):
        raise InputError(f"{where} is a transcript with no map: no CREATE_ENVIRONMENT row ends in NEW_SECTION.")
    return parse_map(text, where) if ";" in text else parse_grid(text, where)


def parse_map(text: str, where: str) -> Board:
    """Rows end with `;`. A `-` is a wall, a `b` is an invisible wall, and anything else is open."""
    rows = text.split("NEW_SECTION")[0].strip().strip('"').replace("\n", "").split(";")
    return _board([re.sub("[^-b]", " ", row) for row in rows if row], where)


def parse_grid(text: str, where: str) -> Board:
    """A row a line. Where dots mark the open squares, spaces round the grid are layout."""
    if "." in text:
        text = textwrap.dedent("\n".join(line.rstrip() for line in text.split("\n")))
    rows = [line for line in text.split("\n") if line]
    for number, row in enumerate(rows):
        if odd := re.search(f"[^{re.escape(WALLS + FLOORS)}]", row):
            raise InputError(
                f"{where} has {odd[0]!r} at row {number}, column {odd.start()} (from 0). "
                f"A wall is one of {' '.join(WALLS)} and an open square is a dot or a space."
            )
    return _board(rows, where)


def _board(rows: list[str], where: str) -> Board:
    width = max(map(len, rows), default=0)
    if max(len(rows), width) > MAX_SIDE:
        raise InputError(f"{where} has {len(rows)} rows and {width} columns; the limit is {MAX_SIDE} of each.")
    if not any(floor in row for row in rows for floor in FLOORS):
        raise InputError(f"{where} is empty: it has no open square.")
    cells = np.array([[ord(cell) for cell in row.ljust(width, SHORT)] for row in rows])
    short, solid = cells == ord(SHORT), ~np.isin(cells, [ord(" "), ord(SHORT)])
    pieces, _ = ndimage.label(~np.isin(cells, [ord(wall) for wall in WALLS]))
    # Blanks that are nowhere between two marks of their row lie outside the walls, unless the board has nothing else.
    within = (solid.cumsum(1) > 0) & (solid[:, ::-1].cumsum(1)[:, ::-1] > 0)
    inside = np.isin(pieces, pieces[within & (pieces > 0)])
    is_open = inside if inside.any() else pieces > 0
    if (is_open & short).any():
        row, column = np.argwhere(is_open & short)[0]
        raise InputError(
            f"{where} is ragged: row {row} stops at column {column} (from 0) beside open squares, and the longest row "
            f"has {width} columns. Fill it out with walls or open squares."
        )
    labels, sizes = np.unique(pieces[is_open], return_counts=True)
    if len(labels) > 1:
        main, cut = (np.argwhere(pieces == labels[rank])[0] for rank in np.argsort(-sizes, kind="stable")[:2])
        raise InputError(
            f"{where} is in {len(labels)} pieces: row {cut[0]}, column {cut[1]} cannot be reached from "
            f"row {main[0]}, column {main[1]} (from 0)."
        )
    if sizes[0] > MAX_SQUARES:
        raise InputError(f"{where} has {sizes[0]:,} open squares; the limit is {MAX_SQUARES:,}.")
    used = np.argwhere(is_open | solid).max(0) + 1
    return Board(is_open[: used[0], : used[1]])
