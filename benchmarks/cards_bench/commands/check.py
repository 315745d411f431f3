from typing import Annotated

import typer

from cards_bench.options import Board, Corpus, Option, Split, game_options

app = typer.Typer()


@app.command()
def check(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="A plug-in, module:Class, or a folder from `train`.")],
    game: Annotated[str | None, typer.Option(metavar="NAME", help="Check only in this game. [default: all]")] = None,
    corpus: Corpus = None,
    split: Split = None,
    board: Board = None,
    option: Option = None,
    timeout: Annotated[float, typer.Option(help="Seconds that the agent may take over one move.")] = 30.0,
) -> None:
    """Test an agent against the protocol, and say what to mend. The exit status is 1 if there is anything."""
    from cards_bench.running.checking import MEND, check_agent
    from cards_bench.storage.escaping import printable

    faults = 0
    for finding in check_agent(agent, game, game_options(option, corpus=corpus, split=split, board=board), timeout):
        print(printable(f"{finding.level:<5} {finding.game} {finding.seat}: {finding.text}"), flush=True)
        faults += finding.level == MEND
    print(
        printable(f"{agent} has faults to mend. See docs/plugins.md." if faults else f"{agent} keeps to the protocol.")
    )
    raise typer.Exit(1 if faults else 0)
