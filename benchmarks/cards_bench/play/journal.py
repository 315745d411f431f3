"""A person's games on disk. Each finished game is one file, from which the files of an ordinary run are made."""

import csv
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cards_bench.storage import run_folder as files
from cards_bench.storage.escaping import to_cell
from cards_env import InputError
from cards_env.files.storage import read_json, write_json
from cards_env.views.page import Json, Page

GAMES, CURRENT, PARTNER_FILES = "games", "current.json", "partner_files"
PERSON = "person"  # in a team's name


class NotSaved(InputError):
    """The folder could not be written to."""


class Journal:
    """The only writer of the folder, whose lock the caller holds until `close`.

    The manifest's "team" is the person and the partner, in the order of the seats. Its "partner_versions" describe
    each state of the partner that has been seated, and games refer to them by number, from 1.
    """

    def __init__(self, folder: Path, manifest: Json, page: type[Page]) -> None:
        self.folder, self.manifest, self.page = folder, manifest, page
        self.columns = files.columns(manifest["settings"], measured=True)
        self._lock, self._is_closed = threading.Lock(), False
        paths = [path for path in (folder / GAMES).glob("*.json") if path.stem.isdecimal()]
        self.games = dict(sorted((int(path.stem), self._read_game(path)) for path in paths))

    def _read_game(self, path: Path) -> Json:
        game: Json = {"partner_versions": [1], "reward": None, "stopped": None} | files.read_saved_game(
            path, self.columns
        )
        known = range(1, len(self.manifest["partner_versions"]) + 1)
        if not game.keys() >= {"won", "replay", "round"} or any(each not in known for each in game["partner_versions"]):
            raise InputError(f"The saved game {path} is corrupt, or belongs to another folder.")
        return game

    @property
    def next_number(self) -> int:
        return max(self.games, default=-1) + 1

    def unfinished(self) -> tuple[list[int | str], list[Json]]:
        """The person's moves and the partner's replies so far, in the game after the last finished one."""
        path = self.folder / CURRENT
        match read_json(path, "saved game") if path.exists() else {"episode": None}:
            case {"episode": number} if number != self.next_number:
                return [], []
            case {"moves": list(moves)} as current:
                return moves, current.get("replies") or []  # format 1 did not keep the replies
        raise InputError(f"The saved game {path} is corrupt: it has no moves.")

    def keep(self, moves: list[int | str], replies: list[Json]) -> None:
        with self._writing():
            write_json(self.folder / CURRENT, {"episode": self.next_number, "moves": moves, "replies": replies})

    def finish(self, game: Json) -> None:
        number = self.next_number
        path = self.folder / GAMES / f"{number:05}.json"
        with self._writing():
            if path.exists():
                raise NotSaved(f"{path} already holds a game, which stays. Stop the server, and start it again.")
            write_json(path, game)
            self.games = self.games | {number: game}  # a new dict, since other threads read it

    def add_partner_version(self, description: Json) -> int:
        manifest = self.manifest | {"partner_versions": [*self.manifest["partner_versions"], description]}
        with self._writing():
            write_json(self.folder / files.MANIFEST, manifest, indent=1)
        self.manifest = manifest
        return len(manifest["partner_versions"])

    def partner_files(self, version: int) -> Json:
        return read_json(self.folder / PARTNER_FILES / f"{version}.json", "list of the partner's files")

    def keep_partner_files(self, version: int, content: Json) -> None:
        with self._writing():
            write_json(self.folder / PARTNER_FILES / f"{version}.json", content)

    def publish(self) -> None:
        """Writes the run's files. Games with different versions of the partner are those of different teams."""
        folder, games, versions = self.folder, list(self.games.values()), self.manifest["partner_versions"]
        played = list(dict.fromkeys(tuple(game["partner_versions"]) for game in games)) or [(len(versions),)]
        teams: dict[tuple[int, ...], list[str]] = {}
        agents: Json = {}
        for numbers in played:
            suffix = f" (version {'+'.join(map(str, numbers))})" if len(played) > 1 or len(numbers) > 1 else ""
            teams[numbers] = [name if name == PERSON else name + suffix for name in self.manifest["team"]]
            agents |= {name: versions[numbers[-1] - 1]["agent"] for name in teams[numbers] if name != PERSON}
        named = [(game, ",".join(teams[tuple(game["partner_versions"])])) for game in games]
        setting = self.manifest["settings"][0] | {"teams": {",".join(team): team for team in teams.values()}}
        self.manifest |= {"settings": [setting], "agents": agents}
        rows = [_with_cell(game["row"], self.columns.index("team"), name) for game, name in named]
        # A replay is played to the end of its game, which one that was stopped early does not reach.
        replays = [game["replay"] | {"team": name} for game, name in named if not game["stopped"]]
        with self._writing():
            files.write_csv(folder / files.EPISODES, self.columns, rows)
            write_json(folder / files.MANIFEST, self.manifest, indent=1)
            files.write_csv(folder / files.CONTROLS, files.columns([setting], measured=False), [])
            write_json(folder / files.REPLAYS, replays)
            write_json(folder / files.CURVES, [])
            if exports := [game["round"] for game in games if game["round"]]:
                self.page.write_exports(folder, exports)

    def close(self) -> None:
        """Waits for a write that has begun. No thread can write after this, however late its partner answers."""
        self._is_closed = True
        with self._lock:
            pass

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._lock:
            if self._is_closed:
                raise NotSaved("The server has stopped.")
            try:
                yield
            except OSError as error:
                raise NotSaved(f"Cannot save in {self.folder}: {error.strerror}. Mend that, and try again.") from None


def _with_cell(row: str, index: int, text: str) -> str:
    (cells,), line = csv.reader(io.StringIO(row)), io.StringIO()
    cells[index] = to_cell(text)
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()
