"""One person's games with one agent. All state is here and on disk, so a page can be closed or doubled at will."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from cards_bench import folder as files
from cards_bench.escaping import printable
from cards_bench.play.episode import Episode
from cards_bench.play.export import corpus_round
from cards_bench.play.journal import Journal
from cards_bench.play.scenes import Json
from cards_bench.players import AgentError
from cards_bench.referee import Fault, outcomes
from cards_bench.suite import Setting
from cards_env import InputError, make_batch
from cards_env.storage import digest
from cards_env.text import WIDTH

PERSON = "person"  # in a team's name


class Stale(InputError):
    """A move was made from a page that had not caught up with the game."""


class Session:
    def __init__(self, setting: Setting, seat: str, partner: str, seed: int, journal: Journal) -> None:
        self.setting, self.seat, self.partner, self.seed, self.journal = setting, seat, partner, seed, journal
        self.batch = make_batch(setting.game, 1, False, **setting.options)
        self.team = team_of(self.batch.game.seats, seat, partner)
        self._episode: Episode | None = None

    @contextmanager
    def _playing(self) -> Iterator[Episode]:
        """After a restart, or a partner's failure, the game is rebuilt from the person's saved moves."""
        try:
            if self._episode is None:
                episode = Episode(self.batch, self.seat, self.partner, self.seed, len(self.journal.games))
                for given in self.journal.unfinished():
                    if not episode.is_over:
                        episode.move(given)
                self._episode = episode
                self._save(episode)
            yield self._episode
        except AgentError as failure:
            self._episode = None
            other, where = self.batch.game.partner_of(self.seat), f"in game {len(self.journal.games) + 1}"
            raise Fault(self.partner, other, where, failure.reason) from failure

    def state(self) -> Json:
        with self._playing() as episode:
            games = self.journal.games
            state = {
                "game": self.setting.game,
                "kind": episode.scene.kind,
                "partner": self.partner,
                "turn": self._turn(episode),
                "number": episode.number + 1,
                "played": len(games),
                "won": sum(game["won"] for game in games),
                "view": episode.scene.view(),
            }
            return state | {"end": {"won": games[-1]["won"]} | episode.scene.replay()} if episode.is_over else state

    def move(self, turn: Any, given: Any) -> Json:
        """`turn` is that of the state on which the move was made."""
        with self._playing() as episode:
            if turn != self._turn(episode) or episode.is_over:
                raise Stale("The game has moved on, in another tab.")
            if type(given) not in (int, str):
                raise InputError("A move is a whole number, or text.")
            if isinstance(given, str) and (printable(given) != given or not 0 < len(given.strip().encode()) <= WIDTH):
                raise InputError(f"A message is one line of text, of 1 to {WIDTH} bytes.")
            episode.move(given.strip() if isinstance(given, str) else given)
            self._save(episode)
        return self.state()

    def deal_again(self, turn: Any) -> Json:
        with self._playing() as episode:
            if turn != self._turn(episode) or not episode.is_over:
                raise Stale("This game is not over.")
        self._episode = None
        return self.state()

    def _turn(self, episode: Episode) -> str:
        return f"{self.name}/{episode.number}/{len(episode.moves)}"

    @property
    def name(self) -> str:
        return f"play-{digest(self.seed, self.setting.title, self.team)[:8]}"

    def _save(self, episode: Episode) -> None:
        if not episode.is_over:
            self.journal.keep(episode.moves)
            return
        record = episode.record
        record.close()
        key = {"setting": self.setting.title, "team": ",".join(self.team), "episode": episode.number}
        row = pd.DataFrame(key | {"game": self.setting.game, "channel": "open"} | outcomes(record))
        forfeited = record.replay(0)["forfeited"]
        self.journal.finish(
            {
                "won": bool(row["success"][0]),
                "row": files.csv_lines(row, files.columns(self.journal.labels, measured=True)),
                "replay": key | {"seed": self.seed} | record.replay(0),
                "round": None if forfeited else corpus_round(self.batch.rules, self.name, episode.number + 1),
            }
        )


def team_of(seats: tuple[str, ...], seat: str, partner: str) -> list[str]:
    return [PERSON if each == seat else partner for each in seats]
