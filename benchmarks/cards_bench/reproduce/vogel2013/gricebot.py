"""GriceBot: beside itself, beside other partners, and with its parts turned off."""

from functools import partial

import pandas as pd

from cards_agents.cards.grice.agent import GriceBot, Settings
from cards_bench.analysis.statistics import average, paired
from cards_bench.analysis.tables import Cell, Table, figure
from cards_bench.reproduce.vogel2013.partners import REPORTS_ON, UNPLANNED, Greedy, Reporter
from cards_bench.reproduce.vogel2013.teams import DB, GB, LB, SOLO, Trial, bound_cell, least_wins, mean_cell
from cards_env.agents import AgentName

ABLATIONS = {
    "no implicature": Settings(implicature=False),
    "no shared search": Settings(shared_search=False),
    "speech alone": Settings(shared_search=False, implicature=False),
    "shared search alone": Settings(speech=False),
    "none of the three": Settings(shared_search=False, speech=False),
}
IN_ITS_PLACE = "Moves with GriceBot less moves with DialogBot in its seat, on the same deals. Below zero is better."


def gricebots(trials: list[Trial]) -> Table:
    lines = []
    for trial in trials:
        rows, full = trial.rows(GB, GB), trial.rows(GB, GB, vocabulary="full")
        ratio = average(rows["moves"], counts=trial.rows(DB, DB)["moves"], limits=(0, trial.game.max_cycles))
        others = map(mean_cell, (trial.rows(SOLO, SOLO), trial.rows(DB, DB), rows))
        variants = map(mean_cell, (full, trial.rows(GB, GB, english=True)))
        cells = *others, Cell(f"{ratio.mean:.3f}"), trial.over_bound(rows), *variants, least_wins(rows, full)
        lines.append([Cell(trial.name), bound_cell(trial), *cells])
    headings = ["board", "bound", "solo+solo", "DB+DB", "GB+GB", "÷ DB+DB", "÷ bound", "full vocabulary", "English"]
    return Table("Two GriceBots, the bound and the best silent team", [*headings, "least success %"], lines)


def _extra(trial: Trial, seatings: list[tuple[AgentName, int]]) -> Cell:
    """GriceBot's moves less DialogBot's, for each deal over all these partners. An order of -1 seats it second."""

    def moves(agent: str) -> pd.Series:
        seated = ((agent, partner)[::order] for partner, order in seatings)
        teams = [trial.rows(one, other)["moves"] for one, other in seated]
        return pd.concat(teams, axis=1).mean(axis=1)

    return figure(paired(moves(GB), moves(DB), limits=(1, trial.game.max_cycles)), sign="+")


def crossplay(trials: list[Trial]) -> Table:
    seatings: list[tuple[AgentName, int]] = [(each, order) for each in (LB, DB, "truthful") for order in (1, -1)]
    lines = [[Cell(trial.name), *(_extra(trial, [seating]) for seating in seatings)] for trial in trials]
    headings = ["board", "GB+LB", "LB+GB", "GB+DB", "DB+GB", "GB+truthful", "truthful+GB"]
    return Table("GriceBot in DialogBot's place", headings, lines, [IN_ITS_PLACE])


def unplanned(trials: list[Trial]) -> Table:
    lines = []
    for trial in trials:
        by_seat = [_extra(trial, [(partner, order) for partner in UNPLANNED.values()]) for order in (1, -1)]
        each = [_extra(trial, [(partner, 1), (partner, -1)]).text.split()[0] for partner in UNPLANNED.values()]
        lines.append([Cell(trial.name), *by_seat, *map(Cell, each)])
    note = (
        "A partner's own column is over both seats. `greedy` searches wherever is likely and near, by likings drawn "
        "for each deal, and says two true words. `silent` is the same with no words, `vague` says three true words at "
        "random, and `slow` stands still on 30% of its moves."
    )
    headings = ["board", "all, GB first", "all, GB second", *UNPLANNED]
    return Table("The same, beside partners that it was not planned against", headings, lines, [IN_ITS_PLACE, note])


def reports(trial: Trial) -> Table:
    def moves(hearer: str, player: AgentName, report: str | None) -> pd.Series:
        return trial.play(hearer, partial(Reporter, player=player, report=report), english=True)["moves"]

    lines, limits = [], (1, trial.game.max_cycles)
    for hearer in (LB, DB, GB):
        lines.append([Cell(hearer)])
        for player in ("truthful", Greedy):
            untold = moves(hearer, player, None)
            told = [paired(moves(hearer, player, each), untold, limits=limits) for each in ("searched", "am at")]
            lines[-1] += [figure(each, sign="+") for each in told]
    headings = [f"{player}: {report}" for player in ("truthful", "greedy") for report in ("searched", "position")]
    note = (
        f"On moves {' and '.join(map(str, REPORTS_ON))} the partner says in English what it has searched, or where it "
        "is. The figure is the moves with that report, less those with small talk in its place."
    )
    return Table("What a true report is worth", ["hearer", *headings], lines, [note])


def ablation(trials: list[Trial]) -> Table:
    agents: dict[str, AgentName] = {"whole": GB}
    agents |= {name: partial(GriceBot, settings=settings) for name, settings in ABLATIONS.items()}
    lines = [
        [Cell(trial.name), *(mean_cell(trial.rows(agent, agent)) for agent in agents.values())] for trial in trials
    ]
    return Table("Two GriceBots with parts turned off, in moves", ["board", *agents], lines)
