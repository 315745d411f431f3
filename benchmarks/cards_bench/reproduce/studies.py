"""What the studies share: training runs and their answers, intervals over seeds and games, and a report."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from matplotlib.figure import Figure

from cards_bench.analysis.statistics import Estimate, average, combine, over_seeds
from cards_bench.analysis.tables import Table
from cards_bench.report.markup import markdown
from cards_env.errors import InputError
from cards_env.files.folders import content_hash
from cards_env.files.storage import Arrays, atomic, digest, read_json, write_json, write_text
from cards_env.progress import progress
from cards_env.reference import Corpus

NAMES = {"color": "colours", "grid": "grids"}
CREDIT = "Colours: Monroe, Hawkins, Goodman and Potts 2017. Grids: McDowell and Goodman 2019."
ANSWERS = "right.npz"  # in a run's folder: whether its listener got each round right
ANSWERED = "right.json"  # hashes of what was scored, and of that file

log = logging.getLogger(__name__)


def train_runs(jobs: Sequence[Callable[[], bool]], workers: int, folder: Path) -> None:
    """Each job says whether it trained anything in `folder`."""
    trained: list[bool] = []
    with progress("Runs", len(jobs)) as report:
        for result in Parallel(workers, return_as="generator_unordered")(delayed(job)() for job in jobs):
            trained.append(result)
            report(len(trained))
    if not any(trained):
        log.warning("Nothing was trained: %s already holds what is needed, finished.", folder)
    elif not all(trained):
        log.warning("%d of the %d runs in %s were trained earlier.", trained.count(False), len(trained), folder)


def update_answers(folder: Path, rounds: Corpus, score: Callable[[], Arrays]) -> None:
    """Keeps the result of `score` in a run's folder. It is scored again if the weights or the `rounds` have changed."""
    models = [content_hash(path) for path in sorted(folder.glob("[!.]*.safetensors"))]
    inputs = digest(models, rounds.texts, rounds.objects, rounds.target, rounds.kind.tolist(), rounds.split.tolist())
    path = folder / ANSWERS
    with suppress(InputError):
        if read_json(folder / ANSWERED, "record of the answers") == [inputs, content_hash(path)]:
            return
    with atomic(path) as scratch:
        np.savez_compressed(scratch, allow_pickle=False, **score())
    write_json(folder / ANSWERED, [inputs, content_hash(path)])


def read_answers(folder: Path) -> Arrays:
    with np.load(folder / ANSWERS) as answers:
        return dict(answers)


def over_seeds_and_games(values: np.ndarray, game_ids: np.ndarray) -> Estimate:
    """The mean of `values` (seeds, rounds). The 95% interval allows for other seeds and for other pairs of players."""
    over_games = average(values.mean(axis=0), game_ids, limits=(-1, 1))  # values are gains in accuracy
    return combine(over_games, over_seeds(values.mean(axis=1) - values.mean()))


def write_report(
    path: Path,
    title: str,
    origin: str,
    tables: list[Table],
    pictures: dict[str, tuple[str, Figure]],
    credit: str = CREDIT,
) -> None:
    """Markdown at `path`, and beside it the `pictures`, which are titles and figures by file name."""
    for name, (_, picture) in pictures.items():
        with atomic(path.with_name(name)) as scratch:
            picture.savefig(scratch, dpi=100)
    shown = (f"### {heading}\n\n![{heading}]({name})\n" for name, (heading, _) in pictures.items())
    write_text(path, "\n".join([f"# {title}\n", f"{origin} {credit}\n", *map(markdown, tables), *shown]))
