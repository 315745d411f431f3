"""The built-in players. They reach `cards_env` as plug-ins, and importing this package loads none of them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cards_agents.rsa.listener import Listener
    from cards_agents.rsa.speaker import Speaker
    from cards_env.files.storage import StrPath

__all__ = ["load_listener", "load_speaker"]


def load_listener(name: "StrPath") -> "Listener":
    """A reference-game listener: "attentive", "lexicon", "l0", "l1", or a folder from `cards-bench train`.

    `listen(texts, contexts)` takes HSL integers, (n, k, 3) for colours or (n, k, 9, 3) for grids, and gives
    probabilities (n, k).
    """
    from cards_agents.rsa.checkpoints import find_listener

    return find_listener(name)


def load_speaker(name: "StrPath") -> "Speaker":
    """A reference-game speaker: "attentive", "lexicon", "s0", "s1", or a folder from `cards-bench train`.

    `describe(contexts, targets)` takes contexts as a listener does, and the index of each target. It gives n texts.
    The first two also have `answer(questions, contexts, targets)`.
    """
    from cards_agents.rsa.checkpoints import find_speaker

    return find_speaker(name)
