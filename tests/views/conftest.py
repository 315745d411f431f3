"""Every registered game, and the options that change a game's spaces."""

from functools import partial
from typing import NamedTuple

import gymnasium
import pytest

import cards_env
from toy_games import TOYS, toys  # noqa: F401

VARIANTS = [
    ("Cards-v0", {"english": True, "vocabulary": "full"}),
    ("Cards-v0", {"regions": 4}),
    ("SixCards-v0", {"english": True, "hand": 4}),
    ("ColorReference-v0", {"symbols": 16, "message_length": 2}),
    ("GridReference-v0", {"symbols": 5, "noise": 0.2, "message_cost": 0.1, "speaker_sees": "target"}),
]
SHORT = 30  # moves, for games whose limit is an option


class Case(NamedTuple):
    name: str
    options: dict

    def __getattr__(self, maker):
        """`case.make_batch(4)` is `cards_env.make_batch(name, 4, **options)`."""
        return partial(getattr(cards_env, maker), self.name, **self.options)

    def single(self, **more):
        return gymnasium.make(f"cards_env/{self.name}", **{"partner": "random"} | self.options | more)

    def vector(self, num_envs, **more):
        return gymnasium.make_vec(f"cards_env/{self.name}", num_envs, **{"partner": "random"} | self.options | more)


@pytest.fixture(
    params=[(name, {}) for name in [*cards_env.games(), *TOYS]] + VARIANTS,
    ids=lambda case: "-".join([case[0], *case[1]]),
)
def case(request):
    name, options = request.param
    if name in TOYS:
        request.getfixturevalue("toys")
    limit = {"max_cycles": SHORT} if "max_cycles" in cards_env.core.registry.game_options(name) else {}
    return Case(name, options | limit)


@pytest.fixture(params=[0, 1], ids=["first", "second"])
def seat(request, case):
    return case.make_game().seats[request.param]
