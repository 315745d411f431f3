"""SixCards in English: every sentence of the game reads back, and so do a player's own words."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cards_env.cards.six import deck
from cards_env.cards.six.messages import ACTS, FIRST_SQUARE, TAKES_PLACE, TAKES_SUBJECTS, Message, message_words
from cards_env.cards.six.reading import read
from cards_env.cards.six.sentences import sentence, wordings

ROWS, COLUMNS = 17, 25
PLACES = FIRST_SQUARE + ROWS * COLUMNS
QUEEN_OF_DIAMONDS, HEARTS = deck.card(11, 1), 2


def messages_of(act):
    """Every subject, area and row, though not every pair of them."""
    subjects = range(*TAKES_SUBJECTS[act]) or [0]
    places = [*range(FIRST_SQUARE), *range(FIRST_SQUARE, PLACES, 26)] if TAKES_PLACE[act] else [0]
    count = max(len(subjects), len(places))
    return [Message(act, subjects[n % len(subjects)], places[n % len(places)]) for n in range(count)]


@pytest.mark.parametrize("act", range(1, len(ACTS)), ids=ACTS[1:])
def test_every_wording_reads_back_exactly(act):
    for message in messages_of(act):
        texts = {sentence(message, COLUMNS, key) for key in range(wordings(message))}
        assert len(texts) >= 6
        for text in [*texts, message_words(message, COLUMNS)]:
            assert read(text, ROWS, COLUMNS, QUEEN_OF_DIAMONDS, HEARTS) == [message], text


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("7h is at row 3, column 12", "7H is at row 3, column 12"),
        ("10s at 3,12", "10S is at row 3, column 12"),
        ("AS r3c12", "AS is at row 3, column 12"),
        ("7♥ (3, 12)", "7H is at row 3, column 12"),
        ("found the queen of spades top left", "QS is at top left"),
        ("FOUND TEH QUEEN OF SPADSE BOTOM RIGTH", "QS is at bottom right"),
        ("found the 7c, it's in the middle", "7C is at middle"),
        ("there's a 5 of clubs at 3 4", "5C is at row 3, column 4"),
        ("7h 3,4 8h 5,6", "7H is at row 3, column 4; 8H is at row 5, column 6"),
        ("7h at 3,4, 8 of clubs at 5,6", "7H is at row 3, column 4; 8C is at row 5, column 6"),
        ("7h, 8h and 9h are top left", "7H is at top left; 8H is at top left; 9H is at top left"),
        ("dropped the 2d at 1,1", "2D is at row 1, column 1"),
        ("it's two left of the bottom right corner", "QD is at row 15, column 21"),
        ("7h at 3,12 sorry 3,13", "7H is at row 3, column 13"),
        ("7h top left, i mean 8h", "8H is at top left"),
        ("I have the 4 and 5 of clubs", "I hold 4C; I hold 5C"),
        ("i have 4c 5c and kd", "I hold 4C; I hold 5C; I hold KD"),
        ("got 4,5,6 of spades", "I hold 4S; I hold 5S; I hold 6S"),
        ("i have the 4 of clubs and the 5 of spades", "I hold 4C; I hold 5S"),
        ("i have 7h and 8h is at 3,4", "I hold 7H; 8H is at row 3, column 4"),
        ("picked it up", "I hold QD"),
        ("i have 7h, where is the 8?", "I hold 7H; where is 8H"),
        ("i have 7c but not the 8c", "I hold 7C"),
        ("seen the 9?", "where is 9H"),
        ("wheres the jack", "where is JH"),
        ("do u have 9c", "where is 9C"),
        ("any spades?", "where is spades"),
        ("we need the 8 and 9", "where is 8H; where is 9H"),
        ("where is it?", "where is QD"),
        ("let's do hearts 4 to 9", "let us collect hearts 4 to 9"),
        ("let's do 4 to 9", "let us collect hearts 4 to 9"),
        ("lets go for 4c-9c", "let us collect clubs 4 to 9"),
        ("spades 8-k?", "let us collect spades 8 to K"),
        ("lets get 4 5 6 7 8 9 of clubs", "let us collect clubs 4 to 9"),
        ("let's go for hearts", "let us collect hearts"),
        ("no, lets do clubs instead", "no; let us collect clubs"),
        ("I've done the left side", "I have searched left"),
        ("checked the top and the middle", "I have searched top; I have searched middle"),
        ("im at 3,12", "I am at row 3, column 12"),
        ("i'll grab it", "I will fetch QD"),
        ("ok ill get the 9", "yes; I will fetch 9H"),
        ("i'll get 4h, you get 5h", "I will fetch 4H"),
        ("7c is at 3,4. i'll grab it", "7C is at row 3, column 4; I will fetch 7C"),
        ("7c is not at 3,4 its at 3,5", "7C is at row 3, column 5"),
        ("7h is here, im at 3,4", "7H is at row 3, column 4; I am at row 3, column 4"),
        ("7h top, 8h bottom, sorry", "7H is at top; 8H is at bottom"),
        ("ok", "yes"),
        ("ah ok", "yes"),
        ("sounds good!", "yes"),
        ("nope", "no"),
    ],
)
def test_a_players_own_words(text, meant):
    found = read(text, ROWS, COLUMNS, QUEEN_OF_DIAMONDS, HEARTS)
    assert "; ".join(message_words(message, COLUMNS) for message in found) == meant


@pytest.mark.parametrize(
    "text",
    [
        "I don't have the 7h",
        "7h isn't at the top",
        "no hearts in the top left",
        "haven't seen the 9",
        "i haven't searched the left",
        "let's not do hearts",
        "i won't get the 7h",
        "you have the 7h",
        "7h is at row 99, column 2",
        "7h is at row -1, column 2",
        "7h is in row 3",
        "7h is near 3,12",
        "7h is two squares above me",
        "7h is top left or bottom right",
        "maybe 7h is at the top",
        "if i have the 7h we win",
        "i have the 14 of clubs",
        "i have 2 hearts",
        "i have 3 cards",
        "i see a card at 3,4",
        "i will drop the 7h",
        "lets drop hearts",
        "can you get the 7h?",
        "i need you to get 7h",
        "i have 5 moves left",
        "let's do hearts 4 to 8",
        "let's do hearts 9 to 14",
        "i'm heading to the top",
        "as i said, hello",
        "",
    ],
)
def test_what_is_denied_unsure_or_impossible_is_no_message(text):
    assert read(text, ROWS, COLUMNS, QUEEN_OF_DIAMONDS, HEARTS) == []


@pytest.mark.parametrize("text", ["i'll grab it", "seen the 9?", "let's do 4 to 9", "it's at 3,12"])
def test_without_a_topic_a_short_form_means_nothing(text):
    assert read(text, ROWS, COLUMNS, None, None) == []


PIECES = (
    "7h ace 9 12 , of hearts to - and no not i have at top left row column ? sorry it up from the a c lets 2nd above"
)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=4), max_size=12))
def test_any_text_gives_legal_messages(pieces):
    for act, subject, place in read(" ".join(pieces), ROWS, COLUMNS, QUEEN_OF_DIAMONDS, HEARTS):
        assert subject in (range(*TAKES_SUBJECTS[act]) or [0]) and 0 <= place < (PLACES if TAKES_PLACE[act] else 1)
