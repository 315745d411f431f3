"""The cross-play matrix: a row for each agent in the first seat, and a column for each in the second."""

from dataclasses import dataclass

from matplotlib import colormaps
from matplotlib.colors import to_hex

from cards_bench.results import from_columns
from cards_bench.setting_tables import Tables, heading, shown
from cards_bench.tables import NOTHING, Cell, Table


@dataclass(frozen=True)
class Matrix:
    table: Table
    shades: list[list[tuple[str, str] | None]]  # background and ink for each cell; None for names and empty cells


def matrix(tables: Tables) -> Matrix | None:
    """None where no agent has a second partner to be compared with."""
    scores = {
        tuple(tables.setting["teams"][score["team"]]): from_columns(score, tables.outcome) for score in tables.ranked
    }
    firsts, seconds = ([team[seat] for team in scores] for seat in range(2))
    mixed = [team for team in scores if firsts.count(team[0]) > 1 or seconds.count(team[1]) > 1]
    if not mixed:
        return None
    order = list(dict.fromkeys(agent for team in mixed for agent in team))
    rows, columns = (sorted({team[seat] for team in mixed}, key=order.index) for seat in range(2))
    best, worst = scores[mixed[0]].mean, scores[mixed[-1]].mean

    def shade(team: tuple[str, str]) -> tuple[str, str] | None:
        if team not in scores:
            return None
        merit = (scores[team].mean - worst) / (best - worst) if best != worst else 0.5
        return to_hex(colormaps["Blues"](0.05 + 0.8 * merit)), "#fff" if merit > 0.7 else "#14171c"

    def cell(team: tuple[str, str]) -> Cell:
        return shown(tables.outcome, scores[team]) if team in scores else Cell(NOTHING)

    first, second = tables.setting["seats"]
    table = Table(
        f"Cross-play: {heading(tables.outcome)}",
        [first, *map(tables.agent_name, columns)],
        [[Cell(tables.agent_name(row)), *(cell((row, column)) for column in columns)] for row in rows],
        [f"Rows play {first}, and columns {second}."],
    )
    return Matrix(table, [[None, *(shade((row, column)) for column in columns)] for row in rows])
