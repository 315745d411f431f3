"""Grice's four maxims, as counts for each episode. docs/benchmark.md defines them, and `tables` averages them."""

import numpy as np

from cards_bench.escaping import printable
from cards_bench.record import IDLE, Record
from cards_env.storage import Arrays

LEAST_LIKELY = 1e-6  # no message rules a secret out altogether, so no episode scores −∞ bits
MOST_QUOTED = 600  # characters of an episode's talk that its row keeps


def is_true(evidence: np.ndarray, prior: np.ndarray, secrets: np.ndarray) -> np.ndarray:
    """Quality: whether each message, heard alone, raises a literal listener's belief in the secret.

    `evidence` is Pr(message | secret), as (messages, secrets). A message that favours nothing is not true.
    """
    return evidence[np.arange(len(secrets)), secrets] > (evidence @ prior) * (1 + 1e-9)


def bits_told(evidence: np.ndarray, games: np.ndarray, prior: np.ndarray, secrets: np.ndarray) -> np.ndarray:
    """Quantity: log₂ of how much likelier each game's secret is to a literal listener after that game's messages."""
    logs = np.zeros((len(secrets), len(prior)))
    np.add.at(logs, games, np.log(np.maximum(evidence / evidence.max(1, keepdims=True), LEAST_LIKELY)))
    likelihood = np.exp(logs - logs.max(1, keepdims=True))
    at_secret = logs[np.arange(len(secrets)), secrets] - logs.max(1)
    return at_secret / np.log(2) - np.log2(likelihood @ prior)


def is_first(games: np.ndarray, texts: list[str]) -> np.ndarray:
    """Quantity: whether each message is new in its game, letter case and spacing aside."""
    numbers: dict[str, int] = {}
    number_of = {text: numbers.setdefault(" ".join(text.casefold().split()), len(numbers)) for text in set(texts)}
    first = np.zeros(len(games), bool)
    first[np.unique(games * len(numbers) + [number_of[text] for text in texts], return_index=True)[1]] = True
    return first


def is_swayed(hearing: np.ndarray, deaf: np.ndarray, first_message: np.ndarray) -> np.ndarray:
    """Relation: 1 where a partner's actions differ from those of its twin on a muted channel, and otherwise 0.

    Both are (steps, games). It is NaN where the partner never moved after a message, and where the twins had parted
    before one, since nothing can then be put down to it.
    """
    steps = min(len(hearing), len(deaf))
    hearing, deaf = hearing[:steps], deaf[:steps]
    both = (hearing != IDLE) & (deaf != IDLE)
    after, differs = np.arange(steps)[:, None] > first_message, both & (hearing != deaf)
    return np.where((both & after).any(0) & ~(differs & ~after).any(0), differs.any(0), np.nan)


def measure(record: Record, muted: Record | None, seat: str) -> Arrays:
    """The columns that describe one seat's talk in each episode of `record`."""
    rules, count = record.rules, record.rules.num_envs
    steps, games, messages = record.said(seat)

    def total(values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(games, values, count).astype(np.int32)

    columns = {"messages": total()} | {name: np.zeros(count, np.int32) for name in ("words", "repeats")}
    columns |= {name: np.full(count, np.nan) for name in ("true", "bits", "swayed")}
    columns["said"] = np.full(count, "", object)
    if not len(games):
        return columns | {"bits": np.zeros(count)}

    texts = rules.words(seat, messages)
    first = is_first(games, texts)
    lengths = {text: len(text.split()) for text in set(texts)}
    columns |= {"words": total(np.array([lengths[text] for text in texts])), "repeats": total(~first)}
    if (evidence := rules.literal(seat, games, messages)) is not None:
        columns["true"] = total(is_true(evidence, rules.game.prior, rules.secret[games])).astype(float)
        columns["bits"] = bits_told(evidence[first], games[first], rules.game.prior, rules.secret).round(3) + 0.0
    if muted is not None:
        partner, first_message = rules.game.partner_of(seat), np.full(count, len(record.speech))
        np.minimum.at(first_message, games, steps)
        columns["swayed"] = is_swayed(record.moves_of(partner), muted.moves_of(partner), first_message)

    shown = {text: printable(text) for text in lengths}
    talk: list[list[str]] = [[] for _ in range(count)]
    for game, text in zip(games.tolist(), texts, strict=True):
        talk[game].append(shown[text])
    columns["said"][:] = [" | ".join(each)[:MOST_QUOTED] for each in talk]
    return columns
