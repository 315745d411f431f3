"""The cross-play matrix: a row for each agent in the first seat, and a column for each in the second."""

from collections import Counter
from dataclasses import dataclass

from matplotlib import colormaps
from matplotlib.colors import to_hex

from cards_bench.analysis.estimates import from_columns
from cards_bench.analysis.setting_tables import Tables, heading
from cards_bench.analysis.tables import FAILED, NOTHING, Cell, Table, shown


@dataclass(frozen=True)
class Matrix:
    table: Table
    shades: list[list[tuple[str, str] | None]]  # background and ink for each cell; None where there is no score


def matrix(tables: Tables) -> Matrix | None:
    """None where no agent has a second partner to be compared with."""
    scores = {tuple(tables.agents(score["team"])): score for score in tables.ranked}
    cells = {team: shown(tables.outcome, from_columns(score, tables.outcome)) for team, score in scores.items()}
    cells |= {tuple(tables.agents(team)): Cell(FAILED) for team in tables.failed}
    firsts, seconds = (Counter(team[seat] for team in cells) for seat in range(2))
    mixed = [team for team in cells if firsts[team[0]] > 1 or seconds[team[1]] > 1]
    merits = {team: tables.merit(scores[team]) for team in mixed if team in scores}
    if not merits:
        return None
    order = list(dict.fromkeys(agent for team in mixed for agent in team))
    rows, columns = (sorted({team[seat] for team in mixed}, key=order.index) for seat in range(2))
    best, worst = max(merits.values()), min(merits.values())

    def shade(team: tuple[str, str]) -> tuple[str, str] | None:
        if team not in merits:
            return None
        depth = (merits[team] - worst) / (best - worst) if best != worst else 0.5
        return to_hex(colormaps["Blues"](0.05 + 0.8 * depth)), "#fff" if depth > 0.7 else "#14171c"

    first, second = tables.setting["seats"]
    body = [[cells.get((row, column), Cell(NOTHING)) for column in columns] for row in rows]
    unplayed = f" {NOTHING} is a pair that was not played." * any(Cell(NOTHING) in line for line in body)
    table = tables.table(
        f"Cross-play: {heading(tables.outcome)}",
        [first, *map(tables.agent_name, columns)],
        [[Cell(tables.agent_name(row)), *line] for row, line in zip(rows, body, strict=True)],
        [f"Rows play {first}, and columns {second}.{unplayed}"],
    )
    return Matrix(table, [[None, *(shade((row, column)) for column in columns)] for row in rows])
