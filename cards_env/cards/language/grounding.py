"""What a statement means on one board: its squares, its formula, and a few words that say how it was read."""

from typing import NamedTuple, Protocol

import numpy as np

from cards_env.cards.board import Board
from cards_env.cards.language.formula import BOARD, Formula
from cards_env.cards.language.reader.clauses import AM_AT, ASKS, AT, GOING, NO, NOT_AT, SEARCHED, YES
from cards_env.cards.language.reader.places import AXES, Place
from cards_env.cards.language.reader.statements import Statement

WORDS = {
    AT: "the card is at {}",
    NOT_AT: "the card is not at {}",
    SEARCHED: "I have searched {}",
    AM_AT: "I am at {}",
    GOING: "I am going to {}",
}
QUESTIONS = {  # with a place, and without
    AT: ("is the card at {}?", "where is the card?"),
    SEARCHED: ("have you searched {}?", "where have you searched?"),
    AM_AT: ("are you at {}?", "where are you?"),
    GOING: ("are you going to {}?", "where are you going?"),
}
PLACELESS = {AT: "I have found the card", YES: "yes", NO: "no"}
ACE = 1


class Meanings(Protocol):
    """The part of a `World` that a statement is read against."""

    board: Board
    regions: int
    region_of: np.ndarray
    formulae: list[Formula]
    meanings: np.ndarray

    def nearest(self, formula: Formula) -> Formula | None: ...


class Reading(NamedTuple):
    """One thing that a text says.

    `act` is "at", "not at", "searched", "am at", "going", "asks", "yes" or "no". For a question, `about` is the act
    that would answer it. `squares` marks the place among the board's open squares, and is None if none is named.
    """

    act: str
    words: str
    squares: np.ndarray | None = None
    formula: Formula | None = None  # the table's nearest
    about: str | None = None
    is_counted: bool = False  # given by numbers, and so more exact than its formula

    @property
    def is_claim(self) -> bool:
        """Whether it says where the card is, or is not."""
        return self.act in (AT, NOT_AT, SEARCHED) and self.squares is not None


def ground(world: Meanings, statement: Statement) -> Reading | None:
    """None for a place that this board lacks, and for talk of other cards than the ace."""
    act, place, cards, about, _ = statement
    if cards and cards.suit is not None and cards.ranks not in ((), (ACE,)):
        return None
    if act == ASKS and about not in QUESTIONS:
        about = AT  # "do you have it?"
    if place is None:
        words = QUESTIONS[about][1] if about else PLACELESS.get(act)
        return Reading(act, words, about=about) if words else None
    if act == AT and place.domain != BOARD and not _has_name(world, place.domain):
        place = place._replace(domain=BOARD)
    squares, name = _counted(world, place) if place.is_counted else (_named(world, place), place.formula.words)
    if squares is None or not squares.any():
        return None
    formula = world.nearest(_area_around(world, squares) if place.is_counted else place.formula)
    if formula is None and not place.is_counted:
        return None
    squares.flags.writeable = False
    words = (QUESTIONS[about][0] if about else WORDS[act]).format(name if place.is_counted else f"the {name}")
    return Reading(act, words, squares, formula, about, place.is_counted)


def _has_name(world: Meanings, domain: str) -> bool:
    return any(formula.domain == domain for formula in world.formulae)


def _named(world: Meanings, place: Place) -> np.ndarray | None:
    """A side is that third of the board or of a named place. A corner, and the middle, is a ninth."""
    board = world.board
    if place.domain == BOARD and place.directions:
        inside = np.ones(len(board), bool)
    elif place.domain in board.places:
        inside = board.places[place.domain]
    elif formula := world.nearest(place.formula):  # only the table knows it
        is_true = world.meanings[world.formulae.index(formula)] > 1 / world.regions
        return is_true[world.region_of] if formula.domain == place.domain else None
    else:
        return None
    part = inside & _within_thirds(board.squares, inside, place, (0, 1)) if inside.any() else inside
    return part if part.any() or place.domain == BOARD else inside.copy()


def _thirds(squares: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """(n, 2): in which third, from 0 to 2, each row and column lies. `inside` holds the squares to divide."""
    low, high = inside.min(0), inside.max(0)
    return (3 * (squares - low + 0.5) // (high - low + 1)).astype(int)


def _within_thirds(squares: np.ndarray, inside: np.ndarray, place: Place, axes: tuple[int, ...]) -> np.ndarray:
    thirds, fits = _thirds(squares, squares[inside]), np.ones(len(squares), bool)
    for axis in axes:
        if sides := place.sides(axis):
            fits &= thirds[:, axis] == (0 if AXES[axis][0] in sides else 2)
        elif "middle" in place.literals:
            fits &= thirds[:, axis] == 1
    return fits


def _counted(world: Meanings, place: Place) -> tuple[np.ndarray | None, str]:
    """A square that is a wall stands for the open squares nearest to it."""
    if place.region is not None:
        return world.region_of == place.region, f"region {place.region}"
    squares = world.board.squares
    (top, left), (bottom, right) = squares.min(0).tolist(), squares.max(0).tolist()
    numbers = place.coordinates(((top, bottom), (left, right))) or ()
    given = {axis: number for axis, number in enumerate(numbers) if number is not None}
    if not given or not all(0 <= number < world.board.is_open.shape[axis] for axis, number in given.items()):
        return None, ""
    distance = np.abs(squares[:, list(given)] - list(given.values())).sum(1)
    left_open = tuple(axis for axis in range(2) if axis not in given)
    near = distance <= distance.min() + 2 * ("approx" in place.literals)
    name = ", ".join(f"{('row', 'column')[axis]} {number}" for axis, number in given.items())
    return near & _within_thirds(squares, np.ones(len(squares), bool), place, left_open), name


def _area_around(world: Meanings, squares: np.ndarray) -> Formula:
    """The ninth of the board that holds the middle of these squares."""
    down, across = _thirds(world.board.squares[squares].mean(0), world.board.squares)
    return Formula.of(BOARD, [("top", "middle", "bottom")[down], ("left", "middle", "right")[across]])
