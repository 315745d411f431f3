"""Cuts a text into clauses, and gives each an act from its cue words."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from cards_env.cards.language.reader.mentions import CARDS, PLACE, Cards
from cards_env.cards.language.reader.places import Place
from cards_env.cards.language.reader.tokens import pattern, tag

AT, NOT_AT, SEARCHED, AM_AT, GOING, ASKS = "at", "not at", "searched", "am at", "going", "asks"
HOLD, FETCH, COLLECT, YES, NO = "hold", "fetch", "collect", "yes", "no"
BARE = "bare"  # of a clause with no cue word, such as "top left"
Rules = list[tuple[str | None, re.Pattern[str]]]


def _rules(*rules: tuple[str | None, str]) -> Rules:
    """The first rule that matches gives the act. None stands for a clause that is unclear."""
    return [(act, pattern(rule)) for act, rule in rules]


QUESTION = pattern("""
    ^(?!{said}) .*{ask mark} | ^{is}{not}?{it the here cards you place} | ^{you} ({have}?{searched found} | {at approx})
    | ^{the}?{place}{or}{the}?{place}$
""")
ASKED = _rules(
    (SEARCHED, "{searched}"),
    (GOING, "{doing will get}"),
    (AM_AT, "{you}{is} | ^{ask you}{at the}*{place}? {mark}? $ (?<!{ask}.) (?<!{ask})"),
    (HOLD, "{have}"),
    (AT, ""),
)
ABOUT_PLACES = _rules(
    (None, "{unclear} | {unsure}.*{place} | {place}{to}{go} | (?=.*{yet}) .*{searched empty not you}"),
    (None, "{number one} {unit unknown}* {from} {the}? {place}"),  # a count that was not understood
    (None, "{not}.*{avoid empty searched except not} | {searched empty not}.*{except}"),
    (GOING, "{place}{fetching}"),
    (NOT_AT, "{avoid except}"),
    (SEARCHED, "{empty} | {not}{found}{the}?{it cards} | {searched}.*{no}$"),
    (None, "{i}{is}{not} | {will}{not} | {not}{doing will found} | {you}{is have did} | {have did}{not}{go get}"),
    (None, "{not}{the}?{unknown idiom}.*{place} | {place}{is}{not}{the}?{unknown} | ^{no}{place}"),
    (NOT_AT, "{not}.*{place} | {place}.*{not no}(?!{the}?{unknown idiom}) | {no}{cards}"),
    (AT, "{found}{the}?{it cards} | {it cards}{will}?{is} | {have}{the}?{it} | {meet} | {place}{have}{the}?{it cards}"),
    (AT, "{i}{is}{at}{it}"),
    (SEARCHED, "{searched} | {did}{the}?{place}"),
    (GOING, "{will doing fetching} | {i lets}{go get do have need}"),
    (AM_AT, "{i}{is} | {is}{i} | ^{i}{at the}*{place} | {lets}{is} | ^{is}{at} | ^{own} | {place}{own here}$"),
    (None, "{get do need} | {i you}{unknown idiom}"),
    (AT, "{go found said think maybe}"),
    (None, "{you}"),
    (BARE, ""),
)
ABOUT_CARDS = _rules(
    (None, "{unsure unclear not no avoid except empty} | ^{you}(?!.*{mark})(?!{have}?{found})"),
    (ASKS, "{need}"),
    (None, "{will lets}{unknown}"),
    (FETCH, "{i will}.*{get fetching collect go doing} | {fetching will} | {doing}{to}"),
    (COLLECT, "{lets collect}"),
    (AT, "{found} | {is}{here}"),
    (None, "{get}"),
    (HOLD, "{have}"),
    (BARE, "^ {the cards listed or mark maybe}+ $"),
)

LIST = pattern(
    "(?P<item>{place cards}) ({comma} {the}? (?P=item))* ({comma}? {and or} {maybe}? {at}? {the}? (?P=item))+"
)
OWN_VERB = pattern("{is empty searched} | {at}?{the}?{place}")
BREAK = pattern(
    """
    (?P<link> {comma stop and fix retract}+ | (?<={mark}) (?!{mark}) {comma stop and fix retract}* )
    | (?<={empty searched}) (?<={place is}.) (?={the}?{place}ENDING)
    | (?<={yes}) | (?= {i you lets will go meet ask doing yes} | {it}{is} | {the}{it cards}{is} )
    | (?P<weak> (?= (?<!{it cards i you}){is}{it here} | {do}{not}(?!{have}) | {cards}
        | {not no empty avoid except searched found} {it is at to the go approx think i}* {place} (?!ENDING) ) )
""",
    ENDING="{is}?{empty searched}",
)
CANNOT_END = pattern("{not will lets i you to have do did is think maybe found the at}")
TAKES_AN_OBJECT = pattern("{avoid need doing go get fetching}")
TAKES_A_CLAUSE, IS_WHOLE = pattern("{ask unsure think said}"), pattern("({here} | {found get have}{it}) $")
MENTION, CARDS_AND_PLACE = pattern("{place cards}"), pattern("{cards}.*{place} | {place}.*{cards}")
COMMA, AND, LISTED, THE = map(tag, ("comma", "and", "listed", "the"))
SUBJECTS = tuple(map(tag, ("i", "it", "the")))


class Clause(NamedTuple):
    link: str  # the tags that part it from the clause before
    tags: str
    places: list[Place]
    cards: list[Cards]

    def act(self, rules: Rules) -> str | None:
        for act, rule in rules:
            if rule.search(self.tags):
                return act
        return None


def clauses(tags: str, values: list[Any]) -> Iterator[Clause]:
    """Hasty players leave out punctuation, so a word such as "I" or "go" can also begin a clause."""
    for items in LIST.finditer(tags):
        begin, end = items.span()
        if not (tags[:begin].strip(THE) and OWN_VERB.match(tags, end)):  # "I have 7h and 8h is at the top"
            tags = tags[:begin] + items[0].replace(COMMA, LISTED).replace(AND, LISTED) + tags[end:]
    start, link = 0, ""
    for found in (*BREAK.finditer(tags), None):
        end = found.start() if found else len(tags)
        so_far = tags[start:end]
        if found and found["link"] is None and not _is_finished(so_far, tags[end : end + 1], found["weak"] is not None):
            continue
        if so_far:
            places = [value for value in values[start:end] if isinstance(value, Place)] if PLACE in so_far else []
            cards = [value for value in values[start:end] if isinstance(value, Cards)] if CARDS in so_far else []
            yield Clause(link, so_far, places, cards)
            link = ""
        if found:
            start, link = found.end(), link + found[0]
    if link:
        yield Clause(link, "", [], [])


def _is_finished(tags: str, following: str, is_weak: bool) -> bool:
    if following == CARDS:
        return bool(CARDS_AND_PLACE.search(tags))
    if not tags or CANNOT_END.match(tags[-1]) or (TAKES_AN_OBJECT.match(tags[-1]) and following not in SUBJECTS):
        return False
    return bool(MENTION.search(tags) or (not is_weak and (IS_WHOLE.search(tags) or not TAKES_A_CLAUSE.search(tags))))
