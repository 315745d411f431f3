"""Sentences on the wire, and how they are read."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cards_env
from cards_bench.reproduce.vogel2013 import language
from cards_env import InputError, decode
from cards_env.cards import generate_maze
from cards_env.reference import read_corpus

GAME = cards_env.make_game("Cards-v0", english=True, vocabulary="full")
GAMES = ("Cards-v0", "CardsMaze-v0")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("TOP-LEFT!!", "BOARD(top ∧ left)"),
        ("it’s somewhere in the northeast", "BOARD(top ∧ right)"),
        ("botton rigth", "BOARD(bottom ∧ right)"),
        ("top row, last column", "BOARD(top ∧ right)"),
        ("in the top right corner of the C room", "C_room(top ∧ right ∧ corner)"),
        ("please check the loop", "loop"),
        ("not the top, the bottom", "BOARD(bottom)"),
        ("it is right in the middle", "BOARD(middle)"),
        ("on the right at the top", "BOARD(top ∧ right)"),
        ("bottom left, or maybe top right", "BOARD(bottom ∧ left)"),
        ("I'm at the top left, but the card is in the bottom right", "BOARD(bottom ∧ right)"),
    ],
)
def test_a_place_is_understood(text, meaning):
    assert str(GAME.understand(text)) == meaning


@pytest.mark.parametrize(
    "text",
    [
        "what is the capital of France?",
        "good evening, partner",
        "all right, I'll be right back",
        "ten moves left",
        "u there?",
        "a bright purple square",
        "it's the middle of the night",
        "I'm in the loop",
        "have you checked the bottom?",
        "左上",
    ],
)
def test_a_sentence_about_nothing_spatial_moves_no_belief(text):
    env = cards_env.parallel_env("Cards-v0", english=True)
    env.reset(seed=0)
    seen = env.step({"player_0": text, "player_1": 0})[0]["player_1"]
    message, evidence = env.game.hear({key: array[None] for key, array in seen.items()})
    assert decode(seen["message"]) == text and message[0] == -1 and (evidence == 1).all()


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(["top", "bottom", "left", "mid", "and", ",", "not", "card", "loop"]) | st.text()))
def test_any_text_gives_a_usable_likelihood(pieces):
    evidence = GAME.evidence_of(GAME.understand(" ".join(pieces)))
    assert evidence.shape == (16,) and (evidence > 0).all() and (evidence <= 1).all()


@pytest.mark.parametrize("name", GAMES)
def test_each_message_goes_out_in_many_sentences_and_is_understood(name):
    batch = cards_env.make_batch(name, 2000, english=True, vocabulary="full")
    game, said = batch.game, np.arange(2000) % 20
    batch.reset(seed=0)
    seen = batch.step({"player_0": game.first_message + said, "player_1": np.full(2000, game.search)})[0]
    heard, evidence = game.hear(seen["player_1"])
    assert (heard == said).all() and (evidence == game.likelihood[said]).all()
    assert len(set(decode(seen["player_1"]["message"][said == 0]))) > 20
    assert not game.field(seen["player_1"], "just_heard").any(), "the hearer gets the sentence alone"
    assert not seen["player_0"]["message"].any()


@pytest.mark.parametrize("board", [None, generate_maze(5, 9, seed=3)], ids=["ours", "a maze"])
def test_every_sentence_that_a_speaker_may_say_is_read_as_it_was_meant(board):
    game = cards_env.make_game("Cards-v0", vocabulary="full", board=board)
    assert "The card is on the left." in game.world.sentences(game.messages[3])
    for message in game.messages:
        assert set(map(game.understand, game.world.sentences(message))) == {message}


@pytest.mark.parametrize("name", GAMES)
def test_free_text_takes_a_move_and_is_heard_once(name):
    batch = cards_env.make_batch(name, 3, autoreset=False, english=True)
    before, wait = batch.reset(seed=0), [batch.game.search] * 3
    seen, *_, info = batch.step({"player_0": ["a long first sentence", "", "top"], "player_1": wait})
    assert decode(seen["player_1"]["message"]) == ["a long first sentence", "", "top"] and (info["moves"] == 1).all()
    assert (seen["player_0"]["observation"] == before["player_0"]["observation"]).all()
    seen = batch.step({"player_0": ["short", "now", wait[0]], "player_1": wait})[0]
    assert decode(seen["player_1"]["message"]) == ["short", "now", ""]


def test_muted_and_scrambled_channels_carry_nothing_of_free_text():
    def heard(channel, text):
        batch = cards_env.make_batch("Cards-v0", 40, english=True, channel=channel)
        batch.reset(seed=0)
        return decode(batch.step({"player_0": [text] * 39 + [0], "player_1": [0] * 40})[0]["player_1"]["message"])

    assert heard("muted", "top") == [""] * 40
    *noise, silence = heard("scrambled", "top")
    assert [*noise, silence] == heard("scrambled", "bottom") and silence == ""
    assert set(map(GAME.understand, noise)) == set(GAME.messages[:5])


def test_free_text_needs_english():
    env = cards_env.parallel_env("Cards-v0")
    env.reset(seed=0)
    with pytest.raises(InputError, match="only with english=True"):
        env.step({"player_0": "top", "player_1": 0})


def test_each_whole_board_word_points_to_its_ninth():
    ninth_of = {formula.words: ninth for formula, ninth in language.ninths(GAME.world).items()}
    rows = ["top left", "top", "top right", "left", "middle", "right", "bottom left", "bottom", "bottom right"]
    assert [ninth_of[words] for words in rows] == list(range(9))


def test_the_parser_on_peoples_words(corpus_path):
    whole = read_corpus(corpus_path)
    seen = whole[whole.split != "test"]  # a gate on the test split would tune the parser to it
    dev_as_test = replace(seen, split=np.where(seen.split == "dev", "test", "train"))
    ninths, _, small_talk = language.peoples_words(GAME.world, dev_as_test).rows
    assert ninths[1].text == "451" and float(ninths[2].text) >= 85 and float(small_talk[2].text) >= 99.5
