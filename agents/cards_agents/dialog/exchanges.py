"""The questions that people asked in a corpus, and the answers that they got."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cards_agents.dialog.wording import Kind, read_question, yes_or_no
from cards_env.reference import Corpus
from cards_env.reference.corpora.rounds import Turn


class YesOrNo(NamedTuple):
    rounds: Corpus  # a row for each question
    questions: list[str]
    said_yes: np.ndarray


def conversation(turns: Sequence[Turn]) -> list[str]:
    """A round as the dialog games would hold it: the description, and then questions and answers in turn.

    A player's messages in a row make one text. What the listener said without a question mark is left out.
    """
    kept = [turn for turn in turns if turn[0] == "speaker" or "?" in turn[1]]
    texts = ["\n".join(text for _, text in run) for _, run in itertools.groupby(kept, lambda turn: turn[0])]
    texts = texts if kept and kept[0][0] == "speaker" else ["", *texts]
    return texts if len(texts) % 2 else texts[:-1]


def answered(corpus: Corpus) -> tuple[Corpus, list[list[str]]]:
    """The rounds in which the listener asked and was answered, and their conversations."""
    conversations = list(map(conversation, corpus.turns))
    rows = np.flatnonzero([len(texts) > 1 for texts in conversations])
    return corpus[rows], [conversations[row] for row in rows]


def answered_yes_or_no(corpus: Corpus) -> YesOrNo:
    """Every message with a question mark that the speaker's next message answers with a yes or a no."""
    found = [
        (row, question, reply)
        for row, turns in enumerate(corpus.turns)
        for (asker, question), (answerer, text) in itertools.pairwise(turns)
        if asker != answerer == "speaker" and "?" in question and (reply := yes_or_no(text)) is not None
    ]
    rows, said_yes = np.array([each[0] for each in found], int), np.array([each[2] for each in found], bool)
    return YesOrNo(corpus[rows], [each[1] for each in found], said_yes)


def kinds_of(conversations: Sequence[Sequence[str]], grid: bool) -> list[Kind]:
    return [read_question(text, grid).kind for texts in conversations for text in texts[1::2]]
