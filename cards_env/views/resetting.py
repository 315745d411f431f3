"""What `reset` is given: its options, and Gymnasium's random generator."""

from typing import Any

from cards_env.core.registry import game_options
from cards_env.errors import InputError


def not_running() -> InputError:
    return InputError("No game is running. Call reset() before step().")


def check_reset_options(game: str, options: dict[str, Any]) -> None:
    """Other keys pass, since wrappers and PettingZoo's own tests send them."""
    if misplaced := [key for key in options if key in game_options(game)]:
        raise InputError(f"reset cannot change {', '.join(misplaced)}. Give a game's options when you make it.")


class GeneratorSeeds:
    """Lets the `np_random` of a Gymnasium env govern its deals."""

    def __init__(self) -> None:
        self.followed: object = None

    def seed_for(self, env: Any, seed: int | None) -> int | None:
        """Call it after Gymnasium's own `reset`. None means that the next deals follow, from the same seed."""
        if env.np_random is self.followed:
            return seed
        self.followed = env.np_random
        # Gymnasium gives -1 as the seed of a generator that the user has set.
        return env.np_random_seed if env.np_random_seed >= 0 else int(env.np_random.integers(2**63))
