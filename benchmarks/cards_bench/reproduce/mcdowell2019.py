"""McDowell and Goodman 2019, "Learning from omission", from the corpora to a report."""

from pathlib import Path

import numpy as np

from cards_agents.rsa.runs import train
from cards_agents.rsa.training import Settings, require, subset
from cards_bench.reproduce import mcdowell2019_figures as figures
from cards_bench.reproduce.mcdowell2019_runs import SIZES, plan, run_all
from cards_bench.reproduce.mcdowell2019_tables import Scores, accuracies, claims, humans, learning_curves
from cards_bench.reproduce.studies import write_report
from cards_bench.tables import Table
from cards_env.reference import Corpus
from cards_env.reference.contexts import KINDS
from cards_env.reference.rounds import SPLITS
from cards_env.storage import write_text

QUICK_ROUNDS = 1000  # of each kind and split
QUICK_STEPS = 100


def reproduce(corpus: Corpus, out: Path, quick: bool, seeds: int, workers: int, device: str) -> list[Table]:
    """Trains whatever `out` still lacks, and writes the report there."""
    for kind in KINDS:
        for split in SPLITS:
            require(corpus.select(split, kind), f"{kind} {split}")
    settings = Settings(steps=QUICK_STEPS if quick else None, device=device)
    used, folder = _miniature(corpus) if quick else corpus, out / "runs"
    runs = plan(seeds, (SIZES[0], None) if quick else SIZES)
    train("s0", used, folder / "s0", settings)
    run_all(runs, used, folder, settings, folder / "s0", workers)

    scores = Scores(runs, used, folder)
    tables = [accuracies(scores), learning_curves(scores), claims(scores), humans(corpus)]
    if quick:
        tables[0].notes.insert(0, f"Quick: {QUICK_STEPS} steps on {QUICK_ROUNDS:,} rounds, far short of the paper.")
    pictures = {
        "figure4.png": ("Figure 4: learning curves", figures.curves(scores)),
        "table3.png": ("Table 3: what words came to mean", figures.extensions(folder)),
        "figure3.png": ("Figure 3a: lengths of utterances", figures.lengths(corpus)),
    }
    frame = scores.frame()
    write_text(out / "runs.csv", frame.to_csv(index=False))
    origin = f"By `cards-bench reproduce mcdowell2019`, trained on: {', '.join(frame['hardware'].unique())}."
    write_report(out / "report.md", "Learning from omission, reproduced", origin, tables, pictures)
    return tables


def _miniature(corpus: Corpus) -> Corpus:
    parts = [np.flatnonzero((corpus.kind == kind) & (corpus.split == split)) for kind in KINDS for split in SPLITS]
    return corpus[np.concatenate([rows[subset(len(rows), QUICK_ROUNDS, seed=0)] for rows in parts])]
