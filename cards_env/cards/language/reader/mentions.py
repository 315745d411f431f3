"""Finds the places and the playing cards that a sentence mentions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cards_env.cards.language.formula import BOARD, Formula
from cards_env.cards.language.reader.places import AXES, Place
from cards_env.cards.language.reader.tokens import pattern, tag, tokens

PLACE, CARDS, UNCLEAR = map(tag, ("place", "cards", "unclear"))
WAYS = {"top": (-1, 0), "bottom": (1, 0), "left": (0, -1), "right": (0, 1)}

DIRECTION = "vertical horizontal middle left right mid"
PLACE_NOUN = "part corner wall row column"
LEADS_TO_PLACE = "at to go meet doing searched avoid except approx precise from get"
# A word with several senses gets its tag from its neighbours. The rules apply in order, each to its last tag.
SENSES = [
    (name, pattern(rule))
    for name, rule in [
        ("right", "(?<={vertical the}) {right_now}"),
        ("now", "{right_now}"),
        (
            "own",
            "{now} (?={at approx}) (?:(?<=^.)|(?<={comma stop}.)) | (?<={vertical horizontal left right middle}) {now} $",
        ),
        ("skip", "{now}"),
        ("found", "(?<={i}) {left} (?={the}?{it card number rank})"),
        ("part", "{region} (?!{number})"),
        ("row", "{r} (?={number})"),
        ("is", "{r}"),
        ("column", "(?<!{the}) {letter} (?={number})"),
        ("initial", "(?<={number rank of}) {letter}"),
        ("named", "(?<={the}) {letter u}"),
        ("you", "{u}"),
        ("number", "{one} (?={unit square row column above from} | {to}?{the}?{up left right vertical horizontal})"),
        ("number", "(?<={row column up}) {one}"),
        ("rank", "{a} (?={to dash}{number} | {of}{suit} | {comma}?{number}{comma number}) | (?<={suit}) {a} $"),
        ("the", "{a}"),
        ("card", "(?<={the have get found need fetching and dash to}) {card_or_word} (?!{i you it the})"),
        ("card", "{card_or_word} (?={is at number row dash to card mark fetching have and} | {comma}{card})"),
        ("card", f"{{card_or_word}} (?={{{DIRECTION} up}}) | (?<={{is}}) {{card_or_word}} $"),
        ("skip", "{card_or_word}"),
        ("yes", "^ {rank} $"),  # "k"
        ("named", f"(?<={{{LEADS_TO_PLACE} of not is}}{{the}}) {{square common}} (?!{{number unknown above}})"),
        ("named", "^ {square common} $ | (?<=^{the}) {common} (?!{unknown})"),
        ("named", "(?<=^{the}) {square} (?={is}{searched empty})"),
        ("unit", "{square}"),
        ("part", "{common}"),
        ("vertical", "{up} (?={and}?{at to}?{the}?{left right horizontal middle mid}) (?<!{number unit row}.)"),
        ("skip", "(?<!{number unit row}) {up} (?={at to approx}{the}?{vertical named})"),
        ("vertical", "(?<={go doing is not}) {up} (?!{number unknown the to}) | ^ {up} (?={here stop}*$)"),
        ("vertical", "(?<={left right horizontal part}) {up} (?!{number unknown})"),
        # "right in the middle", "right, let's go", "top left, right?"
        ("skip", "(?<!{vertical the middle mid precise number unit go}) {right} (?={at here above approx precise})"),
        (
            "yes",
            "^ {right} (?={comma stop}*{i you it lets will yes no ask doing go found fix idiom unknown not empty})",
        ),
        ("yes", "^ {right} (?={comma stop}+ (?!{stop}) .)"),
        ("skip", "{comma} (?={right}{mark})"),
        ("skip", "(?<={skip left right horizontal corner part}) {right} (?={mark})"),
        # "the middle of the night"
        ("idiom", "(?<!{vertical horizontal left right}) {vertical middle} (?={of}{the}?{unknown doing it})"),
    ]
]
# A direction on its own is a place only where a place is expected: not in "I left", "3 left" or "top banana".
ALONE = pattern(
    f"(?<!{{{DIRECTION} up}}) {{vertical left right mid}} (?!{{{DIRECTION} up {PLACE_NOUN} of unit named}})"
)
EXPECTED = pattern(f"{{{LEADS_TO_PLACE}}} {{the}}? $ | {{number}} {{unit row column}}? $")
OTHER_SENSE_AFTER = pattern("({unknown i you have idiom here one unit} | {empty} | {part corner vertical}{is}) $")
OTHER_SENSE_BEFORE = pattern("{unknown the} | {it}(?!{is})")

RANKS = "{number rank} (?: (?: {comma}? {and or}? | {to dash} ) {the}? {number rank} )*"
RANKS_ALONE = RANKS + "(?! {unit row column above from idiom left right up unknown} )"
STEP = """
    {number} {unit row column}? (?: {to at}? {the}? {left right horizontal vertical up above} | (?={from}) )
    | (?<!{vertical}) {up left right} {number} {unit row column}? (?!{comma}?{number})
