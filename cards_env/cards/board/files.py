"""Users' boards: a text grid, a map string of the Cards corpus, or a transcript that holds one."""

import math
import re
import textwrap

import numpy as np
from scipy import ndimage

from cards_env.cards.board import Board
from cards_env.errors import InputError
from cards_env.files.notices import notify
from cards_env.files.storage import StrPath, read_text

MAX_BYTES = 5_000_000
MAX_SIDE = 250
MAX_SQUARES = 20_000
LINES, FLOORS = "#-|+█", ". "
WALLS = LINES + "bB"  # the corpus's invisible wall
ADVICE = f"A wall is one of {' '.join(WALLS)} and an open square is a dot or a space."
SHORT = "\0"  # fills out a row that is shorter than the longest
FOREIGN = re.compile(f"[^{re.escape(WALLS + FLOORS)}]")
WALL_LIKE = re.compile("[‐-―−─-▇▉-▟]")  # dashes and box drawing


def read_board(path: StrPath) -> Board:
    text, where = read_text(path, "board", MAX_BYTES).replace("\xa0", " "), f"The board {path}"
    if re.search(r"CREATE_ENVIRONMENT|PLAYER_MOVE", text, re.IGNORECASE):
        return _parse_transcript(text, where)
    lines = _without_captions(text)
    if cells := _spreadsheet_cells(lines):
        return _grid(cells, where)
    return parse_map(text, where) if any(";" in line for line in lines) else _grid(lines, where)


def _parse_transcript(text: str, where: str) -> Board:
    rows = re.split(r'CREATE_ENVIRONMENT"?[,;\t] ?"?', text, flags=re.IGNORECASE)[1:]
    maps = {row.partition("NEW_SECTION")[0] for row in rows if "NEW_SECTION" in row}
    if not maps:
        raise InputError(f"{where} is a transcript with no map: no CREATE_ENVIRONMENT row ends in NEW_SECTION.")
    if len(maps) > 1:
        raise InputError(f"{where} holds transcripts with {len(maps)} different maps. Keep one of them.")
    return parse_map(maps.pop(), where)


def parse_map(text: str, where: str) -> Board:
    """Rows end with `;`. As in the corpus's own readers, a short row ends in walls and the largest piece is played."""
    rows = _map_rows(text.split("NEW_SECTION")[0].replace('"', ""), where)
    _check_size(rows, where)
    _refuse(WALL_LIKE, rows, where)
    # The corpus lets any mark be an open square. Outside the walls, a mark is more likely text or another kind of wall.
    _refuse(FOREIGN, [_blank_between_walls(row) for row in rows], where)
    rows = [FOREIGN.sub(".", row) for row in _without_gaps(rows, where)]
    is_open, short = _open_squares(rows, where, padding=WALLS[0])
    if (padded := np.flatnonzero((ndimage.binary_dilation(is_open) & short).any(1))).size:
        notify(f"{where} has short rows, which are filled out with walls: {', '.join(map(str, padded))} (from 0).")
    return checked(Board(_largest_piece(is_open, where)), where)


def _map_rows(text: str, where: str) -> list[str]:
    lines = [line for line in _without_captions(text, row_end=";") if line.strip()]
    if any(re.search(r";\s*[^;\s]|;\s+;", line) for line in lines):  # several rows a line, so a line break ends nothing
        rows = [row for row in re.sub(r"(?<=;)\s+\n|\n", "", "\n".join(lines)).rstrip().split(";") if row]
    else:
        for number, line in enumerate(lines[:-1]):
            if ";" not in line:
                raise InputError(f"{where} has no ; after row {number} (from 0), though other rows end with one.")
        rows = _dedented([line.partition(";")[0] for line in lines if not line.startswith(";")])
    if len(rows) < 2:
        return rows
    if (gap := max(map(len, rows[1:])) - len(rows[0])) < 0:
        rows[0] = rows[0].removeprefix(" " * -gap)
    elif all(row.startswith(" " * gap) for row in rows[1:]):  # spaces after each ;
        rows[1:] = [row[gap:] for row in rows[1:]]
    *_, second, longest = sorted(rows, key=len)
    if len(longest) >= 2 * len(second):
        raise InputError(
            f"{where} may lack a ; in row {rows.index(longest)} (from 0): it is twice as long as any other."
        )
    return rows


def _blank_between_walls(row: str) -> str:
    return re.sub(f"[{re.escape(LINES)}].*[{re.escape(LINES)}]", lambda found: " " * len(found[0]), row)


def _largest_piece(is_open: np.ndarray, where: str) -> np.ndarray:
    """Where two pieces tie for the largest, all are kept, for `checked` to refuse."""
    pieces, count = ndimage.label(is_open)
    sizes = np.bincount(pieces[is_open])
    if count == 1 or (sizes == sizes.max()).sum() > 1:
        return is_open
    largest = pieces == sizes.argmax()
    row, column = np.argwhere(is_open & ~largest)[0]
    notify(
        f"{where} is in {count} pieces. The largest is played, with {sizes.max():,} of the {sizes.sum():,} open "
        f"squares. The first square left out is at row {row}, column {column} (from 0)."
    )
    return largest


