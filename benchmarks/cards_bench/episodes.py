"""One team's episodes as a table, from Python."""

from collections.abc import Sequence
from typing import Any, TypeVar

import pandas as pd

from cards_bench.running.players import name_of
from cards_bench.running.referee import Match, Referee
from cards_env import Game, InputError
from cards_env.agents import AgentName
from cards_env.core.game import CHANNELS
from cards_env.core.registry import make_rules
from cards_env.errors import one_of, whole_number
from cards_env.progress import progress

EPISODES = 1000
MAX_EPISODES = 10_000_000
MAX_SEED = 2**63 - 1

Name = TypeVar("Name", bound=AgentName)


def split_team(names: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in names.split(","))


def check_team(team: tuple[Name, ...], game: Game) -> tuple[Name, ...]:
    if len(team) != len(game.seats) or not all(team):
        given = ",".join(map(name_of, team))
        raise InputError(f"A team is an agent for each seat, as {','.join(game.seats)}; {given!r} is not.")
    return team


def episodes_of(asked: int | None, deals: int | None) -> int:
    """By default a corpus's rounds are played once each, and other games 1,000 times."""
    if asked is None:
        return deals or EPISODES
    if deals is not None and whole_number("episodes", asked, 1, MAX_EPISODES) > deals:
        raise InputError(
            f"There are only {deals:,} rounds to play, not {asked:,}. Leave episodes out to play each once."
        )
    return whole_number("episodes", asked, 1, MAX_EPISODES)


def play(
    game: str,
    team: str | Sequence[AgentName],
    episodes: int | None = None,
    seed: int = 0,
    channel: str | Sequence[str] = "open",
    **options: Any,
) -> pd.DataFrame:
    """One row for each episode, and for each channel if several are given. `options` are the game's.

    `team` is "a,b", or a name or a class for each seat. The agents play in this process, so a debugger reaches them.
    """
    rules, channels = make_rules(game, 1, **options), (channel,) if isinstance(channel, str) else tuple(channel)
    for each in channels or [None]:
        one_of("channel", each, CHANNELS)
    agents = check_team(split_team(team) if isinstance(team, str) else tuple(team), rules.game)
    match = Match(rules.game.name, agents, episodes_of(episodes, rules.num_deals), seed, channels, options)
    frames = []
    with progress(f"{match.game} {match.name}", match.episodes) as report:
        for start in match.chunks:
            report(start)
            frames.append(Referee(match, None).play_chunk(start)[0])
    rows = pd.concat(frames)
    order = {channel: place for place, channel in enumerate(match.channels)}
    return rows.sort_values("channel", key=lambda channels: channels.map(order), kind="stable", ignore_index=True)
