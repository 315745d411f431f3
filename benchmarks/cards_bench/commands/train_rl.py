"""`cards-bench train ppo`, `recurrent-ppo` and `dqn`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cards_bench.options import Board, Channel, Corpus, Option, Split, game_options

app = typer.Typer()

ALGORITHMS = {
    "ppo": "PPO, masked where the game has a mask.",
    "recurrent-ppo": "PPO with an LSTM, masked where the game has a mask.",
    "dqn": "DQN, masked where the game has a mask.",
}
PARTNER = (
    "An agent to train beside; `self` for one policy in both seats; `independent` for a policy each. By default: "
    "self where the seats are alike, independent on a symbol channel, and otherwise the game's usual partner."
)


def train(
    context: typer.Context,
    game: Annotated[str, typer.Argument(help="Such as Cards-v0.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The same command again resumes a run here.")] = None,
    partner: Annotated[str | None, typer.Option(metavar="NAME", help=PARTNER)] = None,
    seat: Annotated[str | None, typer.Option(metavar="NAME", help="The seat that learns beside an agent.")] = None,
    seed: int = 0,
    steps: Annotated[int | None, typer.Option(help="Actions to take with each policy.")] = None,
    settings: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of settings.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="One setting, in TOML, such as 'shaping={}'. Repeatable."),
    ] = None,
    option: Option = None,
    corpus: Corpus = None,
    split: Split = None,
    board: Board = None,
    channel: Channel = None,
    device: Annotated[str, typer.Option(help="Torch's name for it, such as cuda.")] = "cpu",
    threads: Annotated[int, typer.Option(min=1, help="The networks are small, so more seldom help.")] = 1,
) -> None:
    import torch

    from cards_agents.rl import training
    from cards_agents.rl.settings import parse_toml, read_settings

    torch.set_num_threads(threads)
    chosen: dict[str, Any] = read_settings(settings) if settings else {}
    for change in changes or []:
        chosen |= parse_toml(change, f"--set {change}")
    if steps is not None:
        chosen["steps"] = steps
    options = game_options(option, corpus=corpus, split=split, board=board, channel=channel)
    run = training.plan(context.info_name or "", game, partner, seat, seed, chosen, **options)
    shaping = ", ".join(f"{name} {bonus:+g}" for name, bonus in run.settings.shaping.items())
    print(f"{run.algorithm} on {run.game}: {run.label}. {run.settings.steps:,} steps. Shaping: {shaping or 'none'}.")
    folder = training.train(run, out or Path("runs", f"{run.algorithm}-{run.game}-{seed}"), device)
    print(f"Trained. The agent's name is {folder}")


for name, summary in ALGORITHMS.items():
    app.command(name, help=summary)(train)
