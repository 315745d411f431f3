"""`cards-bench reproduce dialog`."""

from pathlib import Path
from typing import Annotated

import typer

from cards_bench.commands.train_rsa import CorpusPath

app = typer.Typer()


@app.command()
def dialog(
    corpus: CorpusPath = None,
    dialogues: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Both players' messages, if the corpus has only the speaker's.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR")] = Path("runs", "dialog-report"),
    episodes: Annotated[int, typer.Option(min=20, max=100_000, help="For each team and game.")] = 3000,
    seed: Annotated[int, typer.Option(min=0)] = 100,
    test: Annotated[bool, typer.Option(help="Score the human test splits too. Leave them out while you tune.")] = True,
) -> None:
    """What asking and answering are worth, for attentive and lexicon, with each other and with people."""
    from cards_bench.analysis.terminal import print_table
    from cards_bench.reproduce.dialog import reproduce
    from cards_bench.reproduce.dialog_people import check_exchanges
    from cards_env.reference import read_corpus
    from cards_env.reference.corpora import download

    rounds = read_corpus(corpus or download.default_folder(), dialogues=dialogues)
    check_exchanges(rounds, splits := ("dev", "test") if test else ("dev",))
    for table in reproduce(rounds, out, episodes, seed, splits):
        print_table(table, table.title)
    print(f"The report is in {out}.")
