"""Which cell each word attended to, as a picture."""

import numpy as np
import torch
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from cards_agents.rsa.attentive.meaning import AttentiveMeaning
from cards_agents.rsa.listener import Listener
from cards_agents.rsa.objects import check_contexts, features
from cards_env.errors import InputError
from cards_env.reference.colors import hsl_to_rgb

WORDS_A_ROW = 14


def attention_picture(listener: Listener, text: str, grids: ArrayLike) -> Figure:
    """`grids` (k, 9, 3) with the listener's beliefs, and under them where each word of `text` looked.

    A word's map is the darker, the more that word set the grids apart.
    """
    kind, hsl = check_contexts([grids])  # type: ignore[arg-type]
    beliefs = listener.listen([text], hsl)[0]
    if kind != "grid" or not isinstance(meaning := listener.meanings[kind], AttentiveMeaning):
        raise InputError("Only the attentive listener attends to cells, and only on grids.")
    tokens = meaning.vocabulary.read([text])
    where, evidence = (x[0].numpy() for x in meaning.attention(torch.from_numpy(tokens), features(hsl)))
    words = [meaning.vocabulary.words[token].replace("\n", "(new line)") for token in tokens[0, :-1]]
    force = np.ptp(evidence, axis=1)
    rows = -(-len(words) // WORDS_A_ROW)

    figure = Figure(figsize=(8, 2.2 + 1.1 * rows), layout="constrained")
    top, bottom = figure.subfigures(2, height_ratios=[2, rows], squeeze=False).ravel()
    bare = {"squeeze": False, "subplot_kw": {"xticks": [], "yticks": []}}
    top.suptitle(" ".join(text.split())[:90], parse_math=False)
    for axes, grid, belief in zip(top.subplots(1, len(beliefs), **bare)[0], hsl[0], beliefs, strict=True):
        axes.imshow(hsl_to_rgb(grid).reshape(3, 3, 3))
        axes.set_xlabel(f"{belief:.0%}", fontweight="bold" if belief == beliefs.max() else "normal")
    panels = bottom.subplots(rows, min(len(words), WORDS_A_ROW), **bare).ravel()
    for axes, word, cells, weight in zip(panels, words, where, force / max(force.max(), 1e-9), strict=False):
        axes.imshow(cells.reshape(3, 3) * (0.25 + 0.75 * weight**0.5), cmap="Greys", vmin=0, vmax=1)
        axes.set_xlabel(word, parse_math=False)
    for axes in panels[len(words) :]:
        axes.set_axis_off()
    return figure
