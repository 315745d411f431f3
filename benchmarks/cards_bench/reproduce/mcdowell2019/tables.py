"""McDowell and Goodman's tables and claims, from the round-by-round scores that the runs left."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from cards_bench.analysis.statistics import Estimate, combine, over_seeds
from cards_bench.analysis.tables import Cell, Table, percent
from cards_bench.reproduce.mcdowell2019.runs import CURVE_ROUNDS, OBJECTIVES, Run, curve_rows
from cards_bench.reproduce.studies import NAMES, over_seeds_and_games, read_answers
from cards_env.reference import Corpus
from cards_env.reference.contexts import CONDITIONS, KINDS

SPLITS = ("dev", "test")
INTERVALS = ["points, over seeds", "on the test split", "points, over seeds and games", "for other players"]
INTERVALS_NOTE = (
    "With 95% intervals. The paper's claims are about its test splits, so only training varies. The second interval "
    "also allows for other pairs of players, even a rare pair on whom the gain is reversed. One seed gives no interval."
)
PAPER_TABLE_2 = {  # by training and testing: colour dev, colour test, grid dev, grid test
    ("l0", "l0"): (0.8455, 0.8656, 0.5714, 0.5443),
    ("l0", "l1"): (0.8472, 0.8671, 0.5694, 0.5455),
    ("l1", "l1"): (0.8587, 0.8771, 0.6329, 0.6200),
}
PAPER_HUMANS = {"color": (0.9003, 0.8333, 0.8970, 0.9696), "grid": (0.9318, 0.9024, 0.9291, 0.9642)}
PAPER_COMMONEST = {"color": "blue; purple; green", "grid": "top left blue; purple top left; purple top right"}


class Scores:
    def __init__(self, runs: list[Run], corpus: Corpus, folder: Path) -> None:
        self.runs = runs
        self.sizes = sorted({run.rounds for run in runs}, key=lambda size: size or math.inf)
        self.rounds = {(kind, split): corpus.select(split, kind) for kind in KINDS for split in SPLITS}
        self.curve_rounds = {part: rounds[curve_rows(rounds)] for part, rounds in self.rounds.items()}
        self.records = {run: json.loads((folder / run.name / "record.json").read_text()) for run in runs}
        self.answers = {run: read_answers(folder / run.name) for run in runs}

    def seeds(self, kind: str, objective: str, size: int | None) -> list[Run]:
        return [run for run in self.runs if (run.kind, run.objective, run.rounds) == (kind, objective, size)]

    def right(self, kind: str, objective: str, size: int | None, split: str, listener: str = "l1") -> np.ndarray:
        """(seeds, rounds)."""
        return np.array([self.answers[run][f"{listener} {split}"] for run in self.seeds(kind, objective, size)], float)

    def curve(self, kind: str, objective: str, size: int | None, split: str) -> np.ndarray:
        """As `right`, on only the `curve_rounds`, on which every size was scored."""
        right = self.right(kind, objective, size, split)
        return right if size else right[:, curve_rows(self.rounds[kind, split])]

    def gains(self, kind: str, size: int | None, split: str = "test") -> np.ndarray:
        """Pragmatic less literal training, both tested as l1, on the `curve_rounds`."""
        return less(self.curve(kind, "l1", size, split), self.curve(kind, "l0", size, split))

    def test_gains(self, kind: str) -> np.ndarray:
        """The same for training on all rounds, on the whole test split."""
        return less(self.right(kind, "l1", None, "test"), self.right(kind, "l0", None, "test"))

    def frame(self) -> pd.DataFrame:
        """One row a run."""
        return pd.DataFrame(
            {"kind": run.kind, "training": run.objective, "seed": run.seed}
            | {key: self.records[run][key] for key in ("rounds", "best_step", "steps", "hardware")}
            | {name.replace(" ", "_"): round(right.mean(), 5) for name, right in self.answers[run].items()}
            for run in self.runs
        )


def less(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Seed by seed, for the seeds that both have."""
    return one[: len(other)] - other[: len(one)]


def standard_error(per_seed: np.ndarray) -> float:
    return float(per_seed.std(ddof=1) / math.sqrt(len(per_seed))) if len(per_seed) > 1 else 0.0


def accuracies(scores: Scores) -> Table:
    rows = []
    for (objective, listener), paper in PAPER_TABLE_2.items():
        cells = [Cell(f"{objective} training, {listener} test")]
        for (kind, split), theirs in zip(scores.rounds, paper, strict=True):
            ours = scores.right(kind, objective, None, split, listener).mean(axis=1)
            error = f" ± {standard_error(ours):.4f}" * (len(ours) > 1)
            cells.append(Cell(f"{ours.mean():.4f}{error}", f"({theirs:.4f})"))
        rows.append(cells)
    notes = ["Mean ± standard error over the seeds whose steps are listed. The paper's figure is in brackets."]
    for kind in KINDS:
        for objective in OBJECTIVES:
            records = [scores.records[run] for run in scores.seeds(kind, objective, None)]
            steps = "; ".join(f"{record['best_step']:,} of {record['steps']:,}" for record in records)
            notes.append(f"Steps kept for {objective} training on {NAMES[kind]}: {steps}.")
    headings = ["", *(f"{NAMES[kind]}, {split}" for kind, split in scores.rounds)]
    return Table("Table 2: listener accuracy", headings, rows, notes)


