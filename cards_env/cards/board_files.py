"""Users' boards: a text grid, a map string of the Cards corpus, or a transcript that holds one."""

import re
import textwrap

import numpy as np
from scipy import ndimage

from cards_env.cards.board import Board
from cards_env.errors import InputError
from cards_env.storage import StrPath, read_text

MAX_BYTES = 5_000_000
MAX_SIDE = 250
MAX_SQUARES = 20_000
WALLS, FLOORS = "#-|+█bB", ". "
SHORT = "\0"  # fills out a row that is shorter than the longest


def read_board(path: StrPath) -> Board:
    text, where = read_text(path, "board", MAX_BYTES), f"The board {path}"
    if created := re.search(r'CREATE_ENVIRONMENT"?[,;\t] ?"?', text, re.IGNORECASE):
        contents, ending, _ = text[created.end() :].partition("NEW_SECTION")
        if ending:
            return parse_map(contents, where)
    if re.search(r"CREATE_ENVIRONMENT|PLAYER_MOVE", text, re.IGNORECASE):
        raise InputError(f"{where} is a transcript with no map: no CREATE_ENVIRONMENT row ends in NEW_SECTION.")
    return parse_map(text, where) if ";" in text else parse_grid(text, where)


def parse_map(text: str, where: str) -> Board:
    """Rows end with `;`. A `-` is a wall, a `b` is an invisible wall, and anything else is open."""
    text = text.split("NEW_SECTION")[0]
    rows = [row for row in re.sub(r'\A\s*"|\n', "", text).rstrip().rstrip('"').split(";") if row]
    if rows[1:] and len(rows[0]) > len(rows[1]):
        rows[0] = rows[0].lstrip()
    _check_size(rows, where)
    # Read as open squares, autocorrected dashes or another layout's walls would make another board without a word.
    _refuse("[#█‐-―−]", rows, where, "In a map whose rows end with ; a wall is a plain hyphen.")
    return _board([re.sub("[^-b]", " ", row) for row in rows], where)


def parse_grid(text: str, where: str) -> Board:
    """A row a line. Where dots mark the open squares, spaces round the grid are layout."""
    if "." in text:
        text = textwrap.dedent("\n".join(line.rstrip() for line in text.split("\n")))
    rows = [line for line in text.split("\n") if line]
    _check_size(rows, where)
    advice = f"A wall is one of {' '.join(WALLS)} and an open square is a dot or a space."
    _refuse(f"[^{re.escape(WALLS + FLOORS)}]", rows, where, advice)
    return _board(rows, where)


def _check_size(rows: list[str], where: str) -> None:
    width = max(map(len, rows), default=0)
    if max(len(rows), width) > MAX_SIDE:
        raise InputError(f"{where} has {len(rows):,} rows and {width:,} columns; the limit is {MAX_SIDE} of each.")


def _refuse(pattern: str, rows: list[str], where: str, advice: str) -> None:
    for number, row in enumerate(rows):
        if odd := re.search(pattern, row):
            raise InputError(f"{where} has {odd[0]!r} at row {number}, column {odd.start()} (from 0). {advice}")


def _board(rows: list[str], where: str) -> Board:
    width = max(map(len, rows), default=0)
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
    used = np.argwhere(is_open | solid).max(0) + 1
    return checked(Board(is_open[: used[0], : used[1]]), where)


def checked(board: Board, where: str) -> Board:
    """The board, if it is in one piece and within the limit."""
    if len(board) > MAX_SQUARES:
        raise InputError(f"{where} has {len(board):,} open squares; the limit is {MAX_SQUARES:,}.")
    pieces, count = ndimage.label(board.is_open)
    if count > 1:
        by_size = 1 + np.argsort(-np.bincount(pieces[board.is_open])[1:], kind="stable")
        main, cut = (np.argwhere(pieces == label)[0] for label in by_size[:2])
        raise InputError(
            f"{where} is in {count} pieces: row {cut[0]}, column {cut[1]} cannot be reached from "
            f"row {main[0]}, column {main[1]} (from 0)."
        )
    return board
