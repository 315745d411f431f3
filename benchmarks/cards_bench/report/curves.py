"""The learning curves of the trained agents in a run. The page sets their legend, so that any name is shown whole."""

import base64
import io
import itertools
from dataclasses import dataclass

import matplotlib
import pandas as pd
from matplotlib.colors import TABLEAU_COLORS, to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from cards_bench.analysis.setting_tables import Tables, heading
from cards_bench.analysis.tables import FORMATS

STROKES = ("solid", "dashed", "dotted")  # matplotlib and CSS both know these names

Pen = tuple[str, str]  # stroke and colour


@dataclass(frozen=True)
class Curves:
    pictures: list[str]  # SVG in a URL, for each outcome
    legend: list[tuple[str, Pen]]


def draw_curves(tables: Tables, stored: list[dict[str, str]]) -> Curves | None:
    """A stored curve is CSV text, with steps in its first column, and outcomes in others."""
    curves = [(each, _read(each["csv"])) for each in stored if each["setting"] == tables.title]
    curves = [(each, table) for each, table in curves if table.columns.isin(tables.outcomes).any()]
    agents, pens = [each["agent"] for each, _ in curves], itertools.product(STROKES, map(to_hex, TABLEAU_COLORS))
    legend, lines = [], []
    for (each, table), pen in zip(curves, itertools.cycle(pens)):
        seat = f" ({each['seat']})" * (agents.count(each["agent"]) > 1)
        legend.append((tables.agent_name(each["agent"]) + seat, pen))
        lines.append((table, pen))
    shown = [outcome for outcome in tables.outcomes if any(outcome in table for table, _ in lines)]
    return Curves([_picture(outcome, lines) for outcome in shown], legend) if shown else None


def _picture(outcome: str, lines: list[tuple[pd.DataFrame, Pen]]) -> str:
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9}):
        figure, file = Figure((4.2, 2.8), layout="constrained"), io.BytesIO()
        axes = figure.add_subplot(xlabel="training steps", ylabel=f"{heading(outcome)} in training")
        for table, (stroke, colour) in lines:
            if outcome in table:
                axes.plot(table.iloc[:, 0], table[outcome] * FORMATS[outcome].scale, color=colour, linestyle=stroke)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
        figure.savefig(file, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()


def _read(text: str) -> pd.DataFrame:
    try:
        return pd.read_csv(io.StringIO(text)).apply(pd.to_numeric, errors="coerce")
    except ValueError:
        return pd.DataFrame()
