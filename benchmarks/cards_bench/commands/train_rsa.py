"""`cards-bench train l0 | l1 | s0 | attentive | lexicon`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer()

CorpusPath = Annotated[
    Path | None,
    typer.Option(
        "--corpus", metavar="PATH", help="Human games: a folder, archive or CSV. By default, the fetched ones."
    ),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The run's folder. The same command resumes a killed run.")]
Kind = Annotated[str | None, typer.Option(metavar="NAME", help="color or grid. By default, each that the corpus has.")]
Seed = Annotated[int, typer.Option()]
Steps = Annotated[int | None, typer.Option(help="At most this many steps, in place of the model's own schedule.")]
Rounds = Annotated[int | None, typer.Option(help="Train the listener on a random subset of this many rounds a kind.")]
Samples = Annotated[int, typer.Option(help="Alternatives for each object in a pragmatic step. Fewer are faster.")]
Alpha = Annotated[float, typer.Option(help="The imagined speaker's rationality.")]
S0 = Annotated[Path | None, typer.Option("--s0", metavar="DIR", help="Take s0 from this folder, and do not train it.")]
Device = Annotated[str, typer.Option(metavar="NAME", help="cpu or cuda.")]


@app.command()
def s0(
    out: Out, corpus: CorpusPath = None, kind: Kind = None, seed: Seed = 0, steps: Steps = None, device: Device = "cpu"
) -> None:
    """The paper's language model: a literal speaker, and the source of alternatives."""
    _train("s0", out, corpus, kind, seed=seed, steps=steps, device=device)


@app.command("l0", help="The paper's LSTM listener, trained literally.")
@app.command("l1", help="The paper's LSTM listener, trained pragmatically. Its folder also plays as s1:DIR.")
def listener(
    context: typer.Context,
    out: Out,
    corpus: CorpusPath = None,
    kind: Kind = None,
    seed: Seed = 0,
    steps: Steps = None,
    rounds: Rounds = None,
    samples: Samples = 10,
    alpha: Alpha = 8.0,
    s0: S0 = None,
    device: Device = "cpu",
) -> None:
    settings = {"seed": seed, "steps": steps, "rounds": rounds, "samples": samples, "alpha": alpha, "device": device}
    _train(str(context.info_name), out, corpus, kind, s0, False, **settings)


@app.command()
def attentive(
    out: Out,
    corpus: CorpusPath = None,
    kind: Kind = None,
    seed: Seed = 0,
    steps: Steps = None,
    rounds: Rounds = None,
    pragmatic: Annotated[bool, typer.Option("--pragmatic", help="Train and run the listener as l1.")] = False,
    samples: Samples = 10,
    alpha: Alpha = 8.0,
    s0: S0 = None,
    device: Device = "cpu",
) -> None:
    """Our listener, which ties words to cells, and our speaker."""
    settings = {"seed": seed, "steps": steps, "rounds": rounds, "samples": samples, "alpha": alpha, "device": device}
    _train("attentive", out, corpus, kind, s0, pragmatic, **settings)


@app.command()
def lexicon(
    out: Out, corpus: CorpusPath = None, kind: Kind = None, seed: Seed = 0, steps: Steps = None, rounds: Rounds = None
) -> None:
    """Our second listener and speaker: a grammar over a table of word meanings."""
    _train("lexicon", out, corpus, kind, seed=seed, steps=steps, rounds=rounds)


def _train(
    name: str,
    out: Path,
    corpus: Path | None,
    kind: str | None,
    s0: Path | None = None,
    pragmatic: bool = False,
    /,
    **settings: Any,
) -> None:
    from cards_env.reference import read_corpus
    from cards_env.reference.corpora import download

    rounds = read_corpus(corpus or download.default_folder())  # before torch loads, so a wrong file is refused at once

    from cards_agents.rsa.training.folder import train
    from cards_agents.rsa.training.settings import Settings

    command = shlex.join(["cards-bench", *sys.argv[1:]])
    records, new = train(name, rounds, out, Settings(**settings), kind, s0, pragmatic, command)
    for model, record in records.items():
        measure = "accuracy" if "objective" in record else "log-likelihood"
        print(
            f"{model}: dev {measure} {record['dev_score']:.4f} at step {record['best_step']:,} of {record['steps']:,}, "
            f"{record['cpu_seconds']:,.0f} s of CPU{'' if model in new else ', from an earlier run'}"
        )
    if new:
        print(f"Saved. {out} is now an agent's name.")
    else:
        print(f"Nothing was trained: {out} already holds this run, finished.")
