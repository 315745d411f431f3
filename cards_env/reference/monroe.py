"""Reads colour games in the layout of Monroe's filteredCorpus.csv: one message a row, with the clicked colour first."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cards_env.errors import InputError
from cards_env.reference.contexts import CONDITIONS
from cards_env.reference.rounds import HSL_LIMITS, SPLITS, Round
from cards_env.tables import read_table

if TYPE_CHECKING:
    import pandas as pd

OBJECTS = ("click", "alt1", "alt2")
STATUSES = [f"{name}Status" for name in OBJECTS]
COLORS = [f"{name}Col{channel}" for name in OBJECTS for channel in "HSL"]
COLUMNS = ["gameid", "roundNum", "condition", *STATUSES, *COLORS, "role", "contents"]
GROUPED = r"\d{1,3}(?:[,. ']\d{3}){2,}(?:[,.]\d{1,2})?"  # two separators cannot both be decimal marks
FIRST_GAMES = ("1124-1", "2641-2", "5913-4")  # of train, dev and test in Monroe's own file


def read_csv(path: Path, max_bytes: int) -> list[Round]:
    """Every round in which the speaker said something before the click."""
    table = read_table(path, "corpus", COLUMNS, max_bytes, optional=["msgTime", "clkTime", "split"])
    cells = _Cells(table, path)
    cells.require("gameid", table["gameid"] != "", "a game's id")
    numbers = cells.whole("roundNum", 10**9)
    conditions = cells.choice("condition", CONDITIONS)
    colors = np.stack([cells.whole(name, limit) for name, limit in zip(COLORS, HSL_LIMITS * 3, strict=True)], axis=1)
    is_target = np.stack([cells.choice(name, ("target", "distr1", "distr2")) == 0 for name in STATUSES], axis=1)
    cells.require(STATUSES[0], is_target.sum(axis=1) == 1, f"'target' in exactly one of {', '.join(STATUSES)}")
    splits = cells.choice("split", SPLITS) if "split" in table else _split_in_order(table["gameid"].tolist(), path)

    counts = (cells.choice("role", ("speaker", "listener")) == 0) & (table["contents"] != "").to_numpy()
    sent = cells.number("msgTime") if "msgTime" in table else np.zeros(len(table))
    if "clkTime" in table:
        clicked = cells.number("clkTime")
        rounded = counts & (sent == clicked) & table["clkTime"].str.contains("e", case=False).to_numpy()
        fix = "all its digits, which a spreadsheet has rounded away; or delete the column, and every message counts"
        cells.require("clkTime", ~rounded, fix)
        counts &= sent <= clicked
    if not counts.any():
        raise InputError(f"The corpus {path} has no rounds: no row holds a speaker's message from before the click.")

    games, contents = table["gameid"].tolist(), table["contents"].tolist()
    facts = np.column_stack([conditions, splits, is_target, colors])
    rounds: dict[tuple[str, int], tuple[int, Round]] = {}
    for row in sorted(np.flatnonzero(counts).tolist(), key=sent.__getitem__):
        key = games[row], int(numbers[row])
        if key not in rounds:
            objects = colors[row].reshape(3, 1, 3).repeat(9, axis=1)
            target = int(is_target[row].argmax())
            rounds[key] = row, Round(*key, "color", SPLITS[splits[row]], conditions[row], [], objects, target, 0)
        first, round_ = rounds[key]
        if (facts[row] != facts[first]).any():
            raise InputError(
                f"Lines {table.index[first]} and {table.index[row]} of the corpus {path} are both round {key[1]} of "
                f"game {key[0]}, but differ in its colours, target, condition or split."
            )
        round_.messages.append(contents[row])
    return [round_ for _, round_ in rounds.values()]


def _split_in_order(game_ids: list[str], path: Path) -> np.ndarray:
    """Train, dev and test as three runs of games: Monroe's own if this is that file, and otherwise equal thirds."""
    games = {game: place for place, game in enumerate(dict.fromkeys(game_ids))}
    starts = [0, -(-len(games) // 3), -(-2 * len(games) // 3)] if len(games) > 2 else [0, 1, 2]
    if games.keys() >= set(FIRST_GAMES):
        starts = [games[game] for game in FIRST_GAMES]
        if starts[0] != 0 or starts[1] > starts[2]:
            raise InputError(
                f"The corpus {path} holds Monroe's games in another order, which loses their split. Restore the order, "
                "or add a column 'split' of train, dev or test."
            )
    return np.searchsorted(starts, [games[game] for game in game_ids], side="right") - 1


class _Cells:
    """A table's columns as numbers, or an error that names the first bad cell."""

    def __init__(self, table: "pd.DataFrame", path: Path) -> None:
        self.table, self.path = table, path

    def require(self, column: str, good: "np.ndarray | pd.Series", expected: str) -> None:
        if not good.all():
            line = self.table.index[np.argmin(np.asarray(good))]
            raise InputError(
                f"Line {line} of the corpus {self.path} has {self.table[column][line]!r} for {column}. "
                f"It needs {expected}."
            )

    def number(self, column: str) -> np.ndarray:
        import pandas as pd

        texts = self.table[column].str.normalize("NFKC")
        grouped = texts.str.fullmatch(GROUPED)
        texts[grouped] = texts[grouped].str.replace(r"[,. '](?=\d{3})", "", regex=True)
        values = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(float)
        self.require(column, np.isfinite(values), "a number")
        return values

    def whole(self, column: str, high: int) -> np.ndarray:
        values = self.number(column)
        self.require(column, (values >= 0) & (values <= high) & (values % 1 == 0), f"a whole number from 0 to {high:,}")
        return values.astype(np.int64)

    def choice(self, column: str, choices: Sequence[str]) -> np.ndarray:
        values = self.table[column].str.lower().map({name: index for index, name in enumerate(choices)})
        self.require(column, values.notna(), f"one of {', '.join(choices)}")
        return values.to_numpy(np.int64)
