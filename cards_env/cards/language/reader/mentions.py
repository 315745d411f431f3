"""Finds the places and the playing cards that a sentence mentions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cards_env.cards.language.formula import BOARD, Formula
from cards_env.cards.language.reader.places import AXES, Place
from cards_env.cards.language.reader.senses import with_senses
from cards_env.cards.language.reader.tokens import pattern, tag, tokens

PLACE, CARDS, UNCLEAR = map(tag, ("place", "cards", "unclear"))
WAYS = {"top": (-1, 0), "bottom": (1, 0), "left": (0, -1), "right": (0, 1)}

RANKS = "{number rank} (?: (?: {comma}? {and or}? | {to dash} ) {the}? {number rank} )*"
RANKS_ALONE = RANKS + "(?! {unit row column above across from idiom left right up unknown} | {it}(?!{is}) )"
STEP = """
    {number} {unit row column}? (?: {to at}? {the}? (?!{vertical}{left right})
        {left right horizontal vertical up above across}
        | (?={from} (?!{the}?{vertical}{left right horizontal})) )
    | (?<!{vertical}) {up left right} {number} {unit row column}? (?!{comma}?{number})
"""
PIECES = {  # of a place
    "line": "{row column axis} {is}? {number} (?!{from})",
    "pair": "(?<!{number}) {number} {comma}? {number} (?!{number unit})",
    "step": STEP,
    "nth": "{ordinal} {row column unit one} (?: {up}? {from} {the}? {vertical horizontal left right} )?",
    "beside": "{above} | {vertical horizontal left right} {of} (?= {the}? (?:{vertical}{left right} | {row number}) )",
    "word": "{vertical horizontal middle left right mid corner wall entrance approx precise named learned}"
    "{row column}?",
}
PIECE = pattern("|".join(f"(?P<{name}> {rule})" for name, rule in PIECES.items()))
MENTION = pattern(
    """
    (?P<regions> {region} {number} (?: {comma}? {and or}? {region}? {number} )* )
    | (?P<square> (?<={at card rank suit to}) {number} {comma}? {number} (?! {number unit to dash suit} | {of}{suit} )
        (?<!{suit}{number}{number}) (?! {comma}{number} (?:{comma}{number}|$) ) )
    | (?P<cards> {card number rank} {to dash} {the}? {card} | {card} (?: {to dash} {number rank} (?!{comma}{number}) )?
        | RANKS (?: {of at}? {the}? {suit} | {of}? {initial} )
        | {suit} (?: {comma from}? {the}? RANKS_ALONE {up}? )?
        | (?= {number rank}{to dash}{the}?{number rank} ) RANKS_ALONE
        | (?<={the have need get found fetching}) (?! {number}{comma}{number} (?<!{have}...) | {rank}{number} )
            RANKS_ALONE
        | {rank} | (?<!{row column number}) {number} (?= {is mark} | {at}{number row the} ) )
    | (?P<places> PIECE (?: JOINT PIECE )* {part unit}* (?: {of} {the}? {board} )? )
    """,
    RANKS_ALONE=RANKS_ALONE,
    RANKS=RANKS,
    PIECE="|".join(PIECES.values()),
    JOINT="GLUE* | {comma and or} GLUE* (?={row column axis}{number} | {ordinal} | STEP) | {and}{to}{the}"
    "| {comma stop and}* (?:{go}|{it}{is})? (?=STEP)",
    GLUE="{at to of from the part unit board dash}",
    STEP=STEP,
)
LINE = pattern("{row column}")
RANGE, PLURAL_COUNT = pattern("{to dash}"), pattern("(?<!{the}) {number}{suit}")
OPEN_RANGE, PART_OF, PREPOSITION = pattern("{from up}"), pattern("{of at}"), pattern("{at}")
CARD, SUIT, INITIAL, ROW, COLUMN, AXIS, NAMED = map(tag, ("card", "suit", "initial", "row", "column", "axis", "named"))
RANK_TAGS, NUMBER = tag("number") + tag("rank"), tag("number")
ACROSS = tag("across")
RUN_LENGTH = 6
MANNERS = {"corner", "wall", "entrance", "approx", "precise"}  # literals that are no place by themselves


class Cards(NamedTuple):
    """Ranks count from 1, for the ace. With no ranks it is a suit, and with no suit either it is "it"."""

    ranks: tuple[int, ...] = ()
    suit: int | None = None


def mentions(text: str, learned: Mapping[str, Formula] | None = None) -> tuple[str, list[Any]]:
    """A text's tags and values, in which each `Place` and each `Cards` is one token."""
    tags, values = with_senses(*tokens(text, learned))
    new_tags, new_values, start = "", [], 0
    for found in MENTION.finditer(tags):
        begin, end = found.span()
        if found.lastgroup == "cards":
            items: list[Any] = [_cards(tags, values, begin, end)]
        elif found.lastgroup == "regions":
            items = [Place(region=value) for value in values[begin:end] if isinstance(value, int)]
        else:
            items = _places(tags, values, begin, end)
        new_tags += tags[start:begin] + "".join(
            UNCLEAR if item is None else CARDS if isinstance(item, Cards) else PLACE for item in items
        )
        new_values += values[start:begin] + items
        start = end
    return new_tags + tags[start:], new_values + values[start:]


