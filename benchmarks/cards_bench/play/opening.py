"""From the flags of `cards-bench play` to a session: who sits where, and in which folder."""

import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from cards_bench.episodes import MAX_SEED
from cards_bench.play.journal import PERSON, Journal
from cards_bench.play.partner import Partner
from cards_bench.play.session import Session
from cards_bench.running.agent_process import TIMEOUT, close_processes
from cards_bench.running.planning import Plan, describe_setting
from cards_bench.runs import RUNS
from cards_bench.storage import run_folder as files
from cards_bench.storage.identity import identify
from cards_bench.suite import Setting, Suite
from cards_env import CannotPlay, InputError
from cards_env.agents import check_replays
from cards_env.core.registry import game_name, make_rules, registered
from cards_env.errors import whole_number
from cards_env.files import folders
from cards_env.views.page import Json, Page, page_class


@contextmanager
def open_session(
    game: str,
    partner: str | None = None,
    seat: str | None = None,
    out: Path | None = None,
    seed: int | None = None,
    options: dict[str, Any] | None = None,
    command: str = "",
    timeout: float = TIMEOUT,
) -> Iterator[Session]:
    """Holds the run's folder while the person plays. One that holds the same team's games is carried on."""
    folder = out or RUNS / f"play-{time.strftime('%Y%m%d-%H%M%S')}"
    same_seed = {} if seed is None else {"seed": whole_number("seed", seed, 0, MAX_SEED)}
    with ExitStack() as stack:
        stack.callback(close_processes)
        before = _read_earlier(folder) if (folder / files.MANIFEST).is_file() else None
        setting, agent = _seating(game_name(game), partner, seat, options or {}, before, timeout)
        manifest = _new_manifest(setting, agent, command) | same_seed
        must_match = _what_is_played(manifest) | same_seed
        if earlier := stack.enter_context(folders.claim(folder, files.MANIFEST, must_match, read=_read_earlier)):
            manifest |= {key: earlier[key] for key in ("seed", "command", "partner_versions")}
        journal = Journal(folder, manifest, page_class(agent.game))
        stack.callback(agent.close)
        stack.callback(journal.close)
        yield Session(setting, agent.game.partner_of(agent.seat), agent, journal)


def _seating(
    game: str, partner: str | None, seat: str | None, given: Json, before: Json | None, timeout: float
) -> tuple[Setting, Partner]:
    """The first options and seat with which the partner will play. Those of the folder's earlier games come first."""
    if "channel" in given:
        raise InputError("People play on an open channel. Leave out the option channel.")
    preferred = (registered(game, "page") or Page).preferred_options | given
    choices = [preferred] if preferred == given else [preferred, given]
    refusals = []
    for options in sorted(choices, key=lambda options: before is not None and options != before["options"]):
        rules = make_rules(game, 1, **options)
        seats = rules.game.seats if seat is None else (rules.game.check_seat(seat),)
        for mine in sorted(seats, key=lambda mine: before is not None and mine != before["seat"]):
            other = rules.game.partner_of(mine)
            try:
                agent = Partner(partner or rules.default_partner(other), rules.game, other, timeout)
                if agent.player.traits.replay:
                    check_replays(rules.game, [other], "open")
                    rules.recorded_actions(other)  # refuses a game that people did not play
                return Setting(game, options), agent
            except CannotPlay as refusal:
                refusals.append(str(refusal))
    raise CannotPlay(" ".join(dict.fromkeys(refusals)))


def _new_manifest(setting: Setting, partner: Partner, command: str) -> Json:
    team = [partner.name if seat == partner.seat else PERSON for seat in partner.game.seats]
    description = describe_setting(setting)
    description |= {"teams": {",".join(team): team}, "strangers": [], "episodes": None}
    suite = Suite(f"A person with {partner.name}", (setting,), seed=secrets.randbits(48), channels=("open",))
    own = {"command": command, "finished": True, "failures": [], "team": team, "partner_versions": []}
    return identify(Plan(suite, settings=[description])) | own


def _what_is_played(manifest: Json) -> Json:
    """What all games of a folder share. The partner's code and this package's may change between them."""
    setting, team = manifest["settings"][0], manifest["team"]
    seat = setting["seats"][team.index(PERSON)]
    shared = {key: setting[key] for key in ("game", "options", "fingerprint")}
    return shared | {"seat": seat, "partner": team[1 - team.index(PERSON)], "inputs": manifest["inputs"]}


def _read_earlier(folder: Path) -> Json:
    """What the folder's manifest says was played, and what later games take over from it."""
    manifest = files.read_manifest(folder)
    try:
        if manifest["settings"][0]["episodes"] is not None:
            raise InputError(f"{folder} holds a run of agents, not a person's games. Choose another folder.")
        if "partner_versions" not in manifest:  # such a folder knew only one
            ((team,), (agent,)) = manifest["settings"][0]["teams"].values(), manifest["agents"].values()
            manifest |= {"team": team, "partner_versions": [{"agent": agent, "versions": manifest["versions"]}]}
            # It hashed a folder of input in another way, so that one has to be taken on trust.
            manifest["inputs"] |= {
                path: folders.content_hash(path) for path in manifest["inputs"] if Path(path).is_dir()
            }
        return _what_is_played(manifest) | {key: manifest[key] for key in ("seed", "command", "partner_versions")}
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"The run file {folder / files.MANIFEST} is corrupt: {error!r}.") from None
