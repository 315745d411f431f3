"""The paper's section 7, measured: what DialogBot says, and how that changes as Perseus goes on."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from cards_agents.cards.dialogbot import DialogBot
from cards_agents.cards.models import DIALOG_WALKS, dialog_model, dialog_policy
from cards_agents.pomdp import Policy, improve
from cards_bench.analysis.tables import NOTHING, Cell, Table
from cards_bench.reproduce.vogel2013.teams import Trial
from cards_env import Game
from cards_env.cards.language.formula import CORNERS
from cards_env.files.storage import Arrays

EARLY_WALKS = DIALOG_WALKS // np.array([64, 32, 16, 8, 4])


class _CountingDialogBot(DialogBot):
    """Adds each message to `reports`, (regions, messages), if it is said after finding the card in that region."""

    def __init__(self, game: Game, seat: str, policy: Policy, reports: np.ndarray) -> None:
        super().__init__(game, seat, policy)
        self.reports = reports

    def plan(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        actions = super().plan(observations, live)
        games, cards = (
            self.task.field(observations, "found") * (live & (actions > self.task.search))[:, None]
        ).nonzero()
        np.add.at(self.reports, (cards, actions[games] - self.task.first_message), 1)
        return actions


def play_and_count(trial: Trial, policy: Policy) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows of two DialogBots with this policy, and their reports."""
    reports = np.zeros(trial.game.likelihood.T.shape, np.int64)
    agent = partial(_CountingDialogBot, policy=policy, reports=reports)
    return trial.play(agent, agent), reports


def _policies(trial: Trial) -> Iterator[tuple[str, Policy]]:
    for walks, stage in zip(range(1, EARLY_WALKS[-1] + 1), improve(dialog_model(trial.game)), strict=False):
        if walks in EARLY_WALKS:
            yield f"round {stage.round}, {walks} walks", stage.policy()
    yield f"final, {DIALOG_WALKS:,} walks", dialog_policy(trial.game)


def _share(part: float, whole: float) -> Cell:
    return Cell(f"{100 * part / whole:.1f}" if whole else NOTHING)


def true_reports(trial: Trial, reports: np.ndarray) -> Cell:
    return _share((reports * trial.game.truth.T).sum(), reports.sum())


def emergence(trial: Trial) -> Table:
    lines = []
    for name, policy in _policies(trial):
        rows, reports = play_and_count(trial, policy)
        said, true = (rows[[f"{column}_0", f"{column}_1"]].sum().sum() for column in ("messages", "true"))
        results = [_share(rows["success"].sum(), len(rows)), Cell(f"{rows['moves'].mean():.2f}")]
        talk = [_share(true, said), _share(reports.sum(), said), true_reports(trial, reports)]
        lines.append([Cell(name), *results, Cell(f"{said / len(rows):.2f}"), *talk])
    headings = ["policy", "success %", "moves", "messages a deal", "true %", "after finding %", "true after finding %"]
    note = "A message is true if hearing it alone raises a literal listener's belief in the card's region."
    return Table("Section 7: two DialogBots, as Perseus goes on", headings, lines, [note])


def corners(trials: list[Trial]) -> Table:
    lines = []
    for trial in trials:
        game, (_, reports) = trial.game, play_and_count(trial, dialog_policy(trial.game))
        squares, cells = game.world.board.squares, []
        for corner in CORNERS:
            direction = [1 if word in ("bottom", "right") else -1 for word in corner.literals]
            counts = reports[game.world.region_of[(squares / np.ptp(squares, axis=0).clip(1) @ direction).argmax()]]
            words = [
                f"{game.messages[m].words} {counts[m] / counts.sum():.0%}" for m in (-counts).argsort() if counts[m]
            ]
            cells.append(Cell(", ".join(words) or NOTHING))
        lines.append([Cell(trial.name), *cells, true_reports(trial, reports)])
    headings = ["board", *(corner.words for corner in CORNERS), "true after finding, all regions %"]
    return Table("What DialogBot says of a card in a corner's region", headings, lines, names=5)