def _cards(tags: str, values: list[Any], begin: int, end: int) -> Cards | None:
    """None for what is no card, or may be a count: "the 14 of clubs", "2 hearts"."""
    ranks, suits = [], set()
    for each, value in zip(tags[begin:end], values[begin:end], strict=True):
        if each == CARD:
            ranks.append(value[0])
            suits.add(value[1])
        elif each in RANK_TAGS:
            ranks.append(value)
        elif each in (SUIT, INITIAL):
            suits.add(value if isinstance(value, int) else 0)  # the letter c
    if len(ranks) == 2 and RANGE.search(tags, begin, end):
        ranks = list(range(min(ranks), min(max(ranks), 14) + 1)) or [0]
    elif len(ranks) == 1 and OPEN_RANGE.search(tags, begin, end):
        ranks = list(range(ranks[0], ranks[0] + RUN_LENGTH))
    elif len(ranks) == 1 and ranks[0] <= 3 and PLURAL_COUNT.match(tags, begin):
        return None
    if len(suits) > 1 or not all(1 <= rank <= 13 for rank in ranks):
        return None
    return Cards(tuple(ranks), suits.pop() if suits else None)


def _places(tags: str, values: list[Any], begin: int, end: int) -> list[Place | None]:
    """Joins the pieces of a phrase, and begins a new place where one does not fit. None is a place that is unclear."""
    places, inward, last = [Place()], 0, begin
    for found in PIECE.finditer(tags, begin, end):
        start, kind, said = found.start(), found.lastgroup, values[found.start() : found.end()]
        piece = _piece(kind, found[0], said)
        if kind == "step" and piece.steps == (0, 0) and tags[start] == NUMBER:
            inward = said[0]  # "3 from the left" gets its way from the side that follows
        elif inward and piece.directions - {"middle"}:
            piece, inward = piece._replace(steps=_steps(said[0], -inward)), 0
        if kind == "nth" and piece == Place() and (line := LINE.search(tags, begin, end)):
            piece = _nth(int(line[0] == ROW), said[0], None)  # "top row, second square"
        if tags[start] == NAMED and places[-1].directions and not PART_OF.search(tags, last, start):
            piece = Place()  # "the top left room" is at the board's top left
        elif piece.directions and places[-1].domain != BOARD and PREPOSITION.search(tags, last, start):
            places[-1] = places[-1]._replace(domain=BOARD)  # and so is "the room at the top left"
        is_repeat = start == last and len(places[-1].directions) == 2 and piece.directions
        if not is_repeat and (joined := places[-1].joined(piece)):
            places[-1] = joined
        else:
            places.append(piece)
        last = found.end()
    return [_settled(place) for place in places if _has_anchor(place) or place.steps]


def _piece(kind: str | None, tags: str, said: list[Any]) -> Place:
    if kind == "word":
        if tags[0] == NAMED:
            return Place(domain=said[0])
        if isinstance(said[0], Formula):
            return Place(frozenset(said[0].literals), said[0].domain)
        return Place(frozenset(said[:1]), on_edge=len(tags) > 1 or said[0] in ("wall", "corner", "precise"))
    if kind == "line":
        return Place(row=said[-1]) if tags[0] == ROW or said[0] == "row" else Place(column=said[-1])
    if kind == "pair":
        return Place(row=said[0], column=said[-1])
    way = next((value for value in reversed(said) if value in WAYS), None)
    if kind == "nth":
        if way is None and tags[1] not in (ROW, COLUMN):
            return Place()
        return _nth(int(way in AXES[1] if way else tags[1] == COLUMN), said[0], way)
    if kind == "beside":
        return Place(frozenset(["beside"]), steps=_steps(way, 1))
    count = said[tags.index(NUMBER)]
    return Place(frozenset(["across"]), steps=(0, count)) if ACROSS in tags else Place(steps=_steps(way, count))


def _steps(way: str | None, count: int) -> tuple[int, int]:
    down, across = WAYS.get(way or "", (0, 0))
    return count * down, count * across


def _nth(axis: int, number: int, side: str | None) -> Place:
    """The first row is the first with an open square. A negative number counts from the end."""
    side = side or AXES[axis][number < 0]
    return Place(frozenset([side]), steps=_steps(side, 1 - abs(number)) if abs(number) > 1 else None, on_edge=True)


def _settled(place: Place) -> Place | None:
    if "across" in place.literals and place.steps:  # away from the side that it is counted from
        down, across = place.steps
        steps = down, -across if "right" in place.literals else across
        place = place._replace(literals=place.literals - {"across"}, steps=steps)
    if "beside" in place.literals:  # one step from a square or a corner, and otherwise only near
        is_point = len(place.directions - {"middle"}) == 2 or None not in (place.row, place.column)
        place = place._replace(literals=place.literals - {"beside"})
        if not is_point:
            place = place._replace(literals=place.literals | {"approx"}, steps=None)
    return place if _has_anchor(place) else None


def _has_anchor(place: Place) -> bool:
    return bool(place.literals - MANNERS) or place.domain != BOARD or (place.row, place.column) != (None, None)
