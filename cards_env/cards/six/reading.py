"""From any English text to the messages of SixCards. What is denied, unsure or impossible gives no message."""

from collections.abc import Iterator
from functools import lru_cache

from cards_env.cards.language.formula import BOARD
from cards_env.cards.language.reader import clauses, statements
from cards_env.cards.language.reader.mentions import Cards
from cards_env.cards.language.reader.places import Place
from cards_env.cards.six import deck
from cards_env.cards.six.messages import (
    AM_AT,
    AREAS,
    AT,
    COLLECT,
    FETCH,
    FIRST_SQUARE,
    HOLD,
    NO,
    SEARCHED,
    TAKES_PLACE,
    TAKES_SUBJECTS,
    WHERE,
    YES,
    Message,
)

ACTS = {
    clauses.AT: AT, clauses.HOLD: HOLD, clauses.AM_AT: AM_AT, clauses.SEARCHED: SEARCHED, clauses.ASKS: WHERE,
    clauses.COLLECT: COLLECT, clauses.FETCH: FETCH, clauses.YES: YES, clauses.NO: NO,
}  # fmt: skip
AREA_OF = {frozenset(name.split()): area for area, name in enumerate(AREAS)}
SUBJECTS_OF, HAS_PLACE = [range(*pair) for pair in TAKES_SUBJECTS.tolist()], TAKES_PLACE.tolist()


def read(text: str, rows: int, columns: int, card: int | None = None, suit: int | None = None) -> list[Message]:
    """`card` and `suit` are what is being talked about, which gives a meaning to "it" and to "the 9"."""
    return list(_read(text, rows, columns, card, suit))


@lru_cache(maxsize=2**14)
def _read(text: str, rows: int, columns: int, card: int | None, suit: int | None) -> tuple[Message, ...]:
    messages = []
    for statement in statements.read(text):
        act, cards = ACTS.get(statement.act), statement.cards
        if cards and cards.suit is not None:
            suit = cards.suit
        subjects = list(_subjects(cards, act, card, suit)) if cards else []
        card = subjects[-1] if subjects and subjects[-1] < deck.FIRST_RUN else card
        if act is None or not statement.is_sure or statement.about == clauses.GOING:
            continue
        place = _place(statement.place, rows, columns) if HAS_PLACE[act] else 0
        if place is None or (act == SEARCHED and cards and cards != Cards()):
            continue
        if SUBJECTS_OF[act]:
            messages += [Message(act, subject, place) for subject in subjects if subject in SUBJECTS_OF[act]]
        else:
            messages.append(Message(act, 0, place))
    return tuple(dict.fromkeys(messages))


def _subjects(cards: Cards, act: int | None, card: int | None, suit: int | None) -> Iterator[int]:
    ranks = sorted(cards.ranks)
    if cards == Cards():
        yield from () if card is None else (card,)
    elif suit is None:
        return
    elif not ranks:
        yield deck.FIRST_SUIT + suit
    elif act in (COLLECT, WHERE) and ranks == list(range(ranks[0], ranks[0] + deck.RUN_LENGTH)):
        yield deck.run(ranks[0] - 1, suit)
    else:
        yield from (deck.card(rank - 1, suit) for rank in cards.ranks)


def _place(place: Place | None, rows: int, columns: int) -> int | None:
    if place is None or place.domain != BOARD:
        return None
    if not place.is_counted:
        return AREA_OF.get(place.directions - {"middle"} or place.directions)
    row, column = place.coordinates(((1, rows - 2), (1, columns - 2))) or (None, None)  # a wall surrounds the maze
    if row is None or column is None or "approx" in place.literals or not (0 <= row < rows and 0 <= column < columns):
        return None
    return FIRST_SQUARE + row * columns + column
