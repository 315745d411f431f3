"""What a collector remembers of one game, and how what it sees and hears changes that."""

from typing import NamedTuple

import numpy as np
from numba import njit

from cards_agents.six.style import Manner
from cards_agents.six.walking import FAR, Links, find_links, spread, step_offsets
from cards_env.cards.six.deck import CARDS, END_CARD, FIRST_CARD, FIRST_RUN, RUN_LENGTH, RUNS
from cards_env.cards.six.game import EMPTY, FACE_DOWN, FACE_UP, HELD, MAP, SEEN_AT, SQUARE, UNSEEN, WALL
from cards_env.cards.six.messages import AM_AT, AREAS, AT, FETCH, FIRST_SQUARE, HOLD, SEARCHED, WHERE
from cards_env.cards.six.state import Frame
from cards_env.cards.six.talking import place_at
from cards_env.core.kernels import strict_kernel, wide

NONE = -1  # in place of a square, a run, an area or a move
TOO_OFTEN_WRONG = 1 / 3
UNKNOWN, LYING, MINE, PARTNERS = range(4)  # where a card is, and in `fetcher` who has offered to fetch it

MIND = np.dtype(
    [
        ("moves", np.int32),
        ("square", np.int32),
        ("reachable", np.int32),  # the number of open squares
        # For each card.
        ("status", np.int8, CARDS),
        ("place", np.int32, CARDS),  # where it lies, or last lay
        ("area", np.int8, CARDS),  # if that is all that was said of it; `place` is then a guess
        ("is_hearsay", np.uint8, CARDS),
        ("since", np.int32, CARDS),  # the move on which its status was learned
        ("shared", np.int8, CARDS),  # the status that both players know, or UNKNOWN
        ("fetcher", np.int8, CARDS),
        ("is_wanted", np.uint8, CARDS),  # the partner has asked for it
        ("asked", np.int32, CARDS),  # the move on which this player last asked for it
        ("chance", np.float64, CARDS),  # of being in the final run
        ("between", np.int16, (CARDS, CARDS)),  # steps
        ("has_news", np.bool_),  # since the chances were worked out
        # Where each player last said that it, or a card, was.
        ("told_square", np.int32),
        ("told_move", np.int32),
        ("partner_square", np.int32),
        ("partner_move", np.int32),
        ("reports", np.int32),
        ("partner_reports", np.int32),
        ("places_heard", np.int32),
        ("wrong_places", np.int32),  # of those, the walls, and the squares that had another card
        ("searched", np.int8, len(AREAS)),  # MINE once it has said so, and PARTNERS once it has heard so
        ("last_asked", np.int32),  # the move of its own latest question
        ("question", np.int32),  # the subject that waits for an answer
        # The run to collect, and the talk about it.
        ("run", np.int32),
        ("run_move", np.int32),
        ("suit", np.int32),  # if the partner has proposed one
        ("proposal", np.int32),  # its own latest
        ("proposal_move", np.int32),
        ("partner_proposal", np.int32),
        ("needs_yes", np.bool_),  # its proposal would take the place of the partner's
        ("was_refused", np.bool_),
        ("is_refused", np.uint8, RUNS),
        ("reply", np.int32),  # the act with which it will answer a proposal, or 0
        ("ready_move", np.int32),  # since when it has had a run to propose
        ("is_shared_out", np.bool_),  # `share` is up to date
        ("share", np.int32),  # of the run: the cards that it is to hold
        ("is_fetching", np.bool_),
        ("slack", np.int32),  # the moves by which it will finish before the partner
        ("best_run", np.int32),
        ("best_cost", np.float64),
        ("tours", np.int32, (2**RUN_LENGTH, RUN_LENGTH)),  # scratch
        ("true_costs", np.int32, 2**RUN_LENGTH),  # scratch
        ("costs", np.int32, (2, 2**RUN_LENGTH)),  # scratch
    ],
    align=True,
)


class Maps(NamedTuple):
    """One game's arrays with an entry for each square. Distances are in steps."""

    links: Links
    from_told: np.ndarray  # from `told_square`
    from_partner: np.ndarray
    from_trail: np.ndarray  # from the nearest place that the partner has named
    appeal: np.ndarray  # from 0 to 1: how much of a square's worth is this player's to explore
    is_walked: np.ndarray


class Scratch(NamedTuple):
    from_here: np.ndarray
    order: np.ndarray  # by that distance
    other_distance: np.ndarray
    other_order: np.ndarray
    worth: np.ndarray


class Situation(NamedTuple):
    """One player in one game."""

    mind: np.record  # of the type MIND
    maps: Maps
    scratch: Scratch
    frame: Frame
    manner: Manner
    seen: np.ndarray  # its observation


