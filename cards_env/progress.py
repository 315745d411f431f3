"""One progress display for all long work. It goes to standard error, and jobs may nest."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

LOG_EVERY = 10.0  # seconds between lines where there is no terminal to redraw


@cache
def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[note]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[..., None]]:
    """Yields `report(done, note="")`. A terminal gets a bar, and a log gets a line now and then."""
    display = _display()
    task = display.add_task(title, total=total, note="")
    logged = time.monotonic()

    def report(done: float, note: str = "") -> None:
        nonlocal logged
        display.update(task, completed=done, note=note)
        if not display.console.is_terminal and time.monotonic() - logged > LOG_EVERY:
            logged = time.monotonic()
            display.console.print(f"{title}: {min(done / total, 1):.0%} {note}", markup=False, highlight=False)

    if display.console.is_terminal:
        display.start()
    try:
        yield report
    finally:
        display.remove_task(task)
        if display.console.is_terminal and not display.tasks:
            display.stop()
