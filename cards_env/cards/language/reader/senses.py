"""A word with several senses, such as "right", gets its final tag from its neighbours."""

from typing import Any

from cards_env.cards.language.reader.places import AXES
from cards_env.cards.language.reader.tokens import SKIP, pattern, tag

DIRECTION = "vertical horizontal middle left right mid up"
LEADS_TO_PLACE = "at to go meet doing searched avoid except approx precise from get"
# For each ambiguous tag: the new tags, each with the rule that gives it. They apply in order.
SENSES = {
    "right_now": [("right", "(?<={vertical the}) {right_now}"), ("now", "{right_now}")],
    "now": [  # "still at the top", "top left now"
        ("own", f"{{now}} (?={{at approx the {DIRECTION}}}) ((?<=^.) | (?<={{comma stop}}.))"),
        ("own", "(?<={vertical horizontal left right middle}) {now} (?={comma stop} | $)"),
        ("skip", "{now}"),
    ],
    "left": [("found", "(?<={i}) {left} (?={the}?{it card number rank})")],
    "region": [("part", "{region} (?!{number})")],
    "r": [("row", "{r} (?={number})"), ("is", "{r}")],
    "letter u": [
        ("column", "(?<!{the}) {letter} (?={number})"),
        ("initial", "(?<={number rank of}) {letter}"),
        ("named", "(?<={the}) {letter u}"),
        ("you", "{u}"),
    ],
    "one": [
        ("number", "{one} (?={unit square row column above from} | {to}?{the}?{up left right vertical horizontal})"),
        ("number", "(?<={row column up}) {one}"),
    ],
    "a": [
        ("rank", "{a} (?={to dash}{number} | {of}{suit} | {comma}?{number}{comma number}) | (?<={suit}) {a} $"),
        ("number", "{a} (?={unit square row column}{up above left right})"),
        ("the", "{a}"),
    ],
    "card_or_word": [  # "as", "ad" and "ah"
        ("card", "(?<={the have get found need fetching and dash to}) {card_or_word} (?!{i you it the})"),
        ("card", "{card_or_word} (?={is at number row dash to card mark fetching have and} | {comma}{card})"),
        ("card", f"{{card_or_word}} (?={{{DIRECTION}}}) | (?<={{is}}) {{card_or_word}} $"),
        ("skip", "{card_or_word}"),
    ],
    "rank": [("yes", "^ {rank} $")],  # "k"
    "square common": [
        ("named", f"(?<={{{LEADS_TO_PLACE} of not is}}{{the}}) {{square common}} (?!{{number unknown above}})"),
        ("named", "^ {square common} $ | (?<=^{the}) ({common} (?!{unknown}) | {square} (?={is}{searched empty}))"),
        ("unit", "{square}"),
        ("part", "{common}"),
    ],
    "across along": [
        ("across", "(?<={number unit}) {along} (?!{the})"),
        ("at", "{along}"),
        ("unclear", "(?<!{number unit}) {across} (?={from})"),
        ("skip", "(?<!{number unit}) {across} | {across} (?={to}?{the})"),
    ],
    "up": [
        ("vertical", "{up} (?={and}?{at to}?{the}?{left right horizontal middle mid}) (?<!{number unit row}.)"),
        ("skip", "(?<!{number unit row}) {up} (?={at to approx}{the}?{vertical named})"),
        ("vertical", "((?<={go doing not empty}) | (?<={it i}{is})) {up} (?!{number unknown the to})"),
        ("vertical", "^ {up} (?={here stop}*$)"),
        ("vertical", "(?<={left right horizontal part}) {up} (?!{number unknown})"),
    ],
    "right": [  # "right in the middle", "right, let's go", "top left, right?"
        ("skip", "(?<!{vertical the middle mid precise number unit go}) {right} (?={at here above approx precise})"),
        ("yes", "^ {right} (?={i you it lets will yes no ask doing go found fix idiom unknown not})"),
        ("yes", "(^ | (?<=^{yes})) {right} (?={comma stop}+ (?!{stop}) .)"),
        ("skip", "{comma} (?={right}{mark})"),
        ("skip", "(?<={skip left right horizontal corner part}) {right} (?={mark})"),
    ],
    "of": [("idiom", "(?<!{vertical horizontal left right}) {vertical middle} (?={of}{the}?{unknown doing it})")],
}
RULES = [
    (pattern(f"{{{ambiguous}}}"), [(tag(sense), pattern(rule)) for sense, rule in rules])
    for ambiguous, rules in SENSES.items()
]
# A direction on its own is a place only where a place is expected: not in "I left", "3 left" or "top banana".
ALONE = pattern(
    f"(?<!{{{DIRECTION}}}) {{vertical left right mid}} (?!{{{DIRECTION} part corner wall row column of unit named}})"
)
EXPECTED = pattern(f"{{{LEADS_TO_PLACE}}} {{the}}? $ | {{number}} {{unit row column}}? $")
OTHER_SENSE_AFTER = pattern("({unknown i you have idiom here one unit} | {empty} | {part corner vertical}{is}) $")
OTHER_SENSE_BEFORE = pattern("{unknown the} | {it}(?!{is})")

IDIOM = tag("idiom")


def with_senses(tags: str, values: list[Any]) -> tuple[str, list[Any]]:
    for ambiguous, rules in RULES:
        if ambiguous.search(tags):
            for sense, rule in rules:
                tags = rule.sub(sense, tags)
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
