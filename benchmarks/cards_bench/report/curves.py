"""The learning curves of the trained agents in a run."""

import base64
import io
import warnings

import matplotlib
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from cards_bench.escaping import printable

STYLE = {
    "text.parse_math": False,  # a name is never a formula
    "svg.fonttype": "none",
    "svg.hashsalt": "",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def draw_curves(curves: list[dict[str, str]], outcome: str) -> str | None:
    """An SVG picture as a URL. A curve is CSV text, with steps in its first column, and `success` or `moves`."""
    tables = [(curve, table) for curve in curves if (table := _read(curve["csv"])) is not None]
    shown = [name for name in dict.fromkeys(["success", outcome]) if any(name in table for _, table in tables)]
    if not shown:
        return None
    agents = [curve["agent"] for curve, _ in tables]
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser sets the text, in its own fonts
        figure = Figure((2 + 4 * len(shown), 2.8), layout="constrained")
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
        file = io.BytesIO()
        figure.savefig(file, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()


def _read(text: str) -> pd.DataFrame | None:
    try:
        return pd.read_csv(io.StringIO(text)).apply(pd.to_numeric, errors="coerce")
    except ValueError:
        return None
