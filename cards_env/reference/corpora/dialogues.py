"""Reads ltprg's logs of both players' messages, a file a game. Its rounds keep only the speaker's."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

COLOR_FILES = "examples/games/csv/color/utterance/*"
GRID_FILES = "examples/games/csv/colorGrids/raw/[123]/utterance/*"
PATTERNS = (COLOR_FILES, GRID_FILES)


class Message(NamedTuple):
    game_id: str
    round_number: int
    time: float
    role: str
    text: str


def is_log(path: PurePath) -> bool:
    return any(map(path.match, PATTERNS)) and not path.name.startswith(".")


def read_log(path: PurePath, content: bytes) -> Iterator[Message]:
    """Colour games are CSV. Grid games are separated by tabs, with each message as JSON in the column `obj`."""
    lines = io.StringIO(content.decode(), newline="")
    if path.match(COLOR_FILES):
        rows = list(csv.DictReader(lines))
    else:
        rows = [row | json.loads(row["obj"]) for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)]
    for row in rows:
        yield Message(row["gameid"], int(row["roundNum"]), float(row["time"]), row["sender"], row["contents"].strip())
