"""Reads a text as acts, places and cards. What is unclear gives no statement.

A clause may change the one before it, as in "top left, nothing there" and "left, sorry, right".
"""

from collections.abc import Mapping
from typing import NamedTuple

from cards_env.cards.language.formula import Formula
from cards_env.cards.language.reader.clauses import (
    ABOUT_CARDS,
    ABOUT_PLACES,
    AM_AT,
    AND,
    ASKED,
    ASKS,
    AT,
    BARE,
    COLLECT,
    COMMA,
    FETCH,
    GOING,
    HOLD,
    NO,
    NOT_AT,
    QUESTION,
    SEARCHED,
    YES,
    Clause,
    clauses,
)
from cards_env.cards.language.reader.mentions import PLACE, Cards, mentions
from cards_env.cards.language.reader.places import Place
from cards_env.cards.language.reader.tokens import UNKNOWN, pattern, tag

FOUND_IT = pattern("(?!.*{not ask mark unsure you will need lets}) .* ({found}{the}?{it cards} | {it cards}{is}{here})")
NOTHING_THERE = pattern("(?!.*{yet ask mark unsure}) (.*{empty} | .*{not}({here it found} | {at}{here} | $) | {no}$)")
NOTHING_HERE, ALL_DONE = pattern("{empty} | {not}{at}?{here}"), pattern("{i have is it}* {searched} {it here}? $")
ONLY_PLACES, I_AM_HERE = pattern("{the at place listed}+ $"), pattern("{i}{is}{here}? $")
IS_WRONG, IS_BUSY = pattern("{no avoid}$"), pattern("({i}{is})? {doing} {approx here}? $")
HEDGE, ALTERNATIVES, ANSWER = pattern("{maybe unsure}"), pattern("{or}"), pattern("({yes}+ | {no}+) {idiom}? $")
PRONOUN, SHARES_WORK = pattern("{get have fetching found is need}{it} | {it}{is at}"), pattern("{you}{go}")
FIX, RETRACT, SAID, YES_TAG, NO_TAG, HERE = map(tag, ("fix", "retract", "said", "yes", "no", "here"))
THE_CARD = tag("the") + tag("it")  # "a card" is not the one being talked about


class Statement(NamedTuple):
    act: str
    place: Place | None = None
    cards: Cards | None = None
    about: str | None = None  # for a question, the act that would answer it
    is_sure: bool = True  # and not "maybe" or "either ... or"


def read(text: str, learned: Mapping[str, Formula] | None = None) -> tuple[Statement, ...]:
    """What a text says, in order. `learned` gives meanings to words that the lexicon lacks."""
    discourse = _Discourse()
    for clause in clauses(*mentions(text, learned)):
        discourse.add(clause)
    return discourse.statements()


def _pronoun(tags: str) -> Cards | None:
    return Cards() if PRONOUN.search(tags) and THE_CARD not in tags else None


def _is_one_side(place: Place) -> bool:
    is_side = len(place.literals) == 1 and bool(place.directions - {"middle"})
    return is_side and not (place.is_counted or place.on_edge)


