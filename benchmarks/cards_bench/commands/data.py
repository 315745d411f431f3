"""`cards-bench data fetch`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def fetch(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to keep them. By default, the cache.")] = None,
    source: Annotated[str | None, typer.Option(metavar="URL", help="A mirror of the ltprg repository.")] = None,
) -> None:
    """Download the colour and grid games that people played, with their dialogues (162 MB), and print their folder.

    Colours: Monroe, Hawkins, Goodman and Potts 2017. Grids: McDowell and Goodman 2019.
    """
    from cards_env.reference.corpora import download

    print(download.fetch(out, source or download.SOURCE))
