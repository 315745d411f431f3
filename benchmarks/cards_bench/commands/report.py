from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from `run` or `play`.")],
    against: Annotated[
        str | None, typer.Option(metavar="A,B", help="Take paired differences from this team. [default: the best]")
    ] = None,
) -> None:
    """Write a run's report as one HTML page, and its tables as Markdown and LaTeX."""
    from cards_bench import read_run
    from cards_bench.report.page import write_report
    from cards_bench.storage.escaping import printable

    for path in write_report(read_run(folder), against):
        print(printable(str(path)))
