"""Questions and answers, read by hand. The sentences are model-written."""

import pytest

from cards_agents.dialog.wording import Answer, Kind, cell_of, place_in, read_answer, read_question


@pytest.mark.parametrize(
    ("text", "kind", "meanings"),
    [
        ("Is it the darker one?", Kind.CONFIRMATION, ("the darker one",)),
        ("Hmm, they are all close. You mean teal, right?", Kind.CONFIRMATION, ("teal",)),
        ("Isn't it the dull one?", Kind.CONFIRMATION, ("the dull one",)),
        ("the bluish one or the other?", Kind.CONFIRMATION, ("the bluish one",)),
        ("the grayer one or the greener one?", Kind.CHOICE, ("the grayer one", "the greener one")),
        ("lime, olive, or is it mint?", Kind.CHOICE, ("lime", "olive", "mint")),
        ("which one, pink or red?", Kind.CHOICE, ("pink", "red")),
        ("can you tell me if it is blue?", Kind.CONFIRMATION, ("blue",)),
        ("can you say more?", Kind.REQUEST, ()),
        ("which one", Kind.REQUEST, ()),
        ("", Kind.REQUEST, ()),
    ],
)
def test_kinds_of_question(text, kind, meanings):
    question = read_question(text, grid=False)
    assert (question.kind, question.meanings) == (kind, meanings)


def test_a_question_about_a_grid_stays_with_the_cell_under_discussion():
    topic = place_in("red center, and bottom left is green")
    assert read_question("bright or dull?", True, topic).meanings == ("bottom left is bright", "bottom left is dull")
    assert cell_of(read_question("is the one above it blue?", True, topic).place) == 3
    assert cell_of(read_question("what color is the upper right?", True, topic).place) == 2


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("the bright one?", "Yep!", Answer(0, ())),
        ("the bright one?", "um, nope, duller", Answer(1, ("duller",))),
        ("the bright one?", "the other one", Answer(1, ())),
        ("the bright one?", "not bright", Answer(None, ("not bright",))),
        ("the bright one?", "yellow", Answer(None, ("yellow",))),
        ("any blue?", "no blue", Answer(1, ())),
        ("not the blue one?", "no", Answer(0, ())),
        ("not the blue one?", "right", Answer(0, ())),
        ("light or dark gray?", "Dark", Answer(1, ())),
        ("light or dark gray?", "the former", Answer(0, ())),
        ("light or dark gray?", "neither, it is blue", Answer(2, ("it is blue",))),
        ("light or dark gray?", "not light", Answer(None, ("not light",))),
        ("light or dark gray?", "yes", Answer(None, ())),
        ("light or dark gray?", "", Answer(None, ())),
    ],
)
def test_answers(question, reply, expected):
    assert read_answer(reply, read_question(question, False), False) == expected
