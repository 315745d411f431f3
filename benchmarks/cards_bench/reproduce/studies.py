"""What the studies share: runs side by side, intervals over seeds and games, and a report."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from matplotlib.figure import Figure

from cards_bench.report.markup import markdown
from cards_bench.statistics import Estimate, average, combine, over_seeds
from cards_bench.tables import Table
from cards_env.progress import progress
from cards_env.storage import atomic, write_text

NAMES = {"color": "colours", "grid": "grids"}
CREDIT = "Colours: Monroe, Hawkins, Goodman and Potts 2017. Grids: McDowell and Goodman 2019."


def side_by_side(jobs: Sequence[Callable[[], None]], workers: int) -> None:
    with progress("Runs", len(jobs)) as report:
        for done, _ in enumerate(Parallel(workers, return_as="generator_unordered")(delayed(job)() for job in jobs)):
            report(done + 1)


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
