"""Plays one team on a stretch of numbered deals, on each channel, and writes a row for each episode."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from cards_bench.agent_process import AgentProcess, build_player
from cards_bench.measures import measure
from cards_bench.players import NOWHERE, SAMPLES, AgentError, Move, Player, name_of
from cards_bench.record import Record
from cards_env import Batch, Game, InputError, make_batch, make_game
from cards_env.agents import AgentName, check_replays
from cards_env.storage import Arrays
from cards_env.streams import stream_key

CHUNK = 1000  # episodes that are played, stored and resumed together. Fixed, so that no row depends on the workers.
PLAIN_AT_ONCE = 50  # games in play when an agent has no batched form, and so needs an instance for each


@dataclass(frozen=True)
class Match:
    """One team in one setting."""

    game: str
    team: tuple[AgentName, ...]  # in the order of the game's seats
    episodes: int
    seed: int
    channels: tuple[str, ...]
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return ",".join(map(name_of, self.team))

    @property
    def chunks(self) -> range:
        """The first episode of each."""
        return range(0, self.episodes, CHUNK)


class Fault(InputError):
    """An agent broke the protocol. `episodes` says where, and `trace` holds its traceback, if it has one."""

    def __init__(self, agent: str, seat: str, episodes: str, reason: str, trace: str = "") -> None:
        super().__init__(agent, seat, episodes, reason, trace)
        self.agent, self.seat, self.episodes, self.reason, self.trace = agent, seat, episodes, reason, trace

    def __str__(self) -> str:
        return f"{self.agent} as {self.seat}, {self.episodes}, {self.reason}"


def seat_player(name: AgentName, game: Game, seat: str, timeout: float | None) -> Player | AgentProcess:
    try:
        return build_player(name, game, seat, timeout)
    except InputError:
        raise
    except Exception as error:
        failure = AgentError.of(error, NOWHERE)
        raise Fault(name_of(name), seat, "while being built", failure.reason, failure.trace) from error


def playable_channels(channels: tuple[str, ...], game: Game, replayed: list[str]) -> tuple[str, ...]:
    """A team that ends in a recorded answer has no controls."""
    return ("open",) if check_replays(game, replayed, "open" if "open" in channels else channels[0]) else channels


class Referee:
    """Seats a team. `timeout` is for agent processes; with None, every agent plays in this process."""

    def __init__(self, match: Match, timeout: float | None) -> None:
        self.match = match
        self.batch = cache(lambda size, channel: make_batch(match.game, size, False, channel=channel, **match.options))
        self.game = game = make_game(match.game, **match.options)
        self.names = dict(zip(game.seats, match.team, strict=True))
        self.players = {seat: seat_player(name, game, seat, timeout) for seat, name in self.names.items()}
        replayed = [seat for seat, player in self.players.items() if player.traits.replay]
        self.channels = playable_channels(match.channels, game, replayed)

    def play_chunk(self, start: int) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
        """The chunk's rows, and replays of its first episodes."""
        stop = min(start + CHUNK, self.match.episodes)
        width = CHUNK if all(player.traits.batched for player in self.players.values()) else PLAIN_AT_ONCE
        frames, replays = [], []
        with threadpool_limits(1):  # sums split over threads round differently, which could turn a tie
            for first in range(start, stop, width):
                size = min(width, stop - first)
                # A lone episode could only be scrambled with itself.
                records = self.play_channels(first, max(size, 1 + ("scrambled" in self.channels)))
                for channel in self.channels:
                    frames.append(pd.DataFrame(self._columns(first, channel, records))[:size])
                if first == 0 and "open" in self.channels:
                    replays = [
                        {"episode": index} | records["open"].replay(index) for index in range(min(size, SAMPLES))
                    ]
        return pd.concat(frames, ignore_index=True), replays

    def play_channels(self, first: int, size: int) -> dict[str, Record]:
        records: dict[str, Record] = {}
        if "open" in self.channels or "scrambled" in self.channels:
            records["open"] = self._play(self.batch(size, "open"), first, "open", None)
        for channel in ("muted", "scrambled"):
            if channel in self.channels:
                records[channel] = self._play(self.batch(size, "muted"), first, channel, records.get("open"))
        return records

    def _play(self, batch: Batch, first: int, channel: str, opened: Record | None) -> Record:
        """Every channel gives a seat the same random stream, so its episodes are twins until a message parts them."""
        rules, game, record = batch.rules, self.game, Record(batch.rules)
        batch.start(self.match.seed, first)
        live, step = batch.live.copy(), 0
        try:
            for seat, player in self.players.items():
                player.reset(batch.num_envs, stream_key(self.match.seed, seat, first))
            while live.any():
                moves: dict[str, Move] = {}
                for seat in game.turns[step % len(game.turns)]:
                    if opened is not None and step == 0 and game.max_cycles == 1 and len(game.turns) > 1:
                        moves[seat] = opened.opening[seat]  # its only move, made before any message: the same again
                    else:
                        cue = rules.recorded_actions(seat) if self.players[seat].traits.replay else None
                        moves[seat] = self.players[seat].act(batch.observe(seat), live.copy(), cue)
                    put(batch, seat, moves[seat].actions)
                rules.step(live)
                record.add(moves, live)
                if channel == "scrambled" and opened is not None:
                    for speaker in opened.speech[0]:
                        rules.overhear(speaker, opened.heard_from(speaker, step, shift=1))
                live, step = live & ~(rules.terminated | rules.truncated), step + 1
        except AgentError as failure:
            several = failure.index == NOWHERE and batch.num_envs > 1
            where = (
                f"episodes {first} to {first + batch.num_envs - 1}"
                if several
                else f"episode {first + max(failure.index, 0)}"
            )
            where += f" ({channel})" * (channel != "open")
            raise Fault(name_of(self.names[seat]), seat, f"in {where}", failure.reason, failure.trace) from failure
        record.close()
        return record

    def _columns(self, first: int, channel: str, records: dict[str, Record]) -> dict[str, Any]:
        head = {"game": self.game.name, "team": self.match.name, "channel": channel}
        episodes = first + np.arange(records[channel].rules.num_envs)
        return head | {"episode": episodes} | outcomes(records[channel], channel == "open", records.get("muted"))


def outcomes(record: Record, measured: bool, muted: Record | None = None) -> Arrays:
    """The columns of a finished record. Those about one seat end with its number."""
    game = record.rules.game
    columns = dict(record.results)
    for number, seat in enumerate(game.seats):
        if measured and seat in record.speech[0]:
            columns |= {f"{name}_{number}": column for name, column in measure(record, muted, seat).items()}
        if seat in record.unparsed:
            columns[f"unparsed_{number}"] = record.unparsed[seat]
    return columns


def put(batch: Batch, seat: str, actions: Any) -> None:
    """Stores a seat's actions, or says in which game the first bad one is."""
    try:
        batch.put(seat, actions)
    except InputError as error:
        raise AgentError(f"broke a rule. {error}", _first_bad(batch, seat, actions)) from None


def _first_bad(batch: Batch, seat: str, actions: Any) -> int:
    listed = isinstance(actions, list | tuple) or (isinstance(actions, np.ndarray) and actions.ndim > 0)
    for index, action in enumerate(actions if listed and len(actions) == batch.num_envs else []):
        try:
            batch.put_one(seat, action, index)
        except InputError:
            return index
    return NOWHERE
