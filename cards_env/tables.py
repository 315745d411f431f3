"""Tables as people save them: any of the usual separators, any letter case, empty rows, a title above the header."""

import csv
import io
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cards_env.errors import InputError
from cards_env.storage import StrPath, read_text

if TYPE_CHECKING:
    import pandas as pd

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # lines


def read_table(
    path: StrPath, what: str, columns: Sequence[str], max_bytes: int, optional: Sequence[str] = ()
) -> "pd.DataFrame":
    """The wanted `columns` of a CSV file, and those of `optional` that it has, as stripped strings.

    The columns are named as the caller spells them, and the index is the line of the file on which each row starts.
    """
    import pandas as pd

    lines = io.StringIO(read_text(path, what, max_bytes)).readlines()
    start, separator, header = _find_header(lines, columns)
    if missing := [name for name in columns if _key(name) not in header]:
        raise InputError(f"The {what} {path} has no column {', '.join(missing)}. It needs: {', '.join(columns)}.")
    wanted = [name for name in (*columns, *optional) if _key(name) in header]
    if repeated := [name for name in wanted if header.count(_key(name)) > 1]:
        raise InputError(f"The {what} {path} has more than one column {', '.join(repeated)}.")
    places = [header.index(_key(name)) for name in wanted]

    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = {}, start + 2
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise csv.Error(f"{len(cells)} cells under {len(header)} headings; quote text that holds {separator!r}")
            row = [cells[place].strip() if place < len(cells) else "" for place in places]
            if any(row) and _key(row[0] + row[-1]) != _key(wanted[0] + wanted[-1]):  # joined files repeat the header
                rows[line] = row
            line = start + 2 + reader.line_num
    except csv.Error as error:
        raise InputError(f"Cannot read line {line} of the {what} {path}: {error}.") from None
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=wanted, dtype=str)


def _find_header(lines: list[str], columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """The early line and the separator that give most of the wanted columns, and that line's headings."""
    wanted = {_key(name) for name in columns}
    candidates = [
        (start, separator, [_key(cell) for cell in line.split(separator)])
        for (start, line), separator in itertools.product(enumerate(lines[:HEADER_WITHIN] or [""]), SEPARATORS)
    ]
    return max(candidates, key=lambda candidate: len(wanted.intersection(candidate[2])))


def _key(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold()))
