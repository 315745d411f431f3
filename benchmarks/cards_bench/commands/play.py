import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from cards_bench.options import Board, Corpus, Option, Split, game_options

app = typer.Typer()


@app.command()
def play(
    game: Annotated[
        str, typer.Argument(metavar="GAME", help="CardsMaze-v0, ColorReference-v0, or another from `list`.")
    ],
    partner: Annotated[str | None, typer.Option(metavar="AGENT", help="[default: the game's usual partner]")] = None,
    seat: Annotated[
        str | None, typer.Option(metavar="NAME", help="Yours. [default: the first that the partner leaves you]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the games here, or carry on. [default: under runs/]")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Decides the deals. [default: a new one]")] = None,
    corpus: Corpus = None,
    split: Split = None,
    board: Board = None,
    option: Option = None,
    port: Annotated[int, typer.Option(help="On 127.0.0.1. 0 takes any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Take a seat yourself, in a browser. Your games are saved as a run."""
    import threading
    import webbrowser

    from cards_bench.escaping import printable
    from cards_bench.play.opening import open_session
    from cards_bench.play.server import HOST, make_server

    options = game_options(option, corpus=corpus, split=split, board=board)
    command = shlex.join(["cards-bench", *sys.argv[1:]])
    with open_session(game, partner, seat, out, seed, options, command) as session:
        server = make_server(session, port)
        address, folder = f"http://{HOST}:{server.effective_port}/", printable(shlex.quote(str(session.journal.folder)))
        print(f"Play at {address}\nEvery move is saved in {folder}. Press Ctrl+C to stop.", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()  # a text browser blocks
        server.run()
    print(f"\nTo carry on, add --out {folder}. For a report: cards-bench report {folder}")
