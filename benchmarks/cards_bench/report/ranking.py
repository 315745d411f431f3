"""A setting's teams on one axis, each beside itself muted and scrambled."""

from typing import Any

import numpy as np

from cards_bench.escaping import printable
from cards_bench.report.charts import as_url, chart
from cards_bench.results import from_columns
from cards_bench.setting_tables import Tables

MOST_TEAMS = 60
LONGEST_NAME = 48
CONTROL_MARKS: dict[str, dict[str, Any]] = {
    "muted": {"marker": "o", "markerfacecolor": "white", "color": "#666c78"},
    "scrambled": {"marker": "x", "color": "#d65710"},
}


def draw_ranking(tables: Tables) -> str:
    """The best teams, from the top down."""
    scores, outcome = tables.ranked[:MOST_TEAMS], tables.outcome
    scale, places = 100 if outcome == "success" else 1, np.arange(len(scores))
    means, lows, highs = scale * np.array([from_columns(score, outcome) for score in scores]).T
    with chart(10.6, 0.95 + 0.21 * len(scores)) as figure:
        axes = figure.subplots()
        for control, marks in CONTROL_MARKS.items():
            found = [
                from_columns(tables.controls.get(score["team"], {}), f"{control}_{outcome}").mean for score in scores
            ]
            if not np.isnan(found).all():
                axes.plot(scale * np.array(found), places, linestyle="", markersize=5, label=control, **marks)
        axes.hlines(places, lows, highs, "#1f66c9")
        channel = tables.results.manifest["channels"][0]
        axes.plot(means, places, "o", color="#1f66c9", markersize=5, label=f"{channel}, with its 95% interval")
        if (bound := tables.setting.get("telepathic_moves")) is not None:
            axes.axvline(bound, color="#1b8a4c", linestyle="--", linewidth=1, label="telepathic bound")
        axes.set_yticks(places, [printable(tables.team_name(score["team"]))[-LONGEST_NAME:] for score in scores])
        for label, score in zip(axes.get_yticklabels(), scores, strict=True):
            label.set_fontweight("bold" if tables.has_newcomer(score["team"]) else "normal")
        axes.set(
            ylim=(len(scores) - 0.4, -0.6), xlabel="success %" if outcome == "success" else "moves (fewer is better)"
        )
        axes.grid(axis="y", alpha=0.25)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        figure.legend(loc="outside upper right", ncols=4, frameon=False)
        return as_url(figure)