def new_maps(games: int, frame: Frame) -> Maps:
    """With a row for each game."""
    kinds = np.uint8, np.int16, np.int16, np.int16, np.float32, np.bool_
    link_kinds, *others = (np.zeros((games, frame.rows * frame.columns), kind) for kind in kinds)
    return Maps(Links(link_kinds, step_offsets(frame.columns)), *others)


def new_scratch(squares: int) -> Scratch:
    return Scratch(*(np.zeros(squares + 1, kind) for kind in (np.int16, np.uint16, np.int16, np.uint16, np.float64)))


@njit(inline="always")  # a kernel of its own could not return arrays
def maps_of(maps: Maps, i: int) -> Maps:
    links = Links(maps.links.kinds[i], maps.links.offsets)
    return Maps(links, maps.from_told[i], maps.from_partner[i], maps.from_trail[i], maps.appeal[i], maps.is_walked[i])


@strict_kernel
def begin(me: Situation) -> None:
    """`mind` is all zeros."""
    mind, maps = me.mind, me.maps
    find_links(me.seen[MAP:], me.frame.columns, maps.links)
    maps.from_trail[:], maps.appeal[:], maps.is_walked[:] = FAR, 1, False
    mind.place[:], mind.area[:], mind.asked[:] = NONE, NONE, -FAR
    mind.told_square = mind.partner_square = mind.question = mind.ready_move = mind.suit = NONE
    mind.run = mind.proposal = mind.partner_proposal = mind.best_run = NONE
    mind.told_move, mind.has_news = -FAR, True


@strict_kernel
def set_status(mind: np.record, card: int, status: int, is_hearsay: bool) -> None:
    mind.status[card], mind.is_hearsay[card], mind.since[card], mind.area[card] = status, is_hearsay, mind.moves, NONE
    mind.has_news = True


@strict_kernel
def _lay(me: Situation, card: int, square: int, is_hearsay: bool) -> None:
    mind, scratch = me.mind, me.scratch
    set_status(mind, card, LYING, is_hearsay)
    mind.place[card] = square
    spread(me.maps.links, square, scratch.other_distance, scratch.other_order)
    for other in range(CARDS):
        if mind.place[other] != NONE:
            mind.between[card, other] = mind.between[other, card] = scratch.other_distance[mind.place[other]]


@strict_kernel
def _guess(me: Situation, area: int) -> int:
    """The nearest square of an area that may hold a card whose face the player has not seen, or NONE."""
    scratch = me.scratch
    count = spread(me.maps.links, me.mind.square, scratch.other_distance, scratch.other_order)
    for square in scratch.other_order[:count]:
        if me.frame.areas[area, square] and (me.seen[MAP + square] == FACE_DOWN or me.seen[MAP + square] == UNSEEN):
            return square
    return NONE


@strict_kernel
def _lay_in_area(me: Situation, card: int, area: int) -> bool:
    square = _guess(me, area)
    if square != NONE:
        _lay(me, card, square, True)
        me.mind.area[card] = area
    return square != NONE


@strict_kernel
def _own_sighting(frame: Frame, seen: np.ndarray, card: int) -> int:
    return max(place_at(frame, seen, SEEN_AT + 2 * card) - FIRST_SQUARE, NONE)


@strict_kernel
def _give_to_partner(mind: np.record, frame: Frame, card: int) -> None:
    """A hand has only so much room, so the card that the partner was longest thought to hold may become unknown."""
    set_status(mind, card, PARTNERS, True)
    mind.shared[card], count, oldest = PARTNERS, 0, card
    for other in range(CARDS):
        if mind.status[other] == PARTNERS:
            count, oldest = count + 1, other if mind.since[other] < mind.since[oldest] else oldest
    if count > frame.hand:
        set_status(mind, oldest, UNKNOWN, True)
        mind.shared[oldest] = mind.fetcher[oldest] = UNKNOWN


