"""The built-in players. They reach `cards_env` as plug-ins, and importing this package loads none of them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cards_agents.rsa.listener import Listener
    from cards_env.files.storage import StrPath

__all__ = ["load_listener"]


def load_listener(name: "StrPath") -> "Listener":
    """A reference-game listener: "attentive", "l0", "l1", or a folder from `cards-bench train`.

    `listen(texts, contexts)` takes HSL integers, (n, k, 3) for colours or (n, k, 9, 3) for grids, and gives
    probabilities (n, k).
    """
    from cards_agents.rsa.checkpoints import find_listener

    return find_listener(name)
