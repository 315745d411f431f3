"""Which of a corpus's two roles is the speaker, when they are named in words that we do not know."""

from collections import Counter

import numpy as np

from cards_env.errors import InputError

OPENS = 0.9  # the least share of the rounds that a speaker opens
RARE = 0.01  # of the messages. A name that is rarer may be a garbled one


def find_roles(names: np.ndarray, rounds: np.ndarray) -> tuple[str, str]:
    """The speaker's name and the listener's, from each message's role and round, in the order of time."""
    counts = Counter(filter(None, names))
    ranked = [name for name, _ in counts.most_common()]
    common = [name for name in ranked if counts[name] >= RARE * len(names)]
    speaker = "speaker" if "speaker" in common[:2] or common == ["listener"] else _opener(names, rounds)
    for name in [name for name in ranked if name != speaker][:2]:
        # A listener answers the speaker. A garbled name is rarely repeated, and is mostly alone in its round.
        answers = np.isin(rounds[names == name], rounds[names == speaker]).mean() > 0.5
        if name == "listener" or (answers and (name in common or counts[name] > 2)):
            return speaker, name
    return speaker, "listener"


def _opener(names: np.ndarray, rounds: np.ndarray) -> str:
    openers = Counter(names[np.unique(rounds, return_index=True)[1]])
    name, count = openers.most_common(1)[0]
    if name in ("", "listener") or count < OPENS * openers.total():
        shares = ", ".join(f"{name!r:.40} opens {count:,}" for name, count in openers.most_common(3))
        raise InputError(
            f"It is unclear which role is the speaker: of {openers.total():,} rounds, {shares}. "
            "Write speaker and listener in the column role."
        )
    return name