@strict_kernel
def look(me: Situation) -> None:
    """Takes in the player's square, its hand, the card under it, and cards that are not where it thought."""
    mind, frame, seen = me.mind, me.frame, me.seen
    row, column = wide(seen[SQUARE]), wide(seen[SQUARE + 1])
    mind.square = here = row * frame.columns + column
    me.maps.is_walked[here] = True
    card = wide(seen[MAP + here]) - FACE_UP
    if card >= 0 and (mind.status[card] != LYING or mind.place[card] != here or mind.is_hearsay[card]):
        if mind.status[card] != LYING or mind.place[card] != here:
            mind.shared[card] = mind.fetcher[card] = UNKNOWN
        _lay(me, card, here, False)
    for card in range(CARDS):
        square = mind.place[card]
        if seen[HELD + card]:
            if mind.status[card] != MINE:
                set_status(mind, card, MINE, False)
        elif mind.status[card] == MINE:  # dropped, and at once picked up by the partner
            _give_to_partner(mind, frame, card)
        elif mind.status[card] == LYING and (
            seen[MAP + square] == EMPTY or FACE_UP <= seen[MAP + square] != FACE_UP + card
        ):
            is_in_sight = abs(square // frame.columns - row) + abs(square % frame.columns - column) <= frame.sight
            if is_in_sight or mind.area[card] != NONE:
                _miss(me, card)


@strict_kernel
def _miss(me: Situation, card: int) -> None:
    """A card is not where it was thought to be: the guess or the report was wrong, or the partner has taken it."""
    mind = me.mind
    mind.wrong_places += mind.is_hearsay[card] and mind.area[card] == NONE and not is_in_run(mind.run, card)
    sighting = _own_sighting(me.frame, me.seen, card)
    is_taken = me.seen[MAP + mind.place[card]] == EMPTY and (not mind.is_hearsay[card] or is_in_run(mind.run, card))
    if mind.area[card] != NONE and _lay_in_area(me, card, mind.area[card]):
        return
    if sighting != NONE:
        _lay(me, card, sighting, False)
        mind.shared[card] = UNKNOWN
    elif is_taken:
        _give_to_partner(mind, me.frame, card)
    else:
        set_status(mind, card, UNKNOWN, True)
        mind.shared[card] = UNKNOWN


@strict_kernel
def is_in_run(run: int, card: int) -> bool:
    return run != NONE and FIRST_CARD[FIRST_RUN + run] <= card < END_CARD[FIRST_RUN + run]


@strict_kernel
def _place_partner(me: Situation, square: int) -> None:
    """The partner is taken to be at the place that it last named, and to explore around there."""
    mind, maps = me.mind, me.maps
    mind.partner_square, mind.partner_move, tuning = square, mind.moves, me.manner.tuning
    count = spread(maps.links, square, maps.from_partner, me.scratch.other_order)
    for each in me.scratch.other_order[:count]:
        maps.from_trail[each] = min(maps.from_trail[each], maps.from_partner[each])
        away, off_trail = maps.from_partner[each] / tuning.partner_reach, maps.from_trail[each] / tuning.trail_reach
        maps.appeal[each] = (1 - tuning.near_partner / (1 + away * away)) * (
            1 - tuning.near_trail / (1 + off_trail * off_trail)
        )
    mind.has_news = True


@strict_kernel
def trusts(me: Situation, act: int, place: int) -> bool:
    """Whether the partner is still worth hearing, after this message: not once it is wrong as often as by chance."""
    mind = me.mind
    if place >= FIRST_SQUARE and act <= SEARCHED:
        mind.places_heard += 1
        mind.wrong_places += me.seen[MAP + place - FIRST_SQUARE] == WALL
    return mind.wrong_places < 1 + mind.places_heard * TOO_OFTEN_WRONG


@strict_kernel
def hear_of_cards(me: Situation, act: int, subject: int, place: int) -> None:
    """Takes in a message that is not about which run to collect. What cannot be true is passed over."""
    mind = me.mind
    square = place - FIRST_SQUARE
    if act == AT or act == AM_AT:  # noqa: SIM109
        square = square if square >= 0 else _guess(me, place)
        if square != NONE and me.seen[MAP + square] != WALL:
            _place_partner(me, square)
    mind.partner_reports += act <= HOLD
    if act <= HOLD and mind.status[subject] == MINE:
        mind.shared[subject] = UNKNOWN
    elif act == HOLD:
        _give_to_partner(mind, me.frame, subject)
    elif act == AT:
        is_lying = mind.status[subject] == LYING and mind.area[subject] == NONE
        if place >= FIRST_SQUARE and me.seen[MAP + square] != WALL:
            if not is_lying or mind.place[subject] != square:
                _lay(me, subject, square, True)
            mind.shared[subject] = LYING
        elif place < FIRST_SQUARE and (
            (is_lying and me.frame.areas[place, mind.place[subject]]) or _lay_in_area(me, subject, place)
        ):
            mind.shared[subject] = LYING
    elif act == FETCH:
        mind.fetcher[subject], mind.has_news = PARTNERS, True
    elif act == SEARCHED and place < FIRST_SQUARE:
        mind.searched[place] = PARTNERS
    elif act == WHERE:
        mind.question = subject
        for card in range(FIRST_CARD[subject], END_CARD[subject]):
            mind.is_wanted[card] = True
            if subject < FIRST_RUN or not mind.is_hearsay[card]:
                mind.shared[card] = UNKNOWN if mind.status[card] != PARTNERS else PARTNERS