class _Discourse:
    """The statements so far. `last` holds those of the latest clause that made any, which the next may change."""

    def __init__(self) -> None:
        self.earlier: list[Statement] = []
        self.last: list[Statement] = []
        self.is_correcting = self.has_corrected = self.has_found = False
        self.lead: str | None = None  # the act that a clause with no place hands to a bare place after it

    def add(self, clause: Clause) -> None:
        if RETRACT in clause.link:
            self.last = []
        if FIX in clause.link or RETRACT in clause.link:
            self.is_correcting = self.has_corrected = True
        if clause.places:
            self._add_places(clause)
        elif not clause.tags:
            self._end_with_correction()
        elif not self._comments(clause):
            self._add_placeless(clause)

    def _end_with_correction(self) -> None:
        """In "top left, bottom right I mean", the mark of a correction comes last."""
        if self.is_correcting and self.last and self.last[-1].place and self.last[-1].act in (BARE, AT):
            cards = self.last[-1].cards
            kept = [each for each in self.earlier if each.act not in (BARE, AT) or each.cards not in (cards, Cards())]
            self.earlier, self.last = kept, [each for each in self.last if each.place == self.last[-1].place]

    def statements(self) -> tuple[Statement, ...]:
        found = []
        for each in self.earlier + self.last:
            if each.act == BARE:
                each = each._replace(act=AT if each.place else COLLECT)
            elif each.act == AM_AT and self.has_found:  # "found it, I'm at the top"
                found.append(each._replace(act=AT))
            found.append(each)
        if len(found) > 1 and any(each.act == AT and each.place for each in found):
            found = [each for each in found if each.place or each.act != AT]
            if self.has_corrected:  # "I meant left, not right" only takes "right" back
                found = [each for each in found if each.act != NOT_AT]
        return tuple(dict.fromkeys(found))

    def _push(self, statements: list[Statement]) -> None:
        self.earlier += self.last
        self.last, self.is_correcting, self.lead = statements, False, None

    def _turn(self, act: str, *acts: str) -> bool:
        """Gives the latest places a new act, if they have one of `acts`. Where the speaker stands stays said."""
        if not (self.last and self.last[0].place and self.last[0].act in acts):
            return False
        self.earlier += [each for each in self.last if each.act == AM_AT]
        self.last = [each._replace(act=act, about=None) for each in self.last]
        return True

    def _comments(self, clause: Clause) -> bool:
        """Whether a clause with no place only speaks of the place before it."""
        tags = clause.tags
        if IS_WRONG.match(tags) and self.last:
            self.is_correcting = self.has_corrected = True
            return self._turn(NOT_AT, BARE, AT, ASKS)
        if FOUND_IT.match(tags):
            self.has_found = not clause.cards or clause.cards[0].ranks == (1,)
            return self._turn(AT, SEARCHED, BARE, *[GOING] * tags.endswith(HERE)) and not clause.cards
        if NOTHING_THERE.match(tags) and not clause.cards:
            if not NOTHING_HERE.search(tags):
                return self._turn(NOT_AT, BARE, ASKS, *[AT] * self.is_correcting)
            self.lead = None if self.last else SEARCHED
            return self._turn(SEARCHED, BARE, ASKS, AM_AT, *[AT] * self.is_correcting)
        if ALL_DONE.match(tags) and not self._turn(SEARCHED, BARE, ASKS, AM_AT):
            self.lead = SEARCHED
        elif I_AM_HERE.match(tags) and not self._turn(AM_AT, BARE):
            self.lead = AM_AT
        elif IS_BUSY.match(tags) and not self.has_found:  # "top left, searching"
            self._turn(AM_AT, BARE)
        return False

    def _add_places(self, clause: Clause) -> None:
        tags, before = clause.tags, self.last[-1] if self.last else None
        act, about = clause.act(ABOUT_PLACES), None
        cards: list[Cards | None] = [*clause.cards] or [_pronoun(tags)]
        if QUESTION.search(tags):
            act, about = ASKS, clause.act(ASKED)
        elif clause.cards and act in (BARE, GOING) and clause.act(ABOUT_CARDS) in (HOLD, FETCH):
            self._add_placeless(clause)
            return
        elif before and before.act == GOING and SHARES_WORK.match(tags):  # "I'll go left, you go right"
            act = None
        elif before and tags == NO_TAG + PLACE:  # "left no right"
            act, self.is_correcting = BARE, True
        elif act == BARE and UNKNOWN in tags and all(map(_is_one_side, clause.places)):
            act = None  # "the bottom is hopeless": too little is understood
        if before and before.place:
            if self.is_correcting and self._corrects(before, clause, act):
                return
            if act == BARE and not clause.cards and self._extends(before, clause):
                return
        elif before and before.cards and not clause.cards and {act, before.act} <= {BARE, AT}:
            cards, self.last, act = [each.cards for each in self.last], [], AT  # "found the 7h, it's at the top"
        elif before and before.cards and before.act == AT and act == AM_AT:  # "7h is here, I'm at the top"
            self.last = [each._replace(place=clause.places[0]) for each in self.last]
        if act == BARE and self.lead and ONLY_PLACES.match(tags):
            act = self.lead
        is_sure = not (HEDGE.search(tags) or (act in (AT, BARE) and ALTERNATIVES.search(tags)))
        places = clause.places
        if act in (AT, BARE) and is_sure and len(places) == 2 and (both := places[0].joined(places[1])):
            places = [both]  # "up and left"
        self._push([Statement(act, place, each, about, is_sure) for place in places for each in cards] if act else [])
        self.is_correcting = SAID in tags  # "I said left, but it's right"

    def _corrects(self, before: Statement, clause: Clause, act: str | None) -> bool:
        """Takes back the last statement if the clause stands in for it. True if nothing of the clause is left."""
        assert before.place
        if act == BARE:
            place = before.place.corrected(clause.places[0]) if clause.tags[-1:] == PLACE else clause.places[0]
            act = AT if before.act == NOT_AT else before.act  # "not left, sorry, right"
            self.last.pop()
            self._push([before._replace(act=act, place=place, cards=next(iter(clause.cards), before.cards))])
            return True
        if act == (AT if before.act == BARE else before.act) or clause.places == [before.place]:
            self.last.pop()
        return False

    def _extends(self, before: Statement, clause: Clause) -> bool:
        """A bare place may narrow the last one, as in "at the top, on the left", or lengthen a list."""
        assert before.place
        joined = before.place.joined(clause.places[0])
        if joined and before.act in (BARE, AT, AM_AT, GOING):
            self.last[-1] = before._replace(place=joined)
        elif ONLY_PLACES.match(clause.tags) and (
            AND in clause.link or (clause.link == COMMA and before.act in (SEARCHED, GOING, AM_AT))
        ):
            self.last += [before._replace(place=place) for place in clause.places]
        else:
            return False
        return True

    def _add_placeless(self, clause: Clause) -> None:
        """An answer, a question, or something about cards."""
        tags, before = clause.tags, self.last[-1] if self.last else None
        if ANSWER.match(tags):
            if not self.last and not self.earlier:
                self.earlier.append(Statement(YES if tags[0] == YES_TAG else NO))
            return
        cards = clause.cards or ([Cards()] if PRONOUN.search(tags) else [])
        act = clause.act(ABOUT_CARDS) if cards else None
        about = AT if act == ASKS else None
        if act == FETCH and clause.cards and all(len(each.ranks) in (0, 6) for each in cards):
            act = COLLECT
        is_proposal = act in (COLLECT, BARE) and clause.cards and all(len(each.ranks) != 1 for each in cards)
        if QUESTION.search(tags) and not is_proposal:
            act, about = (None, None) if act == FETCH else (ASKS, clause.act(ASKED))
        if before and before.cards and clause.cards and act in (BARE, before.act):
            if self.is_correcting:
                self.last.pop()
                self._push([before._replace(cards=each) for each in cards])
                return
            if act == BARE and not before.place:
                act, about = before.act, before.about
        if act == AT and before and before.place and not before.cards and before.act in (AT, AM_AT):
            self._push([Statement(AT, before.place, each) for each in cards])  # "I'm at the top, found the 7h"
        elif act:
            is_sure = act == COLLECT or not (HEDGE.search(tags) or (act != ASKS and ALTERNATIVES.search(tags)))
            self._push([Statement(act, None, each, about, is_sure) for each in cards] or [Statement(act, about=about)])
        elif clause.cards:
            self._push([])
