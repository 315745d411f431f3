"""A table of located phrases: what someone said about a square, and what it meant."""

import re
from dataclasses import dataclass

import numpy as np

from cards_env.cards.board import Board
from cards_env.cards.formula import Formula
from cards_env.errors import InputError
from cards_env.storage import StrPath
from cards_env.tables import read_table

MAX_BYTES = 50_000_000
MAX_PHRASES = 100_000
MAX_FORMULAE = 2_000
COLUMNS = ("Text", "Domain", "Semantics", "X", "Y")


@dataclass(frozen=True, eq=False)
class Phrases:
    texts: list[str]
    formulae: list[Formula]
    squares: np.ndarray  # the number of the square that each is about
    generated: bool = False  # from templates, and not said by people

    def __len__(self) -> int:
        return len(self.texts)


def read_phrases(path: StrPath, board: Board | None = None) -> tuple[Phrases, Board]:
    """A file in the layout of Potts's wccfl30-location-phrases.csv, on `board` or else on the file's own map."""
    table = read_table(path, "phrase table", COLUMNS, MAX_BYTES, optional=["Map"])
    if table.empty:
        raise InputError(f"The phrase table {path} has no phrases.")
    if len(table) > MAX_PHRASES:
        raise InputError(f"The phrase table {path} has {len(table):,} phrases; the limit is {MAX_PHRASES:,}.")
    if board is None:
        board = _own_map(dict(table["Map"]) if "Map" in table else {}, path)
    texts, formulae, squares = [], [], []
    for line, text, domain, semantics, row, column in table[list(COLUMNS)].itertuples():
        where = f"Line {line} of the phrase table {path}"
        formula = Formula.of(domain, re.split("[;,]", semantics))
        if not text or not formula.domain:
            raise InputError(f"{where} has no {'Domain' if text else 'Text'}.")
        texts.append(text)
        formulae.append(formula)
        squares.append(_square(board, row, column, where))
    if len(set(formulae)) > MAX_FORMULAE:
        raise InputError(f"The phrase table {path} has {len(set(formulae)):,} formulae; the limit is {MAX_FORMULAE:,}.")
    return Phrases(texts, formulae, np.array(squares)), board


def _own_map(maps: dict[int, str], path: StrPath) -> Board:
    from cards_env.cards.board_files import parse_map

    first_lines = {text.split("NEW_SECTION")[0]: line for line, text in reversed(maps.items()) if text}
    if not first_lines:
        raise InputError(f"The phrase table {path} has no Map, so give its board as board=PATH.")
    (line, board), *others = (
        (line, parse_map(maps[line], f"The map on line {line} of {path}")) for line in sorted(first_lines.values())
    )
    for other_line, other in others:
        if not np.array_equal(board.is_open, other.is_open):
            raise InputError(f"The phrase table {path} has different maps on lines {line} and {other_line}.")
    return board


def _square(board: Board, row_text: str, column_text: str, where: str) -> int:
    try:
        numbers = [float(text.replace(",", ".")) for text in (row_text, column_text)]
    except ValueError:
        numbers = [-1.0]
    if not all(number >= 0 and number.is_integer() for number in numbers):
        raise InputError(f"{where} has X={row_text!r} and Y={column_text!r}. They are a row and a column, from 0.")
    row, column = map(int, numbers)
    rows, columns = board.is_open.shape
    if row >= rows or column >= columns:
        raise InputError(f"{where} is at row {row}, column {column}, off a board of {rows} rows and {columns} columns.")
    if not board.is_open[row, column]:
        raise InputError(f"{where} is on a wall, at row {row}, column {column}. X is the row and Y the column, from 0.")
    return int(board.number[row, column])


def to_csv(phrases: Phrases, board: Board) -> str:
    """The table as `read_phrases` takes it, without a map."""
    import pandas as pd

    rows = [
        (text, formula.domain, ";".join(formula.literals), *board.squares[square])
        for text, formula, square in zip(phrases.texts, phrases.formulae, phrases.squares, strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).to_csv(index=False, lineterminator="\n")
