"""The real exchanges, and the report that scores agents on them."""

import pytest

from cards_agents.dialog.exchanges import conversation
from cards_bench.reproduce import dialog, dialog_people
from cards_env import InputError
from cards_env.reference import read_corpus
from cards_env.reference.corpora.rounds import Turn


@pytest.fixture(scope="module")
def asked(corpus_path, dialogues_path):
    dev = read_corpus(corpus_path, "dev", dialogues=dialogues_path)
    return dev[dev.listener_spoke]


def test_a_round_becomes_a_conversation():
    said = ["S green", "L hmm", "S dull", "L the darker one?", "S no", "S lighter", "L sure?"]
    turns = [Turn("speaker" if line[0] == "S" else "listener", line[2:]) for line in said]
    assert conversation(turns) == ["green\ndull", "the darker one?", "no\nlighter"]
    assert conversation(turns[3:5]) == ["", "the darker one?", "no"]
    assert conversation([]) == [""]


def test_both_designs_gain_from_real_answers_and_answer_as_people_do(asked, tmp_path):
    tables = {table.title: table for table in dialog.reproduce(asked, tmp_path, 20, seed=0, splits=("dev",))}
    colours = [row for row in tables["Reading people's answers"].rows if row[0].text == "colours"]
    assert len(colours) == 2 and all(float(row[-1].text) > 5 for row in colours)
    assert all(float(row[-1].text) > 75 for row in tables["Answering people's questions"].rows)
    assert "What asking is worth" in (tmp_path / "report.md").read_text("utf-8")


def test_a_corpus_without_questions_is_refused(asked):
    with pytest.raises(InputError, match="--dialogues"):
        dialog_people.check_exchanges(asked[:0], ("dev",))
