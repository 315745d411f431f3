"""`cards-bench reproduce mcdowell2019`."""

from pathlib import Path
from typing import Annotated

import typer

from cards_bench.commands.train_rsa import CorpusPath, Device

app = typer.Typer()


@app.command()
def mcdowell2019(
    corpus: CorpusPath = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, under runs. The same command resumes.")
    ] = None,
    effort: Annotated[
        str, typer.Option(metavar="NAME", help="full, for a GPU; short, about an hour on one core; or quick.")
    ] = "full",
    quick: Annotated[bool, typer.Option("--quick", help="The whole path in miniature, in a few minutes.")] = False,
    seeds: Annotated[int | None, typer.Option(min=1, max=100, help="By default 4, and 1 with --quick.")] = None,
    costly_seeds: Annotated[int | None, typer.Option(min=1, max=100, help="For l1 on all the grids, if fewer.")] = None,
    curve_seeds: Annotated[int | None, typer.Option(min=1, max=100, help="For Figure 4, if fewer.")] = None,
    only_grids: Annotated[
        bool, typer.Option("--only-grids", help="Test only the claim that pragmatic training helps on grids.")
    ] = False,
    first_seed: Annotated[int, typer.Option(min=0, max=10**6, help="For --only-grids.")] = 0,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Runs to train side by side.")] = 1,
    device: Device = "cpu",
) -> None:
    """Learning from omission: Table 2, Figure 4, Table 3 and Figure 3."""
    from cards_bench.analysis.terminal import print_table
    from cards_bench.reproduce.mcdowell2019 import reproduce, reproduce_grid_claim
    from cards_bench.reproduce.mcdowell2019.runs import Seeds
    from cards_env.reference import read_corpus
    from cards_env.reference.corpora import download

    if (costly_seeds or curve_seeds) if only_grids else first_seed:
        raise typer.BadParameter("--only-grids takes --seeds and --first-seed. The whole study takes no --first-seed.")
    effort = "quick" if quick else effort
    out, seeds = out or Path("runs", f"mcdowell2019-{effort}"), seeds or (1 if effort == "quick" else 4)
    counts = Seeds(seeds, costly_seeds or seeds, curve_seeds or seeds)
    rounds = read_corpus(corpus or download.default_folder())
    if only_grids:
        tables = reproduce_grid_claim(rounds, out, effort, range(first_seed, first_seed + seeds), workers, device)
    else:
        tables = reproduce(rounds, out, effort, counts, workers, device)
    for table in tables:
        print_table(table, table.title)
    print(f"The report is {out / ('grids.md' if only_grids else 'report.md')}.")
