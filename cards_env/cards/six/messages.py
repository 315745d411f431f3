"""A message is an act, a subject and a place. A place is one of nine areas, or a square."""

from typing import NamedTuple

import numpy as np

from cards_env.cards.six.deck import FIRST_RUN, SUBJECTS, subject_name

SILENCE, AT, HOLD, AM_AT, SEARCHED, WHERE, COLLECT, FETCH, YES, NO = range(10)
ACTS = (
    "",
    "it is at",
    "I hold",
    "I am at",
    "I have searched",
    "where is",
    "let us collect",
    "I will fetch",
    "yes",
    "no",
)
# For each act: the subjects that it takes, from the first up to the second, and whether it takes a place.
TAKES_SUBJECTS = np.zeros((len(ACTS), 2), np.int64)
TAKES_SUBJECTS[[AT, HOLD, FETCH]], TAKES_SUBJECTS[WHERE] = (0, FIRST_RUN), (0, SUBJECTS)
TAKES_SUBJECTS[COLLECT] = FIRST_RUN, SUBJECTS
TAKES_PLACE = np.isin(np.arange(len(ACTS)), [AT, AM_AT, SEARCHED])

# A side is that third of the board, so it includes two corners. A corner, and the middle, is a ninth.
AREAS = ("top left", "top", "top right", "left", "middle", "right", "bottom left", "bottom", "bottom right")
FIRST_SQUARE = len(AREAS)  # the square at a row and a column is the place FIRST_SQUARE + row × columns + column
MOST_IN_A_TEXT = 4  # messages that the game reads from one English text


class Message(NamedTuple):
    """A part that the act does not take is 0."""

    act: int
    subject: int = 0
    place: int = 0


def area_masks(rows: int, columns: int) -> np.ndarray:
    """(areas, rows × columns): whether each area includes each square of the frame."""
    down, across = ((6 * np.arange(size) + 3) // (2 * size) for size in (rows, columns))  # by the square's centre
    masks = [
        np.outer((down == row) | (row == 1 != column), (across == column) | (column == 1 != row))
        for row, column in np.ndindex(3, 3)
    ]
    return np.array(masks).reshape(len(AREAS), -1)


def place_name(place: int, columns: int) -> str:
    """Such as "top left" or "row 3, column 12". Rows and columns count from 0."""
    return AREAS[place] if place < FIRST_SQUARE else "row {}, column {}".format(*divmod(place - FIRST_SQUARE, columns))


def message_words(message: Message, columns: int) -> str:
    """The one plain wording, such as "7H is at row 3, column 12" or "let us collect hearts 4 to 9"."""
    act, subject, place = message
    if act == AT:
        return f"{subject_name(subject)} is at {place_name(place, columns)}"
    if TAKES_PLACE[act]:
        return f"{ACTS[act]} {place_name(place, columns)}"
    return f"{ACTS[act]} {subject_name(subject)}" if TAKES_SUBJECTS[act, 1] else ACTS[act]
