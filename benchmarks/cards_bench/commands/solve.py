"""`cards-bench solve` and `cards-bench export`."""

import json
import math
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from cards_bench.options import Board, Option, game_options

app = typer.Typer()
SECONDS = 10.0
INTERRUPTED = 130  # the shell's exit status for Ctrl+C


@contextmanager
def _noting_ctrl_c() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether Ctrl+C was pressed. Only a second press interrupts the block."""
    presses = []

    def note(*_: object) -> None:
        presses.append(signal.signal(signal.SIGINT, before))

    before = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, note)
    try:
        yield lambda: bool(presses)
    finally:
        signal.signal(signal.SIGINT, before)


@app.command()
def solve(
    file: Annotated[Path, typer.Argument(metavar="FILE.pomdp", help="A model in Cassandra's format.")],
    seconds: Annotated[float | None, typer.Option(help="How long to plan. [default: 10, without --walks]")] = None,
    walks: Annotated[int | None, typer.Option(min=1, help="Stop after so many walks, for a repeatable result.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    simulate: Annotated[int, typer.Option(min=0, max=10**6, metavar="N", help="Then play N episodes.")] = 0,
    policy: Annotated[Path | None, typer.Option(metavar="FILE.alpha", help="Save the alpha vectors.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Solve a POMDP with Perseus. Its policy is sure to earn at least the value printed, or to cost at most that.

    Ctrl+C stops early, and still prints the value and saves the policy.
    """
    from cards_agents import pomdp
    from cards_agents.pomdp.export import alpha_text
    from cards_bench.analysis.statistics import average
    from cards_env.errors import InputError
    from cards_env.files.storage import check_writable, write_text

    flat = pomdp.read_pomdp(file)
    if policy:
        check_writable(policy, "policy")
        if policy.exists() and policy.samefile(file):
            raise InputError(f"The policy would replace the model {file}. Give --policy another path.")
    limit = (math.inf if walks else SECONDS) if seconds is None else seconds
    model, settings = flat.model(), pomdp.Settings(seed=seed)
    with _noting_ctrl_c() as interrupted:
        solved = pomdp.solve(model, walks=walks or math.inf, seconds=limit, settings=settings, stop=interrupted)
        if policy:
            write_text(policy, alpha_text(flat.over_states(solved.policy)))
    sign, plans = -1 if flat.is_cost else 1, sum(map(len, solved.policy.actions))
    result: dict[str, object] = {
        "value": sign * solved.value,
        "seconds": solved.seconds,
        "values": "cost" if flat.is_cost else "reward",
        "walks": solved.walks,
        "vectors": plans,
        "interrupted": interrupted(),
    }
    promise = "cost at most" if flat.is_cost else "value at least"
    text = f"{promise} {sign * solved.value:.4f}, after {solved.seconds:.2f} s and {solved.walks:,} walks"
    if interrupted():
        text += "\nStopped early by Ctrl+C." + f" The policy so far is in {policy}." * bool(policy)
    elif simulate:
        earned = average(sign * pomdp.simulate(flat, flat.over_states(solved.policy), simulate, seed))
        result["simulated"] = {name: None if math.isnan(each) else each for name, each in earned._asdict().items()}
        text += f"\n{simulate:,} episodes gave {earned.mean:.4f}"
        text += f" [{earned.low:.4f}, {earned.high:.4f}]" * (not math.isnan(earned.low))
    print(json.dumps(result) if as_json else text)
    if interrupted():
        raise typer.Exit(INTERRUPTED)


@app.command()
def export(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="listenerbot or dialogbot.")],
    file: Annotated[Path, typer.Argument(metavar="FILE.pomdp")],
    board: Board = None,
    option: Option = None,
) -> None:
    """Write a Cards agent's POMDP in Cassandra's format, for other solvers."""
    from cards_agents.cards.dialogbot import DialogBot
    from cards_agents.cards.listenerbot import ListenerBot
    from cards_agents.cards.models import dialog_model, listener_model
    from cards_agents.pomdp.export import pomdp_text
    from cards_env.core.registry import make_game
    from cards_env.errors import one_of
    from cards_env.files.storage import check_writable, write_text

    one_of("agent", agent, ("listenerbot", "dialogbot"))
    check_writable(file, "model")
    game = make_game("Cards-v0", **game_options(option, board=board))
    model = (
        dialog_model(DialogBot.playable(game)) if agent == "dialogbot" else listener_model(ListenerBot.playable(game))
    )
    write_text(file, pomdp_text(model))
    print(f"Wrote {file}.")
