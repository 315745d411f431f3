"""What the Cards agents work out before they play. For the default board it ships in `data/`; the rest is cached."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from cards_env.cards import CardsGame
from cards_env.files.storage import Arrays, cached_arrays, digest

SHIPPED = Path(__file__).with_name("data")  # written by scripts/build_default_plans.py


@dataclass(frozen=True)
class Recipe:
    """How to compute some arrays. `key` is a digest of all that they depend on, and is part of their file's name."""

    name: str
    key: str
    compute: Callable[[], Arrays] = field(compare=False)

    @property
    def shipped(self) -> Path:
        return SHIPPED / f"{self.name}-{self.key}.npz"


def game_key(game: CardsGame, *settings: object) -> str:
    """A digest of all that a planner can know of a game, and of its own settings."""
    return digest(game.world.adjacent, game.world.prior, game.likelihood, game.move_reward, *settings)


@lru_cache(maxsize=12)
def load(recipe: Recipe) -> Arrays:
    """The arrays, which all agents of this process share and none may change."""
    if not recipe.shipped.exists():
        return cached_arrays(recipe.name, recipe.key, recipe.compute)
    with np.load(recipe.shipped) as arrays:
        return dict(arrays)
