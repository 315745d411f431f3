"""From the flags of `cards-bench play` to a session: who sits where, and in which folder."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cards_bench import folder as files
from cards_bench.agent_process import TIMEOUT
from cards_bench.episodes import MAX_SEED
from cards_bench.identity import identify
from cards_bench.planning import Plan, describe_setting
from cards_bench.play.journal import Journal
from cards_bench.play.scenes import Json
from cards_bench.play.session import Session, team_of
from cards_bench.players import Traits
from cards_bench.referee import seat_player
from cards_bench.runs import RUNS
from cards_bench.suite import Setting, Suite
from cards_env import CannotPlay, InputError, make_game
from cards_env.agents import check_replays
from cards_env.errors import whole_number
from cards_env.registry import game_name, game_options, make_rules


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
    identity = identify(Plan(suite, settings=[description], traits={(setting.title, name, other): traits}))
    del identity["seed"]
    identity |= {} if seed is None else {"seed": whole_number("seed", seed, 0, MAX_SEED)}
    folder = out or RUNS / f"play-{time.strftime('%Y%m%d-%H%M%S')}"
    with files.claim(folder, identity) as earlier:
        manifest = earlier or {"seed": secrets.randbits(48), "command": command, "finished": True, "failures": []}
        files.write_json(folder / files.MANIFEST, manifest := manifest | identity, indent=1)
        session = Session(setting, mine, name, manifest["seed"], Journal(folder, description["labels"]))
        session.state()
        yield session
