"""Checks of the attentive agent that need no human games: hard descriptions, and whether a speaker's hues are right."""

import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.colors import XKCD_COLORS, to_rgb
from skimage.color import deltaE_ciede2000, rgb2lab

from cards_agents.rsa.listener import Listener
from cards_bench.analysis.statistics import share
from cards_bench.analysis.tables import NOTHING, Cell, Table, percent
from cards_env.errors import InputError
from cards_env.reference.colors import hsl_to_lab

CONFIDENT = 0.8
HUES = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "grey")
DOUBTFUL, WRONG = 12, 20  # CIEDE2000. At 20, the games call two colours far apart
_HUE = re.compile(rf"\b({'|'.join(HUES)})\b")


def hard_descriptions(listener: Listener, path: Path) -> Table:
    """Totals for a file of JSON lines, each with a `kind`, a `text`, HSL `objects` and a `target`."""
    outcomes = defaultdict(list)
    try:
        for line in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            beliefs = listener.listen([line["text"]], [line["objects"]])[0]
            right = beliefs.argmax() == line["target"]
            for kind in ("all", line["kind"]):
                outcomes[kind].append((right, not right and beliefs.max() > CONFIDENT))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"Cannot read the descriptions {path}: {error!r}") from None
    rows = [
        [Cell(kind), Cell(str(len(own))), *(percent(share(column, None)) for column in np.array(own).T)]
        for kind, own in outcomes.items()
    ]
    note = f"In percent, with 95% intervals, on {path.name}. Confident is above {CONFIDENT}."
    return Table("Hard descriptions", ["kind", "descriptions", "right", "confidently wrong"], rows, [note])


def hue_errors(texts: list[str], targets: np.ndarray) -> np.ndarray:
    """For each short text that names one hue, how far its target is from the nearest colour of that hue.

    A target is a colour or a grid. The hues' colours are the xkcd survey's, which no speaker here has learned from.
    """
    survey = {
        hue: rgb2lab([to_rgb(code) for name, code in XKCD_COLORS.items() if re.search(rf"[: ]{hue}$", name)])
        for hue in HUES
    }
    errors = []
    for text, lab in zip(texts, hsl_to_lab(targets), strict=True):
        if len(hues := _HUE.findall(text.lower().replace("gray", "grey"))) == 1:
            color, named = lab if lab.ndim == 1 else lab[_cell(text)], survey[hues[0]]
            errors.append(deltaE_ciede2000(named, np.broadcast_to(color, named.shape)).min())
    return np.array(errors)


def hue_cells(texts: list[str], targets: np.ndarray) -> list[Cell]:
    """The shares of doubtful hues and of plainly wrong ones."""
    errors = hue_errors(texts, targets)
    return [Cell(f"{100 * np.mean(errors > limit):.2f}" if len(errors) else NOTHING) for limit in (DOUBTFUL, WRONG)]


def _cell(text: str) -> int:
    row = 0 if re.search("top|upper", text) else 2 if re.search("bottom|lower", text) else 1
    return 3 * row + (0 if "left" in text else 2 if re.search(r"\bright", text) else 1)
