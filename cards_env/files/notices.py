"""What a reader tells the user about a file that it could read only by mending it or by leaving a part out."""

import logging
from collections.abc import Sequence
from functools import cache

MAX_LISTED = 20

log = logging.getLogger(__name__)


@cache
def notify(message: str) -> None:
    """Logs a warning, which goes to standard error by default. A file is read many times, so repeats are dropped."""
    log.warning(message)


def listed(items: Sequence[str]) -> str:
    """An indented line for each of the first items, to follow a colon."""
    more = [f"… and {len(items) - MAX_LISTED:,} more."] if len(items) > MAX_LISTED else []
    return "".join(f"\n  {item}" for item in [*items[:MAX_LISTED], *more])
