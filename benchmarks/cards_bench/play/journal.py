"""A person's games on disk. Each finished game is one file, from which the files of an ordinary run are made."""

from pathlib import Path
from typing import Any

from cards_bench import folder as files
from cards_bench.play.export import write_corpus

GAMES, CURRENT, CORPUS = "games", "current.json", "corpus"


class Journal:
    def __init__(self, folder: Path, labels: list[str]) -> None:
        self.folder, self.labels = folder, labels
        self.games: list[dict[str, Any]] = []
        while (path := self._next_path()).exists():
            self.games.append(files.read_saved_game(path, labels))
        self._publish()

    def _next_path(self) -> Path:
        return self.folder / GAMES / f"{len(self.games):05}.json"

    def unfinished(self) -> list[int | str]:
        """The person's moves so far in the game after the last finished one."""
        current = files.read_json(self.folder / CURRENT, "saved game") if (self.folder / CURRENT).exists() else {}
        return current["moves"] if current.get("episode") == len(self.games) else []

    def keep(self, moves: list[int | str]) -> None:
        files.write_json(self.folder / CURRENT, {"episode": len(self.games), "moves": moves})

    def finish(self, game: dict[str, Any]) -> None:
        files.write_json(self._next_path(), game)
        self.games.append(game)
        self._publish()

    def _publish(self) -> None:
        folder, games = self.folder, self.games
        files.write_csv(folder / files.EPISODES, files.columns(self.labels, True), [game["row"] for game in games])
        files.write_csv(folder / files.CONTROLS, files.columns(self.labels, False), [])
        files.write_json(folder / files.REPLAYS, [game["replay"] for game in games])
        files.write_json(folder / files.CURVES, [])
        if rounds := [game["round"] for game in games if game["round"]]:
            write_corpus(folder / CORPUS, rounds)