def learning_curves(scores: Scores) -> Table:
    rows = []
    for kind in KINDS:
        for size in scores.sizes:
            means = [Cell(f"{scores.curve(kind, objective, size, 'dev').mean():.4f}") for objective in OBJECTIVES]
            gains = [
                percent(
                    over_seeds_and_games(scores.gains(kind, size, split), scores.curve_rounds[kind, split].game_ids),
                    "+",
                )
                for split in SPLITS
            ]
            rows.append([Cell(NAMES[kind]), Cell(f"{size:,}" if size else "all"), *means, *gains])
    headings = ["game", "rounds", "l0 training, dev", "l1 training, dev", "gain on dev", "gain on test"]
    note = f"Both are tested as l1, on up to {CURVE_ROUNDS:,} rounds. Gains are in points, with 95% intervals."
    return Table("Figure 4: accuracy by training size", headings, rows, [note], names=2)


def verdict(estimate: Estimate) -> list[Cell]:
    return [
        percent(estimate, "+"),
        Cell("holds" if estimate.low > 0 else "fails" if estimate.high < 0 else "undecided"),
    ]


def both_intervals(gains: np.ndarray, game_ids: np.ndarray) -> tuple[Estimate, Estimate]:
    """For `gains` (seeds, rounds): on these very rounds, which is what the paper claims, and for other players too."""
    return over_seeds(gains.mean(axis=1)), over_seeds_and_games(gains, game_ids)


def claims(scores: Scores) -> Table:
    full = {kind: both_intervals(scores.test_gains(kind), scores.rounds[kind, "test"].game_ids) for kind in KINDS}
    found: dict[str, Iterable[Estimate]] = {
        f"Pragmatic training beats literal training on {NAMES[kind]}": full[kind] for kind in KINDS
    }
    found["It gains more on grids than on colours"] = map(partial(combine, sign=-1), full["grid"], full["color"])
    for kind in KINDS:
        for size in scores.sizes[:-1]:
            gains = less(scores.gains(kind, size), scores.gains(kind, None))
            more = both_intervals(gains, scores.curve_rounds[kind, "test"].game_ids)
            found[f"On {NAMES[kind]}, it gains more from {size:,} rounds than from all"] = more
    rows = [[Cell(claim), *(cell for each in both for cell in verdict(each))] for claim, both in found.items()]
    return Table("The paper's claims", ["claim", *INTERVALS], rows, [INTERVALS_NOTE])


def grid_claim(scores: Scores) -> list[Table]:
    """Whether pragmatic training beats literal training on grids, seed by seed and game by game."""
    gains, games = scores.test_gains("grid"), scores.rounds["grid", "test"].game_ids
    right = [scores.right("grid", objective, None, "test").mean(axis=1) for objective in OBJECTIVES]
    rows = [
        [Cell(str(run.seed)), Cell(f"{l0:.4f}"), Cell(f"{l1:.4f}"), Cell(f"{100 * (l1 - l0):+.2f}")]
        for run, l0, l1 in zip(scores.seeds("grid", "l1", None), *right, strict=True)
    ]
    seeds = Table("Test accuracy as l1", ["seed", "l0 training", "l1 training", "gain in points"], rows, [])
    by_game = pd.Series(gains.sum(axis=0)).groupby(games).sum()
    up, down = int((by_game > 0).sum()), int((by_game < 0).sum())
    signs = (
        f"Of the {len(by_game)} test games, {up} gain and {down} lose, in the mean over seeds. "
        f"A two-sided sign test gives p = {binomtest(up, up + down).pvalue if up + down else 1:.2g}."
    )
    cells = [cell for each in both_intervals(gains, games) for cell in verdict(each)]
    row = [Cell("Pragmatic training beats literal training on grids"), *cells]
    return [seeds, Table("The claim", ["claim", *INTERVALS], [row], [INTERVALS_NOTE, signs])]


def humans(corpus: Corpus) -> Table:
    rows = []
    for kind in KINDS:
        rounds = corpus.select(kind=kind)
        shares = [rounds.correct.mean(), *(rounds.correct[rounds.condition == index].mean() for index in range(3))]
        common = "; ".join(text for text, _ in Counter(text.lower() for text in rounds.texts).most_common(3))
        figures = (Cell(f"{a:.4f}", f"({b:.4f})") for a, b in zip(shares, PAPER_HUMANS[kind], strict=True))
        rows.append([Cell(NAMES[kind]), Cell(common, f"({PAPER_COMMONEST[kind]})"), *figures])
    headings = ["game", "commonest utterances", "human accuracy", *CONDITIONS]
    return Table("Figure 3: the corpora", headings, rows, ["The paper's are in brackets."], names=2)
