"""Two small games that use every freedom of the contracts. The fixture `toys` registers them for one test."""

from contextlib import ExitStack
from unittest import mock

import gymnasium
import pettingzoo
import pytest

from cards_env import register
from cards_env.core import registry
from toys.ask_back import AskBackRules
from toys.higher_lower import HigherLowerRules

TOYS = {"AskBack-v0": AskBackRules, "HigherLower-v0": HigherLowerRules}


@pytest.fixture
def toys():
    with ExitStack() as stack:
        in_pettingzoo = [getattr(pettingzoo, f"{kind}_registry", {}) for kind in ("aec", "parallel")]
        for known in (registry._GAMES, gymnasium.registry, *in_pettingzoo):
            stack.enter_context(mock.patch.dict(known))
        for name, rules in TOYS.items():
            register(name, rules)
        yield
