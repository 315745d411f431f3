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
        Path | None, typer.Option(metavar="DIR", help="By default, runs/mcdowell2019. The same command resumes.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="The whole path in miniature, in a few minutes.")] = False,
    seeds: Annotated[int | None, typer.Option(min=1, max=100, help="By default 4, and 1 with --quick.")] = None,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Runs to train side by side.")] = 1,
    device: Device = "cpu",
) -> None:
    """Learning from omission: Table 2, Figure 4, Table 3 and Figure 3. In full, it takes hours on a CPU."""
    from cards_bench.reproduce.mcdowell2019 import reproduce
    from cards_bench.terminal import print_table
    from cards_env.reference import download, read_corpus

    out = out or Path("runs", "mcdowell2019-quick" if quick else "mcdowell2019")
    rounds = read_corpus(corpus or download.default_folder())
    for table in reproduce(rounds, out, quick, seeds or (1 if quick else 4), workers, device):
        print_table(table, table.title)
    print(f"The tables and pictures are in {out / 'report.md'}.")
