"""McDowell and Goodman's pictures: Figure 3a, Figure 4 and Table 3."""

from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from cards_agents.rsa.checkpoints import weights
from cards_agents.rsa.mcdowell.lstm import LstmMeaning
from cards_agents.rsa.objects import LIGHTNESS, features
from cards_agents.rsa.text import split_words
from cards_bench.reproduce.mcdowell2019.runs import OBJECTIVES, SIZES, Run
from cards_bench.reproduce.mcdowell2019.tables import Scores, standard_error
from cards_bench.reproduce.studies import NAMES
from cards_env.reference import Corpus
from cards_env.reference.colors import hsl_to_rgb
from cards_env.reference.contexts import CONDITIONS, KINDS

UTTERANCES = ("blue", "dark blue", "green", "dark green", "bright green", "purple", "grey", "not blue")
LONGEST = 25  # words, in the histogram


def lengths(corpus: Corpus) -> Figure:
    figure = Figure(figsize=(6, 3), layout="constrained")
    axes = figure.subplots()
    words = [[min(len(split_words(text)), LONGEST) for text in corpus.select(kind=kind).texts] for kind in KINDS]
    axes.hist(words, bins=LONGEST, range=(0.5, LONGEST + 0.5), density=True, label=[NAMES[kind] for kind in KINDS])
    axes.set(xlabel=f"tokens in an utterance (the last bar is {LONGEST} or more)", ylabel="share of rounds")
    axes.legend(frameon=False)
    return figure


def curves(scores: Scores) -> Figure:
    figure = Figure(figsize=(11, 5.2), layout="constrained")
    figure.suptitle("Dev accuracy as l1, mean ± standard error over seeds")
    for kind, row in zip(KINDS, figure.subplots(2, 4), strict=True):
        condition = scores.curve_rounds[kind, "dev"].condition
        parts = {"all": condition >= 0} | {name: condition == index for index, name in enumerate(CONDITIONS)}
        sizes = [scores.records[scores.seeds(kind, "l0", size)[0]]["rounds"] for size in scores.sizes]
        for (name, chosen), axes in zip(parts.items(), row, strict=True):
            for objective in OBJECTIVES:
                seeds = [scores.curve(kind, objective, size, "dev")[:, chosen].mean(axis=1) for size in scores.sizes]
                errors = list(map(standard_error, seeds))
                axes.errorbar(sizes, [each.mean() for each in seeds], errors, marker=".", label=f"{objective} training")
            axes.set(title=f"{NAMES[kind]}: {name}", xscale="log", xlabel="training rounds")
            axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
            axes.minorticks_off()
        row[0].legend(frameon=False)
    return figure


@torch.no_grad()
def extensions(folder: Path) -> Figure:
    """L(utterance, colour) over hue and saturation, for the first seed. A panel's black is its own highest value.

    l0 divides by the sum over objects, so only an utterance's relative values mean anything.
    """
    saturation, hue = np.meshgrid(np.arange(99, -1, -3), np.arange(0, 360, 4), indexing="ij")
    colors = np.stack([hue, saturation, np.full_like(hue, LIGHTNESS)], axis=-1)
    runs = [Run("color", objective, size, 0) for size in (None, SIZES[0]) for objective in OBJECTIVES]
    figure = Figure(figsize=(9, 0.85 * (len(UTTERANCES) + 1)), layout="constrained")
    figure.supxlabel("Hue runs across and saturation up. Black is where those words fit best.", fontsize=10)
    panels = figure.subplots(len(UTTERANCES) + 1, len(runs), subplot_kw={"xticks": [], "yticks": []})
    for run, (top, *column) in zip(runs, panels.T, strict=True):
        meaning = LstmMeaning.load(weights(folder / run.name, run.objective, run.kind))
        tokens = torch.from_numpy(meaning.vocabulary.encode(UTTERANCES))
        table = meaning(tokens[None], features(colors.reshape(1, -1, 3)))[0].exp().numpy()
        top.imshow(hsl_to_rgb(colors), aspect="auto")
        top.set_title(f"{run.objective} training, {meaning.record['rounds']:,} rounds", fontsize=10)
        for axes, fits in zip(column, table, strict=True):
            axes.imshow(fits.reshape(hue.shape), cmap="Greys", vmin=0, aspect="auto")
    for axes, utterance in zip(panels[1:, 0], UTTERANCES, strict=True):
        axes.set_ylabel(utterance, rotation=0, ha="right", va="center")
    return figure
