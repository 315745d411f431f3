"""Which cells of a 3×3 grid some words point at. Cells are numbered from 0 in reading order."""

from collections.abc import Sequence

Place = tuple[tuple[int, float], ...]  # cells, and the chance that each is meant
Steps = tuple[tuple[int, int], ...]  # in rows and columns

ROWS = {
    "top": 0,
    "upper": 0,
    "up": 0,
    "uppermost": 0,
    "topmost": 0,
    "bottom": 2,
    "lower": 2,
    "bot": 2,
    "btm": 2,
    "lowest": 2,
}
COLUMNS = {"left": 0, "leftmost": 0, "lft": 0, "lf": 0, "right": 2, "rightmost": 2, "rt": 2}
MIDDLES = {"middle", "center", "mid"}
ORDINALS = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "last": 2}
ROW_NOUNS, COLUMN_NOUNS = {"row", "rows", "line", "horizontal", "across"}, {"column", "col", "vertical", "side"}
SHAPES = {"corner": (0, 2, 6, 8), "corners": (0, 2, 6, 8), "diagonal": (0, 2, 4, 6, 8), "edges": (1, 3, 5, 7)}
STEPS: dict[str, Steps] = {
    **dict.fromkeys(["below", "under", "underneath", "beneath"], ((1, 0),)),
    "above": ((-1, 0),),
    "leftward": ((0, -1),),
    "rightward": ((0, 1),),
    "beside": ((0, -1), (0, 1), (-1, 0), (1, 0)),
}
PLACE_WORDS = frozenset({*ROWS, *COLUMNS, *MIDDLES, *ORDINALS, *ROW_NOUNS, *COLUMN_NOUNS, *SHAPES, *STEPS})


def evenly(cells: Sequence[int]) -> Place:
    return tuple((cell, 1 / len(cells)) for cell in cells)


ANYWHERE = evenly(range(9))
CENTER: Place = ((4, 0.9), *((cell, 0.025) for cell in (1, 3, 5, 7)))


def split_places(words: Sequence[str]) -> list[list[str]]:
    """Cuts a run of place words where a second place begins: "top left | bottom right"."""
    places: list[list[str]] = [[]]
    for word in words:
        last = places[-1]
        axes = [other for other in last if other in ROWS or other in COLUMNS or other in MIDDLES]
        repeats = any(word in axis and any(other in axis for other in last) for axis in (ROWS, COLUMNS))
        full = len(set(axes)) == 2 and (word in ROWS or word in COLUMNS or word in MIDDLES)
        if (repeats or full) and word not in last:
            places.append([])
        places[-1].append(word)
    return places


def reached(cell: int, steps: Steps) -> list[int]:
    row, column = divmod(cell, 3)
    return [3 * (row + i) + column + j for i, j in steps if 0 <= row + i < 3 and 0 <= column + j < 3]


def locate(words: Sequence[str], previous: Place = ANYWHERE) -> Place:
    """The place that `words` name. A step such as "below" starts from their own place, or else from `previous`."""
    if steps := next((STEPS[word] for word in words if word in STEPS), None):
        named = locate([word for word in words if word not in STEPS])
        start = previous if named == ANYWHERE else named
        cells = reached(max(start, key=lambda pair: pair[1])[0], steps)
        return evenly(cells) if cells and start != ANYWHERE else ANYWHERE
    row, column, loose = _coordinates(words)
    if loose and row is None and column is None:
        return CENTER if loose[0] == 1 else evenly([4 * loose[0]])
    if loose:
        row, column = (loose[0], column) if row is None else (row, loose[0] if column is None else column)
    cells = [cell for cell in range(9) if row in (None, cell // 3) and column in (None, cell % 3)]
    shape = next((SHAPES[word] for word in words if word in SHAPES), cells)
    return evenly([cell for cell in cells if cell in shape] or cells)


def _coordinates(words: Sequence[str]) -> tuple[int | None, int | None, list[int]]:
    """The row, the column, and positions such as "middle" that could be either."""
    row = column = None
    loose = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in ROWS:
            row = ROWS[word]
        elif word in COLUMNS:
            column = COLUMNS[word]
        elif word in MIDDLES or word in ORDINALS:
            position = ORDINALS.get(word, 1)
            if following in ROW_NOUNS and row is None:
                row = position
            elif following in COLUMN_NOUNS and column is None:
                column = position
            else:
                loose.append(position)
    return row, column, loose