def _grid(lines: list[str], where: str) -> Board:
    """A row a line. Where dots mark the open squares, spaces round the grid are layout."""
    if any("." in line for line in lines):
        lines = textwrap.dedent("\n".join(line.rstrip() for line in lines)).split("\n")
    rows = _without_gaps(_dedented([line for line in lines if line]), where)
    _check_size(rows, where)
    _refuse(FOREIGN, rows, where)
    is_open, short = _open_squares(rows, where, padding=SHORT)
    if (is_open & short).any():
        row, column = np.argwhere(is_open & short)[0]
        raise InputError(
            f"{where} is ragged: row {row} stops at column {column} (from 0) beside open squares, and the longest row "
            f"has {max(map(len, rows))} columns. Fill it out with walls or open squares."
        )
    return checked(Board(is_open), where)


def _without_captions(text: str, row_end: str = "") -> list[str]:
    """The lines from the first that draws a part of the board to the last: no title, note or code fence."""

    def is_caption(line: str) -> bool:
        if not set(line) & set(WALLS + ".;"):
            return bool(line.strip())
        letters = sum(map(str.isalpha, line)) - line.lower().count("b")
        return letters > 1 and (letters > sum(map(line.count, LINES + ".")) or row_end not in line)

    lines = text.split("\n")
    captions = [is_caption(line) for line in lines]
    drawn = [number for number, line in enumerate(lines) if line.strip() and not captions[number]]
    if not drawn:
        return lines
    start = drawn[0] if any(captions[: drawn[0]]) else 0
    return lines[start : drawn[-1] + 1] if any(captions[drawn[-1] :]) else lines[start:]


def _spreadsheet_cells(lines: list[str]) -> list[str]:
    """The rows of a grid that was saved with a square in each cell, or none if it is not one."""
    for separator in ",;\t":
        rows = [[cell.strip(' "') or " " for cell in line.split(separator)] for line in lines if line]
        if len(rows) > 1 and all(len(row) > 2 and max(map(len, row)) == 1 for row in rows):
            return ["".join(row) for row in rows]
    return []


def _dedented(rows: list[str]) -> list[str]:
    """Without their indent, if a straight wall shuts it out from top to bottom."""
    bare = [row.lstrip() for row in rows]
    indents = {len(row) - len(rest) for row, rest in zip(rows, bare, strict=True)}
    is_walled = len(rows) > 2 and len(indents) == 1 and all(rest.startswith(tuple(LINES)) for rest in bare)
    return bare if is_walled else rows


def _without_gaps(rows: list[str], where: str) -> list[str]:
    """Rows that were typed with spaces between the squares, `# . . #`, closed up."""
    step = math.gcd(*{mark.start() for row in rows for mark in re.finditer(r"\S", row)})
    closed, dotted = [row[:: step or 1] for row in rows], [row for row in rows if "." in row]
    if step > 1 and any(re.search(r"\S{3}", row) for row in closed) and (dotted or " " not in closed[0] + closed[-1]):
        return closed
    if 2 * sum(bool(re.fullmatch(r" *\S( \S)+ *", row)) for row in dotted) > len(dotted):
        raise InputError(f"{where} seems to have spaces between its squares, but not evenly. Remove them. {ADVICE}")
    return rows


def _check_size(rows: list[str], where: str) -> None:
    width = max(map(len, rows), default=0)
    if max(len(rows), width) > MAX_SIDE:
        raise InputError(f"{where} has {len(rows):,} rows and {width:,} columns; the limit is {MAX_SIDE} of each.")


def _refuse(marks: re.Pattern[str], rows: list[str], where: str) -> None:
    for number, row in enumerate(rows):
        if odd := marks.search(row):
            raise InputError(f"{where} has {odd[0]!r} at row {number}, column {odd.start()} (from 0). {ADVICE}")


def _open_squares(rows: list[str], where: str, padding: str) -> tuple[np.ndarray, np.ndarray]:
    """Two masks, (rows, columns): what is open once `padding` has filled out the short rows, and what it filled."""
    width = max(map(len, rows), default=0)
    if not any(floor in row for row in rows for floor in FLOORS):
        raise InputError(f"{where} is empty: it has no open square.")
    cells = np.array([[ord(cell) for cell in row.ljust(width, padding)] for row in rows])
    short = np.arange(width) >= np.array([[len(row)] for row in rows])
    solid = (cells != ord(" ")) & ~short
    pieces, _ = ndimage.label(~np.isin(cells, [ord(wall) for wall in WALLS]))
    # Blanks that are nowhere between two marks of their row lie outside the walls, unless the board has nothing else.
    within = (solid.cumsum(1) > 0) & (solid[:, ::-1].cumsum(1)[:, ::-1] > 0)
    inside = np.isin(pieces, pieces[within & (pieces > 0)])
    is_open = inside if inside.any() else pieces > 0
    height, width = np.argwhere(is_open | solid).max(0) + 1
    return is_open[:height, :width], short[:height, :width]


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
