"""`cards-bench reproduce vogel2013`."""

from pathlib import Path
from typing import Annotated

import typer

from cards_bench.options import Board, Option, game_options

app = typer.Typer()


@app.command()
def vogel2013(
    board: Board = None,
    phrases: Annotated[str | None, typer.Option(metavar="PATH", help="Located phrases, such as Potts's.")] = None,
    option: Option = None,
    episodes: Annotated[int, typer.Option(min=1, help="Deals for each team.")] = 2000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    mazes: Annotated[int, typer.Option(min=0, max=5, help="Also play on so many generated mazes.")] = 0,
    corpus: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Also check the parser on people's words in the grid games.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR")] = Path("runs", "vogel2013"),
) -> None:
    """The Cards task: Table 2, Figure 2, sections 6.1 and 7, and GriceBot beside them. About two minutes a board."""
    from cards_bench.analysis.terminal import print_table
    from cards_bench.reproduce.vogel2013 import reproduce
    from cards_env.reference import read_corpus

    options = game_options(option, board=board, phrases=phrases)
    for table in reproduce(out, options, episodes, seed, mazes, read_corpus(corpus) if corpus else None):
        print_table(table, table.title)
    print(f"The tables and pictures are in {out / 'report.md'}.")
