"""One person's games with one agent. All state is here and on disk, so a page can be closed or doubled at will."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cards_bench import folder as files
from cards_bench.episodes import MAX_SEED
from cards_bench.escaping import printable
from cards_bench.guests import TIMEOUT
from cards_bench.planning import Plan, describe_setting
from cards_bench.play.export import corpus_round
from cards_bench.play.journal import Journal
from cards_bench.play.scenes import Json, scene_for
from cards_bench.players import Misplay, Move, Traits
from cards_bench.record import Record
from cards_bench.referee import Fault, outcomes, put, seat_player
from cards_bench.runs import RUNS, describe
from cards_bench.suite import Setting, Suite
from cards_env import Batch, CannotPlay, InputError, make_batch, make_game
from cards_env.agents import check_replays
from cards_env.errors import whole_number
from cards_env.registry import game_name, game_options, make_rules
from cards_env.storage import digest
from cards_env.streams import stream_key
from cards_env.text import WIDTH

PERSON = "person"  # in a team's name


class Stale(InputError):
    """A move was made from a page that had not caught up with the game."""


class Episode:
    """One deal. The partner moves by itself, so the episode is always either over or waiting for the person."""

    def __init__(self, batch: Batch, seat: str, partner: str, seed: int, number: int) -> None:
        self.batch, self.rules, self.game, self.seat, self.number = batch, batch.rules, batch.game, seat, number
        self.other = self.game.partner_of(seat)
        self.partner = seat_player(partner, self.game, self.other, TIMEOUT)
        self.record, self.scene = Record(self.rules), scene_for(self.game, seat)
        self.moves: list[int | str] = []  # the person's
        batch.start(seed, number)
        self.partner.reset(1, stream_key(seed, self.other, number))
        self._look(None, None)
        self._await_person()

    @property
    def is_over(self) -> bool:
        return bool(self.rules.terminated[0] or self.rules.truncated[0])

    def move(self, given: int | str) -> None:
        action = self.scene.action(given)
        self.batch.put_one(self.seat, action)
        self.moves.append(given)
        self._step({self.seat: Move([action])}, given)
        self._await_person()

    def _movers(self) -> tuple[str, ...]:
        return self.game.turns[len(self.record.actions) % len(self.game.turns)]

    def _await_person(self) -> None:
        while not self.is_over and self.seat not in self._movers():
            self._step({}, None)

    def _step(self, moves: dict[str, Move], given: int | str | None) -> None:
        live = np.ones(1, bool)
        if self.other in self._movers():
            cue = self.rules.recorded_actions(self.other) if self.partner.traits.replay else None
            moves[self.other] = self.partner.act(self.batch.observe(self.other), live.copy(), cue)
            put(self.batch, self.other, moves[self.other].actions)
        self.rules.step(live)
        self.record.add(moves, live)
        self._look(given, self.record.samples[0][-1].get(self.other, {}).get("belief"))

    def _look(self, given: int | str | None, belief: list[float] | None) -> None:
        self.scene.see(self.batch.observe_one(self.seat), given)
        self.scene.film(self.rules, belief)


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
        except Misplay as misplay:
            self._episode = None
            other, where = self.batch.game.partner_of(self.seat), f"in game {len(self.journal.games) + 1}"
            raise Fault(self.partner, other, where, misplay.reason) from misplay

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
        row = pd.DataFrame(key | {"game": self.setting.game, "channel": "open"} | outcomes(record, measured=True))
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


def _seating(
    game: str, partner: str | None, seat: str | None, given: dict[str, Any]
) -> tuple[Setting, str, str, Traits]:
    """The first setting and seat in which the partner will play, with its name. Free English is tried first."""
    if "channel" in given:
        raise InputError("People play on an open channel. Leave out the option channel.")
    refusals = []
    for options in [{"english": True} | given] * ("english" in game_options(game)) + [given]:
        rules = make_rules(game, 1, **options)
        for mine in rules.game.seats if seat is None else [rules.game.check_seat(seat)]:
            other = rules.game.partner_of(mine)
            name = partner or rules.default_partner(other)
            try:
                traits = seat_player(name, rules.game, other, TIMEOUT).traits
                if traits.replay:
                    check_replays(rules.game, [other], "open")
                    rules.recorded_actions(other)  # refuses a game that people did not play
                return Setting(game, options), mine, name, traits
            except CannotPlay as refusal:
                refusals.append(str(refusal))
    raise CannotPlay(" ".join(dict.fromkeys(refusals)))


@contextmanager
def open_session(
    game: str,
    partner: str | None = None,
    seat: str | None = None,
    out: Path | None = None,
    seed: int | None = None,
    options: dict[str, Any] | None = None,
    command: str = "",
) -> Iterator[Session]:
    """Holds the run's folder while the person plays. One that holds the same team's games is carried on."""
    setting, mine, name, traits = _seating(game_name(game), partner, seat, options or {})
    described = make_game(setting.game, **setting.options)
    other = described.partner_of(mine)
    team = team_of(described.seats, mine, name)
    description: Json = describe_setting(setting) | {"teams": {",".join(team): team}, "strangers": [], "episodes": None}
    suite = Suite(f"A person with {name}", (setting,), channels=("open",))
    identity = describe(Plan(suite, settings=[description], traits={(setting.title, name, other): traits}))
    del identity["seed"]
    identity |= {} if seed is None else {"seed": whole_number("seed", seed, 0, MAX_SEED)}
    folder = out or RUNS / f"play-{time.strftime('%Y%m%d-%H%M%S')}"
    with files.claim(folder, identity) as earlier:
        manifest = earlier or {"seed": secrets.randbits(48), "command": command, "finished": True, "failures": []}
        files.write_json(folder / files.MANIFEST, manifest := manifest | identity, indent=1)
        session = Session(setting, mine, name, manifest["seed"], Journal(folder, description["labels"]))
        session.state()
        yield session
