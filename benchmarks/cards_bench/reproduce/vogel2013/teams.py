"""The paper's Table 2, and the same on other boards."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from cards_agents.cards.bound import telepathic_moves
from cards_agents.cards.dialogbot import DialogBot
from cards_bench.analysis.statistics import Estimate, average, share
from cards_bench.analysis.tables import NOTHING, Cell, Table, figure, percent
from cards_bench.episodes import play
from cards_env import make_game
from cards_env.agents import AgentName
from cards_env.cards import CardsGame

LB, DB, GB, SOLO = "listenerbot", "dialogbot", "gricebot", "solo"
PAPER = {(LB, LB): ("84.4", "19.8"), (LB, DB): ("87.2", "17.5"), (DB, DB): ("90.6", "16.6")}
LEGEND = "LB is ListenerBot, DB DialogBot and GB GriceBot. A lost deal counts as taking every move."


@dataclass
class Trial:
    """One board and its deals. Each team plays them once."""

    name: str
    options: dict[str, Any]
    episodes: int
    seed: int
    played: dict[tuple[object, ...], pd.DataFrame] = field(default_factory=dict)

    @cached_property
    def game(self) -> CardsGame:
        return DialogBot.playable(make_game("Cards-v0", **self.options))

    def play(self, one: AgentName, other: AgentName, channel: str = "open", **options: Any) -> pd.DataFrame:
        return play("Cards-v0", [one, other], self.episodes, self.seed, channel, **self.options | options)

    def rows(self, one: AgentName, other: AgentName, channel: str = "open", **options: Any) -> pd.DataFrame:
        if (key := (one, other, channel, *options.items())) not in self.played:
            self.played[key] = self.play(one, other, channel, **options)
        return self.played[key]

    def moves(self, rows: pd.DataFrame) -> Estimate:
        return average(rows["moves"], limits=(1, self.game.max_cycles))

    def over_bound(self, rows: pd.DataFrame) -> Cell:
        bound = telepathic_moves(self.game)
        return figure(self.moves(rows), scale=1 / bound) if bound else Cell(NOTHING)

    def saving(self, rows: pd.DataFrame) -> Cell:
        """The share of two ListenerBots' moves that a team saves, deal by deal."""
        silent = self.rows(LB, LB)["moves"]
        return percent(average(silent - rows["moves"], counts=silent, limits=(-1, 1)))


def mean_cell(rows: pd.DataFrame) -> Cell:
    return Cell(f"{rows['moves'].mean():.2f}")


def least_wins(*teams: pd.DataFrame) -> Cell:
    return Cell(f"{100 * min(rows['success'].mean() for rows in teams):.2f}")


def bound_cell(trial: Trial) -> Cell:
    bound = telepathic_moves(trial.game)
    return Cell(f"{bound:.2f}" if bound else NOTHING)


def table_2(trial: Trial) -> Table:
    teams = [
        (LB, LB, "open"),
        (LB, DB, "open"),
        (DB, DB, "open"),
        (DB, DB, "muted"),
        (SOLO, SOLO, "open"),
        (GB, GB, "open"),
    ]
    lines = []
    for one, other, channel in teams:
        rows, muted = trial.rows(one, other, channel), channel == "muted"
        paper = (NOTHING, NOTHING) if muted else PAPER.get((one, other), (NOTHING, NOTHING))
        ours = percent(share(rows["success"])), figure(trial.moves(rows)), trial.saving(rows)
        lines.append([Cell(f"{one} + {other}{', muted' * muted}"), *ours, *map(Cell, paper)])
    notes = [
        f"The telepathic bound is {bound_cell(trial).text} moves. A lost deal counts as taking every move.",
        "The paper played 500 deals on the corpus's own board and phrases, and its moves are over wins.",
    ]
    headings = ["team", "success %", "moves", "moves saved %", "paper: success %", "paper: moves"]
    return Table("Table 2: the Cards task", headings, lines, notes)


def dialogue(trials: list[Trial]) -> Table:
    lines = []
    for trial in trials:
        teams, muted = [trial.rows(*team) for team in PAPER], trial.rows(DB, DB, "muted")
        head = [Cell(trial.name), Cell(str(len(trial.game.world.board))), least_wins(*teams)]
        lines.append([*head, *map(mean_cell, teams), trial.saving(teams[-1]), trial.saving(muted)])
    headings = ["board", "squares", "least success %", "LB+LB", "LB+DB", "DB+DB", "DB+DB saves %", "muted, saves %"]
    return Table("The paper's agents, board by board", headings, lines, [LEGEND])
