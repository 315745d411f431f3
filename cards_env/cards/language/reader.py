"""Reads a text as acts and places. It knows no board, so Cards, the maze and SixCards all use it.

The text is cut into clauses. Each clause gets an act from its cue words, and may then change the clause before it:
"top left, nothing there", "left, sorry, right". What is unclear gives no statement.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from cards_env.cards.language.mentions import CARDS, PLACE, Cards, mentions
from cards_env.cards.language.places import Place
from cards_env.cards.language.tokens import pattern, tag

AT, NOT_AT, SEARCHED, AM_AT, GOING, ASKS = "at", "not at", "searched", "am at", "going", "asks"
HOLD, FETCH, COLLECT, YES, NO = "hold", "fetch", "collect", "yes", "no"
BARE = "bare"  # a clause with no cue word, such as "top left"


class Statement(NamedTuple):
    act: str
    place: Place | None = None
    cards: Cards | None = None
    about: str | None = None  # for a question, the act that would answer it
    is_sure: bool = True


class Clause(NamedTuple):
    link: str  # the tags that part it from the clause before
    tags: str
    places: list[Place]
    cards: list[Cards]


# Where clauses begin.
LIST = pattern("""
    (?P<item>{place cards}) ( {comma} {the}? (?P=item) )* ( {comma}? {and or} {maybe}? {at}? {the}? (?P=item) )+
""")
OWN_VERB = pattern("{is empty searched} | {at}?{the}?{place}")
BREAK = pattern("""
    (?P<link> {comma stop and fix retract}+ | (?<={mark}) (?!{mark}) {comma stop and fix retract}* )
  | (?<={yes}) | (?= {i you lets will go meet ask doing} | {it}{is} | {the}{it cards}{is} | {yes} )
  | (?P<next> (?= {is}{it here} | {do}?{not no empty avoid except searched found} (?:
        {it is at to the go approx think i}* {place} ) | {do}{not} | {cards} ) )
""")
UNFINISHED = pattern("""
    ( {not will lets i you to avoid have need doing go do did is think maybe found get the at fetching} $ )
    | {ask unsure think said}