"""
PIECES = {  # of a place
    "line": "{row column axis} {is}? {number} (?!{from})",
    "pair": "(?<!{number}) {number} {comma}? {number} (?!{number unit})",
    "step": STEP,
    "nth": "{ordinal} {row column unit one} (?: {up}? {from} {the}? {vertical horizontal left right} )?",
    "beside": "{above} | {vertical horizontal left right} {of} (?= {the}? (?:{vertical}{left right} | {row number}) )",
    "word": f"{{{DIRECTION} corner wall entrance approx precise named learned}} {{row column}}?",
}
PIECE = pattern("|".join(f"(?P<{name}> {rule})" for name, rule in PIECES.items()))
MENTION = pattern(
    """
    (?P<regions> {region} {number} (?: {comma}? {and or}? {region}? {number} )* )
    | (?P<square> (?<={at card suit to}) {number} {comma}? {number} (?! {number unit to dash suit} | {of}{suit} )
        (?<!{suit}{number}{number}) (?! {comma}{number} (?:{comma}{number}|$) ) )
    | (?P<cards> {card number rank} {to dash} {the}? {card} | {card} (?: {to dash} {number rank} (?!{comma}{number}) )?
        | RANKS (?: {of at}? {the}? {suit} | {of}? {initial} )
        | {suit} (?: {comma from}? {the}? RANKS_ALONE {up}? )?
        | (?= {number rank}{to dash}{the}?{number rank} ) RANKS_ALONE
        | (?<={the have need get found fetching}) (?! {number}{comma}{number} (?<!{have}...) ) RANKS_ALONE
        | {rank} | (?<!{row column number}) {number} (?= {is mark} | {at}{number row the} ) )
    | (?P<places> PIECE (?: JOINT PIECE )* {part unit}* (?: {of} {the}? {board} )? )
    """,
    RANKS_ALONE=RANKS_ALONE,
    RANKS=RANKS,
    PIECE="|".join(PIECES.values()),
    JOINT="GLUE* | {comma and} GLUE* (?={row column axis}{number} | {ordinal} | STEP) | {and}{to}{the}"
    "| {comma stop}* {go}? (?=STEP)",
    GLUE="{at to of from the part unit board dash}",
    STEP=STEP,
)
LINE = pattern("{row column}")
RANGE, PLURAL_COUNT = pattern("{to dash}"), pattern("(?<!{the}) {number}{suit}")
OPEN_RANGE, PART_OF, PREPOSITION = pattern("{from up}"), pattern("{of at}"), pattern("{at}")
CARD, SUIT, INITIAL, ROW, COLUMN, AXIS, NAMED, SKIP, IDIOM = map(
    tag, ("card", "suit", "initial", "row", "column", "axis", "named", "skip", "idiom")
)
RANK_TAGS, NUMBER = tag("number") + tag("rank"), tag("number")
RUN_LENGTH = 6
MANNERS = {"corner", "wall", "entrance", "approx", "precise"}  # literals that are no place by themselves


class Cards(NamedTuple):
    """Ranks count from 1, for the ace. With no ranks it is a suit, and with no suit either it is "it"."""

    ranks: tuple[int, ...] = ()
    suit: int | None = None


def mentions(text: str, learned: Mapping[str, Formula] | None = None) -> tuple[str, list[Any]]:
    """A text's tags and values, in which each `Place` and each `Cards` is one token."""
    tags, values = _senses(*tokens(text, learned))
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


def _senses(tags: str, values: list[Any]) -> tuple[str, list[Any]]:
    if AMBIGUOUS.search(tags):
        for name, rule in SENSES:
            if rule.search(tags):
                tags = rule.sub(tag(name), tags)
    if SKIP in tags:
        tags, values = tags.replace(SKIP, ""), [value for each, value in zip(tags, values, strict=True) if each != SKIP]
    for found in ALONE.finditer(tags):
        place = found.start()
        if EXPECTED.search(tags, max(place - 2, 0), place):
            continue
        is_verb_or_rest = values[place] in AXES[1] and OTHER_SENSE_AFTER.search(tags, max(place - 2, 0), place)
        if is_verb_or_rest or OTHER_SENSE_BEFORE.match(tags, place + 1):
            tags = tags[:place] + IDIOM + tags[place + 1 :]
    return tags, values


AMBIGUOUS = pattern(
    "{r letter u one a card_or_word square common up right right_now now region} | {i}{left} | {vertical middle}{of} | ^{rank}$"
)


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
        if kind == "step" and piece.steps == (0, 0):
            inward = said[0]  # "3 from the left" gets its way from the side that follows
        elif inward and piece.directions - {"middle"}:
            piece, inward = piece._replace(steps=_steps(said[0], -inward)), 0
        if kind == "nth" and piece == Place() and (line := LINE.search(tags, begin, end)):
            piece = _nth(int(line[0] == ROW), said[0], None)  # "top row, second square"
        if tags[start] == NAMED and places[-1].directions and not PART_OF.search(tags, last, start):
            piece = Place()  # "the top left room" is at the board's top left
        elif piece.directions and places[-1].domain != BOARD and PREPOSITION.search(tags, last, start):
            places[-1] = places[-1]._replace(domain=BOARD)  # and so is "the room at the top left"
        if joined := places[-1].joined(piece):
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
    return Place(steps=_steps(way, said[tags.index(NUMBER)]))


def _steps(way: str | None, count: int) -> tuple[int, int]:
    down, across = WAYS.get(way or "", (0, 0))
    return count * down, count * across


def _nth(axis: int, number: int, side: str | None) -> Place:
    """The first row is the first with an open square. A negative number counts from the end."""
    side = side or AXES[axis][number < 0]
    return Place(frozenset([side]), steps=_steps(side, 1 - abs(number)) if abs(number) > 1 else None, on_edge=True)


def _settled(place: Place) -> Place | None:
    if "beside" in place.literals:  # one step from a square or a corner, and otherwise only near
        is_point = len(place.directions - {"middle"}) == 2 or None not in (place.row, place.column)
        place = place._replace(literals=place.literals - {"beside"})
        if not is_point:
            place = place._replace(literals=place.literals | {"approx"}, steps=None)
    return place if _has_anchor(place) else None


def _has_anchor(place: Place) -> bool:
    return bool(place.literals - MANNERS) or place.domain != BOARD or (place.row, place.column) != (None, None)
