"""Vogel et al. 2013, "Emergence of Gricean maxims from multi-agent decision theory", from the board to a report."""

from pathlib import Path
from typing import Any

from cards_bench.analysis.tables import Table
from cards_bench.reproduce.studies import write_report
from cards_bench.reproduce.vogel2013 import figures, gricebot, speech, teams
from cards_bench.reproduce.vogel2013.language import language_tables
from cards_env.cards import generate_maze
from cards_env.files.storage import check_writable
from cards_env.reference import Corpus

MAZES = ((9, 13, 0.3), (6, 19, 0.15), (15, 8, 0.4), (11, 11, 0.0), (8, 16, 0.6))  # junctions, and the share of loops
PAPER = "The paper is Vogel, Bodoia, Potts and Jurafsky 2013, whose figures rest on the Cards corpus."


def reproduce(
    out: Path, options: dict[str, Any], episodes: int, seed: int, mazes: int, corpus: Corpus | None
) -> list[Table]:
    """`options` are the game's. The mazes take the place of its board and phrases, and keep the rest."""
    main = teams.Trial("given" if {"board", "phrases"} & set(options) else "ours", options, episodes, seed)
    game = main.game
    check_writable(out / "report.md", "report")
    trials = [main]
    for number, (rows, columns, loops) in enumerate(MAZES[:mazes], 1):
        board = {"board": generate_maze(rows, columns, number, loops), "phrases": None}
        trials.append(teams.Trial(f"maze {rows}×{columns}", options | board, episodes, seed))
    tables = [
        teams.table_2(main),
        speech.emergence(main),
        speech.corners(trials),
        *language_tables(game.world, corpus),
        teams.dialogue(trials),
        gricebot.gricebots(trials),
        gricebot.crossplay(trials),
        gricebot.unplanned(trials),
        gricebot.reports(main),
        gricebot.ablation(trials),
    ]
    pictures = {
        "figure2.png": ("Figure 2: the regions", figures.regions(game)),
        "meanings.png": ("What each message means", figures.meanings(game)),
    }
    source = "the given phrases" if options.get("phrases") else "generated phrases, from model-written templates"
    origin = f"By `cards-bench reproduce vogel2013`, on {episodes:,} deals from seed {seed}, with {source}."
    write_report(out / "report.md", "Gricean maxims in the Cards task, reproduced", origin, tables, pictures, PAPER)
    return tables
