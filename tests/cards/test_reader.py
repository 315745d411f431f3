"""The reader's acts and places, and what a hearer makes of them."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import cards_env
from cards_env import InputError, encode
from cards_env.cards import Board, Formula

GAME = cards_env.make_game("Cards-v0", english=True)
BOARD, REGION_OF = GAME.world.board, GAME.world.region_of
SCORER = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "score_reader.py"))
LABELLED = re.findall(r"^\[(.*)\]\n([^[]*)", (Path(__file__).parent / "data/sentences.txt").read_text("utf-8"), re.M)


@pytest.fixture(scope="module")
def open_game():
    return cards_env.make_game("Cards-v0", board=Board(np.pad(np.ones((17, 23), bool), 1)))


@pytest.mark.parametrize(("heading", "texts"), LABELLED, ids=[heading for heading, _ in LABELLED])
def test_what_a_sentence_says_of_the_card(open_game, heading, texts):
    claims = [
        {"is": sign == "+", "place": [*map(int, place.split(","))] if "," in place else place}
        for sign, place in re.findall(r"([+-])([^;]+)", heading)
    ]
    misread = {
        text: [reading.words for reading in open_game.read(text)]
        for text in re.split(r" \| |\n", texts.strip())
        if not SCORER["is_right"](open_game, text, claims) or SCORER["is_wrong_way"](GAME, text, claims)
    }
    assert not misread, "\n".join(map(str, misread.items()))


def test_the_scorer_counts_a_misreading():
    lines = [
        {"kind": "a", "text": "top left", "card": [{"is": True, "place": "top left"}]},
        {"kind": "a", "text": "top left", "card": [{"is": False, "place": "top left"}]},
        {"kind": "b", "text": "top left", "card": []},
        {"kind": "b", "text": "hello", "card": [{"is": True, "place": [3, 4]}]},
    ]
    assert SCORER["score"](lines).to_numpy().tolist() == [[2, 1, 1], [2, 0, 1], [4, 1, 2]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I'm in the top left", "I am at the top left"),
        ("heading to the loop", "I am going to the loop"),
        ("nothing in the C room, im at 7,3", "I have searched the C room; I am at row 7, column 3"),
        ("dont go left", "the card is not at the left"),
        ("have you checked the bottom?", "have you searched the bottom?"),
        ("did you go left?", "have you searched the left?"),
        ("is it in the middle", "is the card at the middle?"),
        ("are you at the top?", "are you at the top?"),
        ("you in the top?", "are you at the top?"),
        ("where r u", "where are you?"),
        ("where is it?", "where is the card?"),
        ("where have you looked?", "where have you searched?"),
        ("found it!", "I have found the card"),
        ("I searched regions 3 and 4", "I have searched region 3; I have searched region 4"),
        ("it's in region 99", ""),
        ("right, got it", "yes"),
        ("nope", "no"),
    ],
)
def test_the_act_that_was_read(text, words):
    assert "; ".join(reading.words for reading in GAME.read(text)) == words


def hear(text):
    vector = np.zeros((1, GAME.fields["said"].stop), np.uint8)
    message, evidence = GAME.hear({"observation": vector, "message": encode([text])})
    return message[0], evidence[0]


def test_a_denial_counts_against_each_region_by_its_share_of_the_place():
    message, evidence = hear("I've checked the left side")
    shares = np.array([(BOARD.squares[region == REGION_OF, 1] <= 8).mean() for region in range(GAME.regions)])
    assert message == -1 and evidence == pytest.approx(1 - 0.95 * shares)
    assert GAME.understand("I've checked the left side") is None


def test_every_open_square_is_heard_as_its_own_region():
    for (row, column), region in zip(BOARD.squares, REGION_OF, strict=True):
        belief = GAME.prior * hear(f"row {row}, column {column}")[1]
        assert belief[region] > 0.8 * belief.sum()


def test_a_wall_stands_for_the_open_squares_nearest_to_it():
    assert BOARD.squares[GAME.read("row 0, column 3")[0].squares].tolist() == [[1, 3]]


def test_two_places_are_alternatives():
    lift = (evidence := hear("bottom left, or maybe top right")[1]) / (evidence @ GAME.prior)
    bottom_left, top_right, top_left = lift[REGION_OF[BOARD.number[[17, 1, 1], [1, 23, 1]]]]
    assert min(bottom_left, top_right) > 1 > top_left


@pytest.mark.parametrize("act", ["searched", "am at"])
def test_a_players_reports_are_read_as_they_were_meant(act):
    assert len(GAME.places) == 20 and (GAME.places[Formula.of("loop")] == BOARD.places["loop"]).all()
    others = {(7, 3): np.arange(len(BOARD)) == BOARD.number[7, 3], 5: REGION_OF == 5}
    for place, squares in (GAME.places | others).items():
        for text in GAME.sentences(act, place):
            assert [(each.act, each.squares.tolist()) for each in GAME.read(text)] == [(act, squares.tolist())], text


@pytest.mark.parametrize("act", ["yes", "no"])
def test_answers_are_read_as_they_were_meant(act):
    assert {tuple(each.act for each in GAME.read(text)) for text in GAME.sentences(act)} == {(act,)}


@pytest.mark.parametrize("place", [None, 16, (19, 0), Formula.of("kitchen")])
def test_a_report_needs_a_place_of_the_board(place):
    with pytest.raises(InputError, match="is not one of"):
        GAME.sentences("searched", place)
