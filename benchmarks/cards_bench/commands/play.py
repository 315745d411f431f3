import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from cards_bench.options import Board, Corpus, Option, Split, game_options

TIMEOUT = 30.0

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
    timeout: Annotated[float, typer.Option(help="Seconds that a plug-in partner may take for one move.")] = TIMEOUT,
    port: Annotated[int, typer.Option(help="On 127.0.0.1. 0 takes any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Take a seat yourself, in a browser. Your games are saved as a run."""
    import threading
    import webbrowser

    from cards_bench.play.opening import open_session
    from cards_bench.play.server import HOST, make_server
    from cards_bench.storage.escaping import printable

    options = game_options(option, corpus=corpus, split=split, board=board)
    command = shlex.join(["cards-bench", *sys.argv[1:]])
    session = None
    try:
        with open_session(game, partner, seat, out, seed, options, command, timeout) as session:
            folder = str(session.journal.folder)
            flags = [("--partner", session.partner.name), ("--seat", seat), ("--corpus", corpus), ("--split", split)]
            flags += [("--board", board), *(("-o", pair) for pair in option or [])]
            flags += [("--timeout", None if timeout == TIMEOUT else f"{timeout:g}"), ("--out", folder)]
            words = [word for flag, value in flags if value is not None for word in (flag, value)]
            again, folder = printable(shlex.join(["cards-bench", "play", game, *words])), printable(shlex.quote(folder))
            server = make_server(session, port, again)
            address = f"http://{HOST}:{server.effective_port}/"
            print(f"Play at {address}\nEvery move is saved in {folder}. Press Ctrl+C to stop.", flush=True)
            if browser:
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()  # a text browser blocks
            server.run()
            print(f"\nTo carry on: {again}\nFor a report: cards-bench report {folder}", flush=True)
    finally:
        # Python would wait for a stalled partner's threads. The folder is closed, and nothing else is left to do.
        if session and session.is_waiting and not isinstance(sys.exception(), Exception):
            os._exit(0)
