"""McDowell and Goodman 2019, "Learning from omission", from the corpora to a report."""

from functools import partial
from pathlib import Path

import numpy as np

from cards_agents.rsa.checkpoints import SHIPPED
from cards_agents.rsa.training.folder import train
from cards_agents.rsa.training.rounds import require, subset
from cards_agents.rsa.training.settings import Settings
from cards_bench.analysis.tables import Table
from cards_bench.reproduce.mcdowell2019 import figures
from cards_bench.reproduce.mcdowell2019.runs import OBJECTIVES, QUICK_STEPS, SIZES, Run, Seeds, plan, train_and_score
from cards_bench.reproduce.mcdowell2019.tables import Scores, accuracies, claims, grid_claim, humans, learning_curves
from cards_bench.reproduce.studies import train_runs, write_report
from cards_env.errors import one_of
from cards_env.files.storage import write_text
from cards_env.reference import Corpus
from cards_env.reference.contexts import KINDS
from cards_env.reference.corpora.rounds import SPLITS

QUICK_ROUNDS = 1000  # of each kind and split
CAVEATS = {
    "full": [],
    "short": [
        "Short: fewer steps than the paper, and 2 alternatives an object in training where it draws 10.",
        "The runs on few rounds take batches of 32, where it takes 128.",
    ],
    "quick": [f"Quick: {QUICK_STEPS} steps on {QUICK_ROUNDS:,} rounds, far short of the paper."],
}


def reproduce(corpus: Corpus, out: Path, effort: str, seeds: Seeds, workers: int, device: str) -> list[Table]:
    """Trains whatever `out` still lacks, and writes the report there."""
    one_of("effort", effort, CAVEATS)
    for kind in KINDS:
        for split in SPLITS:
            require(corpus.select(split, kind), f"{kind} {split}")
    quick = effort == "quick"
    used, folder = _small_corpus(corpus) if quick else corpus, out / "runs"
    runs = plan(seeds, (SIZES[0], None) if quick else SIZES)
    train("s0", used, s0 := folder / "s0", Settings(steps=QUICK_STEPS if quick else None, device=device))
    scores = _train(runs, used, folder, effort, s0, workers, device)
    tables = [accuracies(scores), learning_curves(scores), claims(scores), humans(corpus)]
    tables[0].notes.extend(CAVEATS[effort])
    pictures = {
        "figure4.png": ("Figure 4: learning curves", figures.curves(scores)),
        "table3.png": ("Table 3: what words came to mean", figures.extensions(folder)),
        "figure3.png": ("Figure 3a: lengths of utterances", figures.lengths(corpus)),
    }
    frame = scores.frame()
    write_text(out / "runs.csv", frame.to_csv(index=False))
    options = f"--effort {effort} --seeds {seeds.table} --costly-seeds {seeds.costly} --curve-seeds {seeds.curves}"
    origin = f"By `cards-bench reproduce mcdowell2019 {options}`, trained on: {', '.join(frame['hardware'].unique())}."
    write_report(out / "report.md", "Learning from omission, reproduced", origin, tables, pictures)
    return tables


def reproduce_grid_claim(
    corpus: Corpus, out: Path, effort: str, seeds: range, workers: int, device: str
) -> list[Table]:
    """Only the runs on all the grids, with the shipped s0. They are the cheapest way to add seeds to that claim."""
    one_of("effort", effort, CAVEATS)
    for split in SPLITS:
        require(corpus.select(split, "grid"), f"grid {split}")
    runs = [Run("grid", objective, None, seed) for objective in OBJECTIVES[::-1] for seed in seeds]
    used = _small_corpus(corpus) if effort == "quick" else corpus
    scores = _train(runs, used, out / "runs", effort, SHIPPED, workers, device)
    tables = grid_claim(scores)
    tables[0].notes.extend(CAVEATS[effort][:1])
    write_text(out / "grid-runs.csv", scores.frame().to_csv(index=False))
    options = f"--effort {effort} --only-grids --first-seed {seeds.start} --seeds {len(seeds)}"
    origin = f"By `cards-bench reproduce mcdowell2019 {options}`."
    write_report(out / "grids.md", "Learning from omission: the claim on grids", origin, tables, {})
    return tables


def _train(runs: list[Run], corpus: Corpus, folder: Path, effort: str, s0: Path, workers: int, device: str) -> Scores:
    jobs = [partial(train_and_score, run, corpus, folder / run.name, run.settings(effort, device), s0) for run in runs]
    train_runs(jobs, workers, folder)
    return Scores(runs, corpus, folder)


def _small_corpus(corpus: Corpus) -> Corpus:
    parts = [np.flatnonzero((corpus.kind == kind) & (corpus.split == split)) for kind in KINDS for split in SPLITS]
    return corpus[np.concatenate([rows[subset(len(rows), QUICK_ROUNDS, seed=0)] for rows in parts])]
