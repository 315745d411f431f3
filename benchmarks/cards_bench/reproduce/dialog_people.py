"""The two designs beside people: their descriptions, their answers, and their questions."""

import itertools
from collections.abc import Iterator

import numpy as np

from cards_agents import load_listener, load_speaker
from cards_agents.dialog.common_ground import follow
from cards_agents.dialog.exchanges import answered, answered_yes_or_no
from cards_bench.analysis.statistics import Estimate, combine, paired, share
from cards_bench.analysis.tables import Cell, Table, percent
from cards_bench.reproduce.studies import NAMES
from cards_env.errors import InputError
from cards_env.reference import Corpus
from cards_env.reference.contexts import KINDS

DESIGNS = ("attentive", "lexicon")
OVERLAP = [*DESIGNS, "both wrong", "of the rounds with an error, shared"]


def check_exchanges(corpus: Corpus, splits: tuple[str, ...]) -> None:
    for kind, split in itertools.product(KINDS, splits):
        if not len(answered(corpus.select(split, kind))[0]):
            raise InputError(
                f"No listener asks a question in the corpus's {kind} {split} rounds. "
                "Run `cards-bench data fetch`, or give the players' messages with --dialogues."
            )


def _parts(corpus: Corpus, splits: tuple[str, ...]) -> Iterator[tuple[list[Cell], Corpus]]:
    for kind, split in itertools.product(KINDS, splits):
        yield [Cell(NAMES[kind]), Cell(split)], corpus.select(split, kind)


def overlap(one: np.ndarray, other: np.ndarray, games: np.ndarray | None = None) -> list[Cell]:
    """The cells under OVERLAP, from where each design was right."""
    both, either = ~one & ~other, ~one | ~other
    shared = share(both[either], None if games is None else games[either])
    return list(map(percent, [share(one, games), share(other, games), share(both, games), shared]))


def listening(corpus: Corpus, splits: tuple[str, ...]) -> Table:
    rows = []
    for names, rounds in _parts(corpus, splits):
        one, other = (load_listener(name).listen(rounds.texts, rounds.contexts) for name in DESIGNS)
        right, games = [each.argmax(axis=1) == rounds.target for each in (one, other, one * other)], rounds.game_ids
        more = [percent(share(each, games)) for each in (right[2], rounds.correct)]
        rows.append([*names, *overlap(right[0], right[1], games), *more])
    note = "In percent, with 95% intervals over games. Together, the two listeners multiply their beliefs."
    return Table("Listening to people", ["game", "split", *OVERLAP, "together", "people"], rows, [note], names=2)


def reading(corpus: Corpus, splits: tuple[str, ...]) -> Table:
    rows = []
    for (names, part), name in itertools.product(_parts(corpus, splits), DESIGNS):
        listener, (rounds, conversations) = load_listener(name), answered(part)
        beliefs = [
            listener.listen([texts[0] for texts in conversations], rounds.contexts),
            listener.listen(rounds.texts, rounds.contexts),
            follow(listener, conversations, rounds.contexts).belief(),
        ]
        first, joined, whole = (each.argmax(axis=1) == rounds.target for each in beliefs)
        cells = [percent(share(each, rounds.game_ids)) for each in (first, joined, whole, rounds.correct)]
        gain = percent(paired(whole, first, rounds.game_ids), "+")
        rows.append([*names, Cell(name), Cell(str(len(rounds))), *cells, gain])
    headings = ["rounds", "before the question", "all the speaker's words", "with the questions", "people", "gain"]
    note = (
        "Percent right in the rounds where the listener asked and was answered. The gain is that of reading answers "
        "with their questions, over stopping before the first question."
    )
    return Table("Reading people's answers", ["game", "split", "listener", *headings], rows, [note], names=3)


def answering(corpus: Corpus, splits: tuple[str, ...]) -> Table:
    rows = []
    for split, name in itertools.product(splits, DESIGNS):
        parts = [answered_yes_or_no(corpus.select(split, kind)) for kind in KINDS]
        speaker, theirs = load_speaker(name), np.concatenate([part.said_yes for part in parts])
        replies = [text for rounds, asked, _ in parts for text in speaker.answer(asked, rounds.contexts, rounds.target)]
        ours = np.array([not reply.startswith(("no,", "no.", "neither")) and reply != "no" for reply in replies])
        yes, no = share(ours[theirs]), share(~ours[~theirs])
        balanced = Estimate(*(value / 2 for value in combine(yes, no)))
        counts = Cell(f"{theirs.sum()} and {(~theirs).sum()}")
        rows.append([Cell(split), Cell(name), counts, *map(percent, [yes, no, balanced])])
    headings = ["split", "speaker", "yeses and noes", "agrees with a yes", "agrees with a no", "balanced accuracy"]
    note = (
        "In percent, on every question of both games that a person answered with yes or no, small talk included. The "
        "speaker is given the question alone. A reply that does not begin with no or neither counts as yes."
    )
    return Table("Answering people's questions", headings, rows, [note], names=2)
