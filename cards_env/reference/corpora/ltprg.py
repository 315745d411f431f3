"""Reads the files of github.com/forkunited/ltprg: a round a line as JSON, and a file that splits the games."""

import json
import lzma
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

import numpy as np

from cards_env.errors import InputError
from cards_env.reference.contexts import CONDITIONS
from cards_env.reference.corpora.rounds import HSL_LIMITS, SPLITS, Reading, Round
from cards_env.reference.game import MAX_OBJECTS

SPLITS_FILE = "examples/games/splits/colorGrids_merged"
ROUNDS_FOLDER = "examples/games/json/colorGrids/merged/sua_speaker"
ARCHIVES = (".tar", ".tar.xz", ".tar.gz", ".tgz")
SOURCES = {"color3": "color", "grid3": "grid"}
MAX_UNPACKED_BYTES = 1_000_000_000
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


def tree_files(root: Path) -> list[Path]:
    files = sorted(path for path in (root / ROUNDS_FOLDER).glob("*") if _wanted(path))
    if not files:
        raise InputError(f"The folder {root} is not the ltprg corpus: it has no files in {ROUNDS_FOLDER}.")
    return [root / SPLITS_FILE, *files]


def read_tree(root: Path, max_bytes: int) -> Reading:
    return _read(root, ((path, path.read_bytes()) for path in tree_files(root)))


def read_archive(path: Path, max_bytes: int) -> Reading:
    def members(archive: tarfile.TarFile) -> Iterator[tuple[PurePath, bytes]]:
        for member in archive:
            if member.size > max_bytes or member.offset_data > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"The archive {path} is too large: the limits are {max_bytes:,} bytes a file "
                    f"and {MAX_UNPACKED_BYTES:,} in all."
                )
            if member.isfile() and _wanted(PurePath(member.name)) and (file := archive.extractfile(member)):
                yield PurePath(member.name), file.read()

    try:
        with tarfile.open(path) as archive:
            return _read(path, members(archive))
    except (tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError) as error:
        raise InputError(f"The archive {path} is corrupt: {str(error).splitlines()[0].rstrip(':')}.") from None


def _wanted(path: PurePath) -> bool:
    return path.match(SPLITS_FILE) or (path.parent.match(ROUNDS_FOLDER) and path.name.isdigit())


def _read(source: Path, files: Iterable[tuple[PurePath, bytes]]) -> Reading:
    rounds: list[Round] = []
    splits: dict[str, str] = {}
    for name, content in files:
        place = str(name)
        try:
            if name.match(SPLITS_FILE):
                parts = json.loads(content)["parts"]
                splits = {game: split for split in SPLITS for game in parts[split]}
                continue
            for number, line in enumerate(content.splitlines(), 1):
                place = f"line {number} of {name}"
                if line.strip():
                    rounds.append(_round(json.loads(line)))
        except MALFORMED as error:
            raise InputError(f"The corpus {source} is corrupt at {place}: {type(error).__name__} {error}.") from None
    if unsplit := {round_.game_id for round_ in rounds} - splits.keys():
        raise InputError(f"The corpus {source} does not list the game {min(unsplit)} in {SPLITS_FILE}.")
    if len(counts := sorted({len(round_.objects) for round_ in rounds})) > 1:
        raise InputError(f"The corpus {source} mixes rounds of {counts[0]} and of {counts[1]} objects.")
    return Reading([round_._replace(split=splits[round_.game_id]) for round_ in rounds])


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
        messages=[utterance["contents"].strip() for utterance in record["utterances"]],
        objects=objects,
        target=places.index(state["target"]),
        clicked=places.index(state["listenerOrder"][places.index(record["action"]["action"]["lClicked"])]),
    )
