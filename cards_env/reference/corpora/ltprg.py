"""Reads the files of github.com/forkunited/ltprg: a round a line as JSON, and a file that splits the games."""

import csv
import json
import lzma
import math
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

import numpy as np

from cards_env.errors import InputError
from cards_env.reference.contexts import CONDITIONS
from cards_env.reference.corpora import dialogues
from cards_env.reference.corpora.rounds import HSL_LIMITS, ROLES, SPLITS, Reading, Round, Turn
from cards_env.reference.game import MAX_OBJECTS

SPLITS_FILE = "examples/games/splits/colorGrids_merged"
ROUNDS_FOLDER = "examples/games/json/colorGrids/merged/sua_speaker"
ARCHIVES = (".tar", ".tar.xz", ".tar.gz", ".tgz")
SOURCES = {"color3": "color", "grid3": "grid"}
MAX_UNPACKED_BYTES = 1_000_000_000
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, csv.Error)


def tree_files(root: Path) -> list[Path]:
    patterns = (SPLITS_FILE, f"{ROUNDS_FOLDER}/*", *dialogues.PATTERNS)
    return [path for pattern in patterns for path in sorted(root.glob(pattern)) if _wanted(path)]


def read(sources: Sequence[Path], max_bytes: int) -> Reading:
    """The rounds in these folders or archives, as if they were one folder. The first must hold the rounds."""
    source, records, splits = sources[0], [], {}
    logged: list[dialogues.Message] = []
    for name, content in (file for each in sources for file in _files(each, max_bytes)):
        place = str(name)
        try:
            if name.match(SPLITS_FILE):
                parts = json.loads(content)["parts"]
                splits = {game: split for split in SPLITS for game in parts[split]}
            elif dialogues.is_log(name):
                logged += dialogues.read_log(name, content)
            else:
                for number, line in enumerate(content.splitlines(), 1):
                    place = f"line {number} of {name}"
                    if line.strip():
                        record = json.loads(line)
                        records.append((_round(record), float(record["action"].get("time", math.inf))))
        except MALFORMED as error:
            raise InputError(f"The corpus {source} is corrupt at {place}: {type(error).__name__} {error}.") from None
    if not records:
        raise InputError(f"{source} is not the ltprg corpus: it has no rounds in {ROUNDS_FOLDER}.")
    if len(sources) > 1 and not logged:
        raise InputError(f"{sources[-1]} holds no dialogues: it has no files like {' or '.join(dialogues.PATTERNS)}.")
    games = {round_.game_id for round_, _ in records}
    if unsplit := games - splits.keys():
        raise InputError(f"The corpus {source} does not list the game {min(unsplit)} in {SPLITS_FILE}.")
    if len(counts := sorted({len(round_.objects) for round_, _ in records})) > 1:
        raise InputError(f"The corpus {source} mixes rounds of {counts[0]} and of {counts[1]} objects.")
    rounds = [round_._replace(split=splits[round_.game_id]) for round_ in _with_listeners(records, logged)]
    unlogged = len(games - {message.game_id for message in logged}) if logged else 0
    note = f"the listener's turns of {unlogged:,} games are missing. `cards-bench data fetch` gets them"
    return Reading(rounds, notes=[note] if unlogged else [])


def _files(source: Path, max_bytes: int) -> Iterator[tuple[PurePath, bytes]]:
    if source.is_dir():
        yield from ((path, path.read_bytes()) for path in tree_files(source))
        return
    try:
        with tarfile.open(source) as archive:
            for member in archive:
                if member.size > max_bytes or member.offset_data > MAX_UNPACKED_BYTES:
                    raise InputError(
                        f"The archive {source} is too large: the limits are {max_bytes:,} bytes a file "
                        f"and {MAX_UNPACKED_BYTES:,} in all."
                    )
                if member.isfile() and _wanted(PurePath(member.name)) and (file := archive.extractfile(member)):
                    yield PurePath(member.name), file.read()
    except (tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError) as error:
        raise InputError(f"The archive {source} is corrupt: {str(error).splitlines()[0].rstrip(':')}.") from None


def _wanted(path: PurePath) -> bool:
    is_rounds = path.parent.match(ROUNDS_FOLDER) and path.name.isdigit()
    return is_rounds or path.match(SPLITS_FILE) or dialogues.is_log(path)


def _with_listeners(records: list[tuple[Round, float]], logged: list[dialogues.Message]) -> Iterator[Round]:
    """Each round, which comes with the time of its click, with the listener's messages among its speaker's."""
    logs = defaultdict(list)
    for message in sorted(dict.fromkeys(logged), key=lambda message: message.time):
        logs[message.game_id, message.round_number].append(message)
    for round_, clicked in records:
        turns = list(round_.turns)
        for place, message in enumerate(logs[round_.game_id, round_.number]):
            if message.role == "listener" and message.time <= clicked:
                turns.insert(place, Turn("listener", message.text))
        yield round_._replace(turns=turns)


def _turn(utterance: dict) -> Turn:
    return Turn(ROLES[ROLES.index(utterance.get("sender", "speaker"))], utterance["contents"].strip())


def _round(record: dict) -> Round:
    state = record["state"]["state"]
    objects = np.array([[cell["color"] for cell in thing["shapes"]] for thing in state["objs"]], np.int16)
    places = range(len(objects))
    if (
        not 2 <= len(places) <= MAX_OBJECTS
        or objects.shape[1:] != (9, 3)
        or ((objects < 0) | (objects > HSL_LIMITS)).any()
    ):
        raise ValueError(f"a round needs 2 to {MAX_OBJECTS} objects of nine HSL colours")
    return Round(
        game_id=str(record["gameid"]),
        number=int(record["roundNum"]),
        kind=SOURCES[state["condition"]["source"]],
        split="",
        condition=CONDITIONS.index(state["condition"]["name"].lower()),
        turns=list(map(_turn, record["utterances"])),
        objects=objects,
        target=places.index(state["target"]),
        clicked=places.index(state["listenerOrder"][places.index(record["action"]["action"]["lClicked"])]),
    )
