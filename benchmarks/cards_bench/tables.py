"""Tables of plain text, which the terminal, the page, Markdown and LaTeX each set in their way."""

import math
from dataclasses import dataclass, field

from cards_bench.statistics import Estimate

NOTHING = "–"


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)
    names: int = 1  # how many of the first columns hold names, not figures
    marked: frozenset[int] = frozenset()  # the rows in which a newcomer plays


def figure(estimate: Estimate, scale: float = 1, digits: int = 2, sign: str = "") -> Cell:
    """A mean to two places, and its interval to `digits`."""
    places = (2, digits, digits)
    mean, low, high = (f"{scale * x:{sign}z.{n}f}".replace("-", "−") for x, n in zip(estimate, places, strict=True))
    if math.isnan(estimate.mean):
        return Cell(NOTHING)
    return Cell(mean, "" if math.isnan(estimate.low) else f"[{low}, {high}]")


def percent(estimate: Estimate, sign: str = "") -> Cell:
    return figure(estimate, 100, 1, sign)
