"""What asking is worth in the dialog games, and how far the two designs of listener and speaker differ."""

import itertools
import time
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

import cards_env
from cards_agents.dialog.exchanges import kinds_of
from cards_agents.dialog.wording import Kind
from cards_bench.analysis.statistics import paired, share
from cards_bench.analysis.tables import Cell, Table, mean_only, percent, shown
from cards_bench.reproduce import dialog_people as people
from cards_bench.reproduce.dialog_people import DESIGNS, overlap
from cards_bench.reproduce.studies import NAMES, write_report
from cards_env.core.rollout import Rollout
from cards_env.reference import Corpus, DialogGame
from cards_env.reference.game import LISTENER, SPEAKER

GAMES = {"color": "ColorDialog-v0", "grid": "GridDialog-v0"}
EXAMPLES = 3  # conversations of each team


class Played(NamedTuple):
    right: np.ndarray
    reward: np.ndarray
    conversations: list[list[str]]
    seconds: float  # of CPU


def reproduce(corpus: Corpus, out: Path, episodes: int, seed: int, splits: tuple[str, ...]) -> list[Table]:
    """Plays every team of the two designs, scores them on the human `splits`, and writes the report in `out`."""
    teams = list(itertools.product(GAMES, DESIGNS, DESIGNS))
    silent = {team: play(*team, episodes, seed, questions=0) for team in teams}
    talking = {team: play(*team, episodes, seed) for team in teams}
    tables = [
        asking(silent, talking),
        questions(talking),
        shared_errors(silent),
        people.listening(corpus, splits),
        people.reading(corpus, splits),
        people.answering(corpus, splits),
        examples(talking),
    ]
    origin = f"By `cards-bench reproduce dialog --episodes {episodes} --seed {seed}`."
    write_report(out / "report.md", "Asking and answering", origin, tables, {})
    return tables


def play(kind: str, speaker: str, listener: str, episodes: int, seed: int, **options: Any) -> Played:
    batch = cards_env.make_batch(GAMES[kind], episodes, autoreset=False, **options)
    game = cast(DialogGame, batch.game)
    batch.reset(seed)
    rollout, started = Rollout.of_team(batch, [speaker, listener], seed), time.process_time()
    while batch.live.any():
        rollout.step()
    seconds, seen, right = time.process_time() - started, batch.observe(LISTENER), batch.rules.success.copy()
    reward = right - game.question_cost * game.questions_asked(batch.observe(SPEAKER))
    return Played(right, reward, game.conversations(seen), seconds)


def _names(team: tuple[str, str, str]) -> list[Cell]:
    return [Cell(NAMES[team[0]]), Cell(team[1]), Cell(team[2])]


def asking(silent: dict[tuple[str, str, str], Played], talking: dict[tuple[str, str, str], Played]) -> Table:
    rows = []
    for (team, before), after in zip(silent.items(), talking.values(), strict=True):
        removed = mean_only("success", 1 - (~after.right).sum() / max((~before.right).sum(), 1))
        asked = share([len(texts) > 1 for texts in after.conversations])
        gain = shown("reward", paired(after.reward, before.reward), "+")
        rows.append([*_names(team), *map(percent, [share(before.right), share(after.right), asked]), removed, gain])
    headings = ["right with no questions", "right with questions", "rounds with a question", "errors removed"]
    note = "In percent, with 95% intervals. Both conditions have the same deals and the same first messages."
    return Table("What asking is worth", ["game", "speaker", "listener", *headings, "gain in reward"], rows, [note], 3)


def questions(talking: dict[tuple[str, str, str], Played]) -> Table:
    rows = []
    for team, played in talking.items():
        counts = Counter(kinds_of(played.conversations, grid=team[0] == "grid"))
        speed = Cell(f"{round(len(played.right) / played.seconds, -2):,.0f}")
        rows.append([*_names(team), *(Cell(f"{counts[kind]:,}") for kind in Kind), speed])
    headings = ["game", "speaker", "listener", *(f"{kind.value}s" for kind in Kind), "rounds a second of CPU"]
    return Table("The questions", headings, rows, ["The speed is of whole rounds, with both players."], names=3)


def shared_errors(silent: dict[tuple[str, str, str], Played]) -> Table:
    rows = [
        [Cell(NAMES[kind]), Cell(speaker), *overlap(*(silent[kind, speaker, name].right for name in DESIGNS))]
        for kind in GAMES
        for speaker in DESIGNS
    ]
    note = "In percent, on the first messages of the dialog games. Some of those fit several objects equally well."
    return Table("Do the listeners make the same errors?", ["game", "speaker", *people.OVERLAP], rows, [note], names=2)


def examples(talking: dict[tuple[str, str, str], Played]) -> Table:
    rows = [
        [*_names(team), Cell(" → ".join(played.conversations[row])), Cell("yes" if played.right[row] else "no")]
        for team, played in talking.items()
        if team[1] != team[2]
        for row in np.flatnonzero([len(texts) > 1 for texts in played.conversations])[:EXAMPLES]
    ]
    headings = ["game", "speaker", "listener", "conversation", "right"]
    return Table("The first conversations between the designs", headings, rows, [], names=4)
