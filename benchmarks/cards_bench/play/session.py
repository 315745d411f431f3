"""One person's games with one agent. All state is here and on disk, so a page can be closed or doubled at will."""

import logging
import threading
from typing import Any

import pandas as pd

from cards_bench.play.episode import Episode
from cards_bench.play.journal import CURRENT, Journal
from cards_bench.play.partner import Partner
from cards_bench.play.versions import Versions
from cards_bench.running.players import AgentError
from cards_bench.running.referee import Fault
from cards_bench.storage import run_folder as files
from cards_bench.storage.escaping import printable
from cards_bench.suite import Setting
from cards_env import InputError, make_batch
from cards_env.files.storage import digest
from cards_env.text import WIDTH
from cards_env.views.page import Json

log = logging.getLogger(__name__)


class Stale(InputError):
    """A request came from a page that had not caught up with the game."""


class Session:
    """The partner moves on a thread of its own, so the page is answered while it thinks.

    Each public method takes the `turn` of the state on which the person acted, and returns the new state. It waits for
    the partner for at most `patience` seconds, or for as long as it takes if that is None.
    """

    def __init__(self, setting: Setting, seat: str, partner: Partner, journal: Journal) -> None:
        self.setting, self.seat, self.partner, self.journal = setting, seat, partner, journal
        self.seed, self.team = journal.manifest["seed"], journal.manifest["team"]
        self.name = f"play-{digest(self.seed, setting.title, self.team)[:8]}"
        self.batch = make_batch(setting.game, 1, False, **setting.options)
        self.is_waiting = False  # for the partner's thread, which alone changes the episode meanwhile
        self._changed = threading.Condition()
        self._failure: str | None = None  # why the game is paused, until the person tries again or gives up
        self._versions = Versions(journal, partner)
        journal.publish()
        self._deal()

    def state(self, patience: float | None = None) -> Json:
        with self._changed:
            self._changed.wait_for(lambda: not self.is_waiting, patience)
            episode, games = self._episode, list(self.journal.games.values())
            rewards = [game["reward"] for game in games if game["reward"] is not None]
            state = {
                "session": self.name,
                "game": self.setting.game,
                "outcome": self.batch.game.outcome,
                "partner": self.partner.name,
                "version": self._versions.number,
                "turn": self._turn,
                "number": episode.number + 1,
                "played": len(games),
                "won": sum(game["won"] for game in games),
                "meanReward": round(sum(rewards) / len(rewards), 3) if rewards else None,
                "myTurn": self._is_persons_turn,
                "waiting": self.is_waiting,
                "failure": self._failure,
                "over": episode.is_over,
                "unplayed": episode.unplayed_move,
                "unreadable": episode.unreadable_turns,
                "view": episode.page.view(),
            }
            return state | {"end": self._end | episode.page.ending()} if self._end else state

    def move(self, turn: Any, move: Any, patience: float | None = None) -> Json:
        with self._changed:
            self._check(turn, self._is_persons_turn)
            if type(move) not in (int, str):
                raise InputError("A move is a whole number, or text.")
            if isinstance(move, str):
                if printable(move) != move or not 0 < len(move.strip().encode()) <= WIDTH:
                    raise InputError(f"A message is one line of text, of 1 to {WIDTH} bytes.")
                move = move.strip()
            episode = self._episode
            episode.check(move)
            self.journal.keep([*episode.moves, move], episode.replies)
            episode.moves.append(move)
            self._resume()
        return self.state(patience)

    def give_up(self, turn: Any, patience: float | None = None) -> Json:
        with self._changed:
            self._check(turn, not self._episode.is_over)
            self._episode.stopped = "given up"
            self._resume()
        return self.state(patience)

    def retry(self, turn: Any, patience: float | None = None) -> Json:
        with self._changed:
            self._check(turn, self._failure is not None)
            self._resume()
        return self.state(patience)

    def deal_again(self, turn: Any, patience: float | None = None) -> Json:
        with self._changed:
            self._check(turn, self._end is not None and self._failure is None)
            self._deal()
        return self.state(patience)

    @property
    def _turn(self) -> str:
        return f"{self.name}/{self._episode.number}/{len(self._episode.moves)}"

    @property
    def _is_persons_turn(self) -> bool:
        return not self.is_waiting and self._failure is None and self._episode.awaits_person

    def _check(self, turn: Any, is_allowed: bool) -> None:
        if turn != self._turn or self.is_waiting or not is_allowed:
            raise Stale("The game has moved on, perhaps in another tab.")

    def _deal(self) -> None:
        saved, number = self.journal.unfinished(), self.journal.next_number
        try:
            self._episode = Episode(self.batch, self.seat, self.seed, number, *saved)
        except (InputError, LookupError, TypeError, AttributeError) as error:
            if not any(saved):
                raise
            raise InputError(f"The saved game {self.journal.folder / CURRENT} is corrupt: {error}") from None
        self._end: Json | None = None
        self._resume()

    def _resume(self) -> None:
        self.is_waiting, self._failure = True, None
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        failure = None
        try:
            self._play_on(self._episode)
        except InputError as error:
            failure = str(error)
        except Exception as error:  # a fault in the game's code must not leave the page waiting
            log.exception("The game cannot go on.")
            failure = f"The game cannot go on: {error!r:.300}. The terminal has the traceback."
        with self._changed:
            self.is_waiting, self._failure = False, failure
            self._changed.notify_all()

    def _play_on(self, episode: Episode) -> None:
        """Plays until the person is to move, or the game is over and saved. After a failure it can be called again."""
        kept = len(episode.partner_saw)
        while True:
            if len(episode.replies) > kept and not episode.is_over:  # a reply is on disk before it is played
                self.journal.keep(episode.moves, episode.replies)
                kept = len(episode.replies)
            with self._changed:
                episode.advance()
            if not episode.awaits_partner:
                break
            self._ask_partner(episode)
        if episode.is_over:
            if episode.number not in self.journal.games:
                self.journal.finish(self._finished(episode))
            self.journal.publish()

    def _ask_partner(self, episode: Episode) -> None:
        partner = self.partner
        try:
            self._versions.update()
            episode.replies.append(partner.reply(episode, self.seed) | {"version": self._versions.number})
            self._versions.note_files()
        except AgentError as error:
            fault = Fault(partner.name, partner.seat, f"in game {episode.number + 1}", error.reason)
            if partner.is_built:  # or it was ended on purpose, as the server stopped
                log.warning("%s", printable(f"{fault}\n{error.trace}".strip(), keep_lines=True))
            partner.close()
            raise fault from error

    def _finished(self, episode: Episode) -> Json:
        """The game as it is saved. Its end is shown from now on, even if saving fails."""
        columns, replay = episode.results()
        key = {"setting": self.setting.title, "team": ",".join(self.team), "episode": episode.number}
        row = pd.DataFrame(key | {"game": self.setting.game, "channel": "open"} | columns)
        result = {"won": bool(row["success"][0]), "reward": round(float(row["reward"][0]), 3)}
        self._end = result | {"moves": int(row["moves"][0]), "stopped": episode.stopped}
        versions = sorted({reply["version"] for reply in episode.replies}) or [self._versions.number]
        game_id = self.name + "".join(f"-v{number}" for number in versions if number > 1)
        return self._end | {
            "partner_versions": versions,
            "row": files.csv_lines(row, self.journal.columns),
            "replay": key | {"seed": self.seed} | replay,
            "round": None if episode.stopped else episode.page.export(self.batch.rules, game_id, episode.number + 1),
            "person": episode.moves,
            "replies": episode.replies,
        }
