"""The learning curves of the trained agents in a run."""

import io

import pandas as pd
from matplotlib.ticker import EngFormatter

from cards_bench.escaping import printable
from cards_bench.report.charts import as_url, chart


def draw_curves(curves: list[dict[str, str]], outcome: str) -> str | None:
    """A curve is CSV text, with steps in its first column, and `success` or `moves`."""
    tables = [(curve, table) for curve in curves if (table := _read(curve["csv"])) is not None]
    shown = [name for name in dict.fromkeys(["success", outcome]) if any(name in table for _, table in tables)]
    if not shown:
        return None
    agents = [curve["agent"] for curve, _ in tables]
    with chart(2 + 4 * len(shown), 2.8) as figure:
        handles = {}
        for axes, name in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
            for number, (curve, table) in enumerate(tables):
                label = curve["agent"][-40:] + f" ({curve['seat']})" * (agents.count(curve["agent"]) > 1)
                if name in table:
                    values = table[name] * (100 if name == "success" else 1)
                    handles[printable(label)] = axes.plot(table.iloc[:, 0], values, color=f"C{number % 10}")[0]
            axes.set(xlabel="training steps", ylabel=f"{name}{' %' * (name == 'success')} in training")
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.grid(axis="y", alpha=0.3)
        figure.legend(handles.values(), handles, loc="outside right upper", frameon=False)
        return as_url(figure)


def _read(text: str) -> pd.DataFrame | None:
    try:
        return pd.read_csv(io.StringIO(text)).apply(pd.to_numeric, errors="coerce")
    except ValueError:
        return None