""")
TAKES_NO_CLAUSE = pattern("{here} $ | {found get have}{it} $")
MENTIONS, SUBJECT_AND_PLACE = pattern("{place cards}"), pattern("{cards}.*{place} | {place}.*{cards}")
IT_IS, STARTS_WITH_I = pattern("{the}?{it cards}{is}"), pattern("{i}")

# What a clause does. The first rule that matches decides, and None is unclear.
QUESTION = pattern("{ask mark} | ^{is}{not}?{it the here cards} | ^{did have}{you} | ^{you}{have}?{searched found}")
ASKED = [
    (act, pattern(rule))
    for act, rule in [
        (SEARCHED, "{searched empty} | {ask did}{go}(?<!{mark})"),
        (GOING, "{doing will get}"),
        (AM_AT, "{you}{is} | ^{you}{at the}*{place mark}"),
        (HOLD, "{have}"),
        (AT, ""),
    ]
]
ABOUT_PLACES = [
    (act, pattern(rule))
    for act, rule in [
        (None, "{unsure yet} | {not}.*{avoid empty searched except not} | {searched empty not}.*{except}"),
        (NOT_AT, "{avoid except}"),
        (SEARCHED, "{empty} | {not}{found}{the}?{it cards} | {searched}.*{no}$"),
        (None, "{i}{is}{not} | {will}{not} | {not}{doing will found} | {you}{is have did} | {have did}{not}{go get}"),
        (None, "{not}{the}?{unknown idiom}.*{place} | {place}{is}{not}{the}?{unknown} | ^{no}{place}"),
        (NOT_AT, "{not}.*{place} | {place}.*{not no}(?!{the}?{unknown idiom}) | {no}{cards}"),
        (AT, "{found}{the}?{it cards} | {it cards}{will}?{is} | {have}{it} | {meet} | {place}{have}{the}?{it cards}"),
        (SEARCHED, "{searched} | {did}{the}?{place}"),
        (GOING, "{will doing fetching} | {i lets}{go get do have need}"),
        (AM_AT, "{i}{is} | {is}{i} | ^{i}{at the}*{place} | {lets}{is} | ^{is}{at}"),
        (None, "{get do need} | {i you}{unknown idiom}"),
        (AT, "{go found said think maybe}"),
        (BARE, ""),
    ]
]
ABOUT_CARDS = [
    (act, pattern(rule))
    for act, rule in [
        (None, "{unsure not no avoid except empty} | ^{you}(?!.*{mark})(?!{have}?{found})"),
        (ASKS, "{need}"),
        (FETCH, "{i will}.*{get fetching collect go doing} | {fetching will} | {doing}{to}"),
        (COLLECT, "{lets collect}"),
        (None, "{found get}"),
        (HOLD, "{have}"),
        (BARE, "^ {the cards and comma or mark maybe}+ $"),
    ]
]
FOUND_IT = pattern("^(?!.*{not ask mark unsure you will need}) .* ({found}{the}?{it cards} | {it cards}{is}{here})")
NOTHING_THERE = pattern("^(?!.*{yet ask mark unsure}) (.*{empty} | .*{not}({here it found searched_out}|$) | {no}$)")
NOTHING_HERE, ALL_DONE = pattern("{empty} | {not}{here}"), pattern("^ {i have is it}* {searched} {it here}? $")
ONLY_MENTIONS, I_AM_HERE = pattern("^ {the at place cards}+ $"), pattern("^ {i}{is}{here}? $")
HEDGE, ALTERNATIVES, ANSWER = pattern("{maybe}"), pattern("{or}"), pattern("^ ({yes}+ | {no}+) {idiom}? $")
PRONOUN, ADVICE = pattern("{get have fetching found is need}{it} | {it}{is at}"), pattern("^{you}{go}")
FIX, RETRACT, COMMA, AND, SAID, YES_TAG, NO_TAG, LISTED, NOT = map(
    tag, ("fix", "retract", "comma", "and", "said", "yes", "no", "listed", "not")
)


@lru_cache(maxsize=2**14)  # agents say the same sentences again and again
def read(text: str) -> tuple[Statement, ...]:
    """What a text says, in order."""
    reading = _Reading()
    for clause in _clauses(*mentions(text)):
        reading.add(clause)
    return reading.statements()


def _clauses(tags: str, values: list[Any]) -> Iterator[Clause]:
    for found in LIST.finditer(tags):
        begin, end = found.span()
        if not (tags[:begin].strip(tag("the")) and OWN_VERB.match(tags, end)):  # "I have 7h and 8h is at the top"
            tags = tags[:begin] + found[0].replace(COMMA, LISTED).replace(AND, LISTED) + tags[end:]
    start, link = 0, ""
    for found in (*BREAK.finditer(tags), None):
        end = found.start() if found else len(tags)
        so_far = tags[start:end]
        if found and found["link"] is None and not _is_finished(so_far, tags[end : end + 1], found["next"] is not None):
            continue
        if so_far:
            items = list(zip(so_far, values[start:end], strict=True))
            places = [value for each, value in items if each == PLACE]
            yield Clause(link, so_far, places, [value for each, value in items if each == CARDS])
            link = ""
        if found:
            start, link = found.end(), link + found[0]
    if link:
        yield Clause(link, "", [], [])


def _is_finished(tags: str, following: str, is_weak: bool) -> bool:
    """Whether a clause ends here, where there is no punctuation."""
    if following == CARDS:
        return bool(SUBJECT_AND_PLACE.search(tags))
    if MENTIONS.search(tags):
        return not UNFINISHED.match(tags, len(tags) - 1)
    return not is_weak and bool(TAKES_NO_CLAUSE.search(tags) or not UNFINISHED.search(tags))


def _first(rules: list[Any], tags: str) -> str | None:
    for act, rule in rules:
        if rule.search(tags):
            return act
    return None


class _Reading:
    """The statements so far. `last` holds those of the latest clause with a place or a card, which may still change."""

    def __init__(self) -> None:
        self.done: list[Statement] = []
        self.last: list[Statement] = []
        self.last_tags = ""
        self.is_correcting = self.has_corrected = self.has_found = False
        self.lead: str | None = None  # the act that a clause without a place hands to a bare place after it

    def add(self, clause: Clause) -> None:
        if RETRACT in clause.link:
            self.last = []
        if FIX in clause.link:
            self.is_correcting = self.has_corrected = True
        if clause.places:
            self._add_places(clause)
        elif clause.tags and not self._comment(clause):
            self._add_cards(clause)

    def statements(self) -> tuple[Statement, ...]:
        found = []
        for each in self.done + self.last:
            if each.act == BARE:
                each = each._replace(act=AT if each.place else COLLECT)
            elif each.act == AM_AT and self.has_found:  # "found it, I'm at the top"
                found.append(each._replace(act=AT))
            found.append(each)
        if self.has_corrected and any(each.act == AT for each in found):  # "I meant left, not right"
            found = [each for each in found if each.act != NOT_AT]
        return tuple(dict.fromkeys(found))

    def _push(self, statements: list[Statement], tags: str) -> None:
        self.done += self.last
        self.last, self.last_tags, self.is_correcting, self.lead = statements, tags, False, None

    def _turn(self, act: str, *acts: str) -> bool:
        """Gives the latest places a new act, if they have one of these."""
        if not (self.last and self.last[0].place and self.last[0].act in acts):
            return False
        turned = [each._replace(act=act, about=None) for each in self.last]
        self._push(turned, self.last_tags) if self.last[0].act == AM_AT else self.last.__setitem__(slice(None), turned)
        return True

    def _comment(self, clause: Clause) -> bool:
        """A clause with no place may speak of the place before it, or after it. Returns whether it is dealt with."""
        tags = clause.tags
        if tags == NO_TAG and self.last and self.last[0].act != ASKS:
            self.is_correcting = True
            self._turn(NOT_AT, BARE, AT)
            return True
        if FOUND_IT.match(tags):
            self.has_found = not clause.cards or clause.cards[0].ranks == (1,)
            self._turn(AT, SEARCHED, BARE)
        elif NOTHING_THERE.match(tags) and not clause.cards:
            if self.is_correcting and self._turn(NOT_AT, AT):
                return True
            is_here = bool(NOTHING_HERE.search(tags))
            if self._turn(SEARCHED if is_here else NOT_AT, BARE, ASKS, *[AM_AT] * is_here):
                return True
            self.lead = SEARCHED if is_here and not self.last else None
        elif ALL_DONE.match(tags) and not self._turn(SEARCHED, BARE, ASKS, AM_AT):
            self.lead = SEARCHED
        elif I_AM_HERE.match(tags) and not self._turn(AM_AT, BARE):
            self.lead = AM_AT
        return False

    def _add_places(self, clause: Clause) -> None:
        tags, places, before = clause.tags, clause.places, self.last[-1] if self.last else None
        act, about = _first(ABOUT_PLACES, tags), None
        cards: list[Any] = clause.cards or [Cards() if PRONOUN.search(tags) else None]
        if QUESTION.search(tags):
            act, about = ASKS, _first(ASKED, tags)
        elif clause.cards and act in (BARE, GOING) and _first(ABOUT_CARDS, tags) in (HOLD, FETCH):
            return self._add_cards(clause)
        elif act == AT and ADVICE.match(tags) and before and before.act == GOING:
            act = None  # "I'll go left, you go right" only shares out the work
        is_short = act == BARE and bool(ONLY_MENTIONS.match(tags))
        if before and before.place:
            if tags[0] == NO_TAG and act is None and tags[1:] == PLACE:  # "left no right"
                act, is_short, self.is_correcting = BARE, True, True
            replaces = act in (BARE, before.act) or (act == AT and before.act == BARE) or places == [before.place]
            if (self.is_correcting or SAID in self.last_tags) and (
                replaces
                or (act == AT and self.last_tags[-1:] != "" and before.act == NOT_AT and NOT not in self.last_tags)
            ):
                self.last.pop()
                if act == BARE:
                    places = [before.place.corrected(places[0]), *places[1:]] if tags == PLACE else places
                    is_denied = before.act == NOT_AT and NOT not in self.last_tags
                    act, about = (AT, None) if is_denied else (before.act, before.about)
                    cards = clause.cards or [before.cards]
            elif act == BARE and not clause.cards and clause.link in (COMMA, AND):
                joined = before.place.joined(places[0])
                if joined and before.act in (BARE, AT, AM_AT, GOING):  # "at the top, on the left"
                    self.last[-1] = before._replace(place=joined)
                    return None
                if is_short and before.act in (SEARCHED, GOING, AM_AT):
                    act = before.act
        elif before and before.cards and not clause.cards and act in (BARE, AT) and before.act in (BARE, AT):
            cards, self.last = [each.cards for each in self.last], []  # "found the 7h, it's at the top"
        if act == BARE and is_short and self.lead:
            act = self.lead
        is_sure = not (HEDGE.search(tags) or (act in (AT, BARE) and ALTERNATIVES.search(tags)))
        return self._push(
            [Statement(act, place, each, about, is_sure) for place in places for each in cards] if act else [], tags
        )

    def _add_cards(self, clause: Clause) -> None:
        """A clause with no place: an answer, a question, or something about cards."""
        tags, before = clause.tags, self.last[-1] if self.last else None
        if ANSWER.match(tags):
            if not self.last and not self.done:
                self.done.append(Statement(YES if tags[0] == YES_TAG else NO))
            return
        cards: list[Any] = clause.cards or ([Cards()] if PRONOUN.search(tags) else [])
        act, about = _first(ABOUT_CARDS, tags) if cards else None, None
        is_proposal = act in (COLLECT, BARE) and all(len(each.ranks) != 1 for each in cards) and clause.cards
        if QUESTION.search(tags) and not is_proposal:
            act, about = (None, None) if act == FETCH else (ASKS, _first(ASKED, tags))
        elif act == ASKS:
            about = AT
        elif act is None and clause.cards and FOUND_IT.match(tags):
            act = AT
        elif act == FETCH and clause.cards and all(len(each.ranks) in (0, 6) for each in cards):
            act = COLLECT
        if before and before.cards and clause.cards and act in (BARE, before.act):
            if self.is_correcting:
                self.last.pop()
                cards = [each._replace(suit=before.cards.suit) if each.suit is None else each for each in cards]
                return self._push([before._replace(cards=each) for each in cards], tags)
            if act == BARE and not before.place:
                act, about = before.act, before.about
        if act == AT and before and before.place and not before.cards and before.act in (AT, AM_AT):
            return self._push([Statement(AT, before.place, each) for each in cards], tags)
        if act:
            is_sure = act == COLLECT or not (HEDGE.search(tags) or (act != ASKS and ALTERNATIVES.search(tags)))
            self._push([Statement(act, None, each, about, is_sure) for each in cards or [None]], tags)
        elif clause.cards:
            self._push([], tags)
        return None
