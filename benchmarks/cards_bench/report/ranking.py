"""A setting's teams on one axis, each beside itself muted and scrambled. The page draws it, so it fits any screen."""

import math
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from cards_bench.analysis.estimates import from_columns
from cards_bench.analysis.standings import Standings
from cards_bench.analysis.tables import FORMATS
from cards_bench.analysis.verdicts import CONTROLS
from cards_env.core.game import HIGHER_IS_BETTER


@dataclass(frozen=True)
class Line:
    name: str
    is_new: bool
    score: str
    marks: dict[str, float]  # "mean", "low", "high" and each control, as far as they are known


@dataclass(frozen=True)
class Ranking:
    """Positions are percentages of the axis."""

    axis: str
    channel: str
    lines: list[Line]
    ticks: dict[str, float]
    bound: float | None

    def has(self, mark: str) -> bool:
        return any(mark in line.marks for line in self.lines)


def ranking(standings: Standings) -> Ranking | None:
    if not standings.ranked:
        return None
    outcome, scale, values = standings.outcome, FORMATS[standings.outcome].scale, []
    bound = None if standings.bound is None else scale * standings.bound
    for score in standings.ranked:
        controls = standings.controls.get(score["team"], {})
        found = from_columns(score, outcome)._asdict()
        found |= {control: from_columns(controls, f"{control}_{outcome}").mean for control in CONTROLS}
        values.append({mark: scale * x for mark, x in found.items() if not math.isnan(x)})
    shown = [x for marks in values for x in marks.values()] + ([] if bound is None else [bound])
    margin = 1 if math.isclose(min(shown), max(shown)) else 0
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(min(shown) - margin, max(shown) + margin)

    def position(value: float) -> float:
        return round(float(100 * (value - ticks[0]) / (ticks[-1] - ticks[0])), 2)

    lines = [
        Line(
            standings.team_name(score["team"]),
            standings.has_newcomer(score["team"]),
            standings.printed(score),
            {mark: position(x) for mark, x in marks.items()},
        )
        for score, marks in zip(standings.ranked, values, strict=True)
    ]
    return Ranking(
        f"{FORMATS[outcome].heading} ({'higher' if HIGHER_IS_BETTER[outcome] else 'lower'} is better)",
        standings.channel,
        lines,
        {f"{round(tick, 9):zg}": position(tick) for tick in ticks},
        None if bound is None else position(bound),
    )
