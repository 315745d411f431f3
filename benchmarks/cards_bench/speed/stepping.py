"""Tables of steps a second."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from cards_bench.analysis.tables import NOTHING, Cell, Table
from cards_bench.speed import loops
from cards_bench.speed.loops import Setting
from cards_bench.speed.peers import GAMES_AT_ONCE
from cards_bench.speed.timing import Lap, Timer, interleaved, peers_in, run_for, total
from cards_env import CannotPlay, make_agent
from cards_env.agents import installed_agents
from cards_env.core.registry import game_options
from cards_env.progress import progress

SIZES = (1, 64, GAMES_AT_ONCE)
REPEATS = 9
SLOWEST_CALL = 50  # allowances: a partner that would need longer for one call of the next size is not timed there
NEED_SETTING_UP = ("llm", "sb3")  # an endpoint, and a model of the user's
PEERS = {"mpe2": "simple_speaker_listener", "jaxmarl": "switch_riddle", "vmas": "simple_speaker_listener"}
UNIT = "Steps a CPU second. A step is a move of both seats, or a whole reference round. Resets are included."


def rate(per_second: float) -> Cell:
    """To three figures."""
    scale, unit = (1e6, " M") if per_second >= 1e6 else (1e3, " k") if per_second >= 1e3 else (1, "")
    return Cell(f"{float(f'{per_second / scale:.3g}'):g}{unit}")


def _timed(loop: Iterator[float], setting: Setting, seconds: float) -> Lap:
    next(loop)  # builds the game and its partner
    game = setting.make_game()
    episode = len(game.turns) * (game.max_cycles + 1)
    run_for(loop, seconds, episode)  # warms up, and lets a partner fill its memo
    return run_for(loop, seconds, episode)


def views(settings: list[Setting], seconds: float) -> Table:
    columns = [(view, loop, 1) for view, loop in loops.ONE_GAME.items()]
    columns += [(f"{view} {games:,}", loop, games) for view, loop in loops.MANY_GAMES.items() for games in SIZES]
    rows = []
    with progress("Timing the views", len(settings)) as report:
        for setting in settings:
            laps = [_timed(loop(setting, games), setting, seconds) for _, loop, games in columns]
            rows.append([Cell(setting.game), Cell(setting.channel), *(rate(lap.rate) for lap in laps)])
            report(len(rows))
    notes = [UNIT, "Gymnasium, vector and SB3 include the time of the partner `random`."]
    return Table("Every view", ["game", "channel", *(name for name, _, _ in columns)], rows, notes, names=2)


def _pairings(settings: list[Setting], corpus: str | None) -> Iterator[tuple[Setting, str, str]]:
    """Each built-in agent in each seat that it plays, counting seats that are alike as one."""
    built_in = [name for name, point in installed_agents().items() if point.module.startswith("cards_agents.")]
    for setting in settings:
        if "symbols" in setting.options:  # the channel that `ppo` was trained on
            setting = setting._replace(options=setting.options | {"message_length": 2})
        game = setting.make_game()
        for seat in game.seats[-1:] if len(game.turns) == 1 else game.seats:
            for name in built_in:
                if name == "human":
                    if (
                        corpus
                        and "corpus" in game_options(setting.game)
                        and not setting.options
                        and seat in game.turns[0]
                    ):
                        yield setting._replace(options={"corpus": corpus}), seat, name
                elif name not in NEED_SETTING_UP:
                    with suppress(CannotPlay):
                        make_agent(name, game, seat)
                        yield setting, seat, name


def partners(settings: list[Setting], seconds: float, corpus: str | None) -> Table:
    pairings, rows = list(_pairings(settings, corpus)), []
    with progress("Timing the partners", len(pairings)) as report:
        for setting, seat, name in pairings:
            cells, last_rate = [], math.inf
            for games in SIZES:
                if games / last_rate > SLOWEST_CALL * seconds:
                    cells.append(Cell(NOTHING))
                    continue
                loop = loops.vector(setting, games, name, setting.make_game().partner_of(seat))
                last_rate = _timed(loop, setting, seconds).rate
                cells.append(rate(last_rate))
            rows.append([*map(Cell, (setting.game, setting.channel, name, seat)), *cells])
            report(len(rows), f"{setting.game} {name}")
    notes = [
        UNIT,
        f"Through Gymnasium's vector view. {NOTHING} marks a size at which one call would take over "
        f"{SLOWEST_CALL * seconds:g} s. A slow partner in a long game is timed on its opening moves only.",
    ]
    headings = ["game", "channel", "partner", "its seat", *(f"{games:,} at once" for games in SIZES)]
    return Table("Every built-in partner", headings, rows, notes, names=4)


def against_peers(settings: list[Setting], seconds: float, python: str) -> Table:
    """Each game's parallel view and largest batch beside the nearest game of another library, taking turns."""
    contests = [(setting, "parallel", 1, "mpe2") for setting in settings]
    for setting in settings:
        peer = "vmas" if setting.make_game().one_turn_each else "jaxmarl"
        contests.append((setting, "batch", GAMES_AT_ONCE, peer))
    rows, notes = [], [UNIT, f"The brackets hold the lowest and highest ratio of {REPEATS} turns."]
    with peers_in(python) as peers, progress("Timing the peers", len(PEERS)) as report:
        for done, (peer, task) in enumerate(PEERS.items()):
            report(done, peer)
            if not (ours := [contest for contest in contests if contest[-1] == peer]):
                continue
            if "missing" in (answer := peers.ask(peer)):
                notes.append(f"{peer} was not timed: {answer['missing']}.")
                continue
            timers: dict[int, Timer] = {-1: peers.timer(peer)}
            for index, (setting, view, games, _) in enumerate(ours):
                timers[index] = partial(run_for, (loops.ONE_GAME | loops.MANY_GAMES)[view](setting, games))
            laps = interleaved(timers, seconds, REPEATS)
            for index, (setting, view, games, _) in enumerate(ours):
                names = setting.game, setting.channel, f"{view} {games:,}", f"{peer} {answer['version']} {task}"
                rows.append([*map(Cell, names), *_compared(laps[index], laps[-1])])
    headings = ["game", "channel", "view", "peer", "ours", "the peer's", "ratio"]
    return Table("Beside other libraries", headings, rows, notes, names=4)


def _compared(ours: list[Lap], theirs: list[Lap]) -> list[Cell]:
    ratios = [one.rate / other.rate for one, other in zip(ours, theirs, strict=True)]
    mine, peers = total(ours).rate, total(theirs).rate
    return [rate(mine), rate(peers), Cell(f"{mine / peers:.2f}", f"[{min(ratios):.2f}, {max(ratios):.2f}]")]
