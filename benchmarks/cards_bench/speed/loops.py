"""Each view, played for ever with actions drawn ahead. A loop yields the steps that each call played.

A step is one move of both seats, which in a reference game is a whole round. A call that only resets plays none.
"""

from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any, NamedTuple

import gymnasium
import numpy as np

import cards_env
from cards_env import Game
from cards_env.agents import make_batch_agent
from cards_env.core.registry import game_options
from cards_env.text import WIDTH

SCRIPT = 64  # calls, after which the actions repeat
SYMBOLS = 16


class Setting(NamedTuple):
    game: str
    channel: str
    options: dict[str, Any]

    def make_game(self) -> Game:
        return cards_env.make_game(self.game, **self.options)


def settings() -> list[Setting]:
    """Every registered game, with its set messages or symbols and, where it has that too, with text."""
    found = []
    for game in cards_env.games():
        options = game_options(game)
        plain = Setting(game, "symbols", {"symbols": SYMBOLS} if "symbols" in options else {})
        only_text = any(space.shape == (WIDTH,) for space in plain.make_game().action_spaces.values())
        found.append(plain._replace(channel="text") if only_text else plain)
        if options.keys() & {"symbols", "english"}:
            found.append(Setting(game, "text", {"english": True} if "english" in options else {}))
    return found


def script(game: Game, seat: str, games: int) -> np.ndarray:
    """(calls, games, ...) actions. They are uniform, masked ones included, but text is a few random colour words."""
    space, rng = game.action_space(seat), np.random.default_rng(game.seats.index(seat))
    if space.shape == (WIDTH,):
        everyone, babbler = np.ones(2 * games, bool), make_batch_agent("babbler", game, seat)
        babbler.reset_batch(everyone, rng)
        return babbler.act_batch({}, everyone).reshape(2, games, -1)
    choices = space.n if isinstance(space, gymnasium.spaces.Discrete) else space.nvec
    return rng.integers(choices, size=(SCRIPT, games, *np.shape(choices)))


def _turns(game: Game, games: int, index: int | slice) -> Iterator[dict[str, Any]]:
    scripts = {seat: cycle(script(game, seat, games)[:, index]) for seat in game.seats}
    return cycle([{seat: next(scripts[seat]) for seat in movers} for movers in game.turns * SCRIPT])


def parallel(setting: Setting, games: int = 1) -> Iterator[float]:
    env = cards_env.parallel_env(setting.game, **setting.options)
    played = 1 / len(env.game.turns)
    env.reset(seed=0)
    for actions in _turns(env.game, 1, 0):
        _kept = env.step(actions)
        if not env.agents:
            _kept_first = env.reset()
        yield played


def aec(setting: Setting, games: int = 1) -> Iterator[float]:
    env = cards_env.env(setting.game, **setting.options)
    scripts = {seat: cycle(list(script(env.game, seat, 1)[:, 0])) for seat in env.game.seats}
    env.reset(seed=0)
    while True:
        for seat in env.agent_iter():
            _kept, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else next(scripts[seat]))
            yield 0 if terminated or truncated else 1 / len(scripts)
        env.reset()


def batch(setting: Setting, games: int) -> Iterator[float]:
    env = cards_env.make_batch(setting.game, games, **setting.options)
    env.reset(seed=0)
    for actions in _turns(env.game, games, slice(None)):
        _kept = env.step(actions)
        yield games / len(env.game.turns)


def single(setting: Setting, games: int = 1) -> Iterator[float]:
    env: Any = gymnasium.make(f"cards_env/{setting.game}", partner="random", **setting.options)
    env.reset(seed=0)
    for action in cycle(list(script(env.unwrapped.game, env.unwrapped.seat.name, 1)[:, 0])):
        _kept, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
        yield 1


def vector(setting: Setting, games: int, partner: str = "random", seat: str | None = None) -> Iterator[float]:
    env: Any = gymnasium.make_vec(f"cards_env/{setting.game}", games, seat=seat, partner=partner, **setting.options)
    env.reset(seed=0)
    resetting = 0
    for actions in cycle(list(script(env.game, env.seat.name, games))):
        _kept, _, terminated, truncated, _ = env.step(actions)
        yield games - resetting
        resetting = int(np.count_nonzero(terminated | truncated))


def sb3(setting: Setting, games: int) -> Iterator[float]:
    from cards_env.sb3 import make_vec_env

    env = make_vec_env(setting.game, games, partner="random", seed=0, **setting.options)
    env.reset()
    for actions in cycle(list(script(env.game, env.seats[0], games))):
        _kept = env.step(actions)
        yield games


Loop = Callable[[Setting, int], Iterator[float]]
ONE_GAME: dict[str, Loop] = {"parallel": parallel, "AEC": aec, "Gymnasium": single}
MANY_GAMES: dict[str, Loop] = {"batch": batch, "vector": vector, "SB3": sb3}
