"""`cards-bench reproduce attentive`."""

from pathlib import Path
from typing import Annotated

import typer

from cards_bench.commands.train_rsa import CorpusPath, Device

app = typer.Typer()


@app.command()
def attentive(
    corpus: CorpusPath = None,
    agent: Annotated[str, typer.Option(metavar="DIR", help="A folder from `train attentive`.")] = "attentive",
    out: Annotated[Path, typer.Option(metavar="DIR")] = Path("runs", "attentive-report"),
    descriptions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also score these hard descriptions. See docs/attentive.md.")
    ] = None,
    omission: Annotated[
        bool, typer.Option("--omission", help="Instead, train new listeners literally and pragmatically, and compare.")
    ] = False,
    seeds: Annotated[int, typer.Option(min=1, max=100, help="For --omission.")] = 3,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Runs to train side by side.")] = 1,
    device: Device = "cpu",
) -> None:
    """Our listener and our speaker, beside the people who played."""
    from cards_agents.rsa.checkpoints import SHIPPED
    from cards_bench.analysis.terminal import print_table
    from cards_bench.reproduce.attentive import measure
    from cards_bench.reproduce.attentive_omission import study
    from cards_env.reference import read_corpus
    from cards_env.reference.corpora import download

    rounds = read_corpus(corpus or download.default_folder())
    for table in (
        [study(rounds, out, SHIPPED, seeds, workers, device)] if omission else measure(rounds, agent, out, descriptions)
    ):
        print_table(table, table.title)
    print(f"The report is in {out}.")
