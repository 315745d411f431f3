"""The runner and the `cards-bench` command. Importing this package loads no game."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cards_bench.analysis.estimates import Results
    from cards_env.files.storage import StrPath

__all__ = ["read_run"]


def read_run(folder: "StrPath") -> "Results":
    """The results in a folder that `cards-bench run` or `cards-bench play` wrote, as DataFrames."""
    from cards_bench.analysis.estimates import Results

    return Results(folder)
