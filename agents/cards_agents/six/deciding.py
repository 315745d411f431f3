"""A collector's move: what is worth saying, and otherwise what to do. An action is (kind, subject, place)."""

import numpy as np

from cards_agents.six.agreeing import hear_of_runs, run_to_propose
from cards_agents.six.compiling import exact_kernel
from cards_agents.six.exploring import explore
from cards_agents.six.memory import (
    LYING,
    MINE,
    NONE,
    UNKNOWN,
    Maps,
    Scratch,
    begin,
    hear_of_cards,
    is_in_run,
    look,
)
from cards_agents.six.runs import first_of_share, rank_runs, split, weigh_cards
from cards_agents.six.style import CHATTY, SILENT, TERSE, Manner
from cards_agents.six.walking import spread, step_towards
from cards_env.cards.six.deck import CARDS, END_CARD, FIRST_CARD, FIRST_RUN, LOWEST, RUN_LENGTH
from cards_env.cards.six.game import DROP, EMPTY, FACE_DOWN, FACE_UP, JUST_HEARD, MAP, PICK_UP, SPEAK, UNSEEN, WAIT
from cards_env.cards.six.messages import (
    AM_AT,
    AT,
    COLLECT,
    FETCH,
    FIRST_SQUARE,
    HOLD,
    MOST_IN_A_TEXT,
    NO,
    SEARCHED,
    WHERE,
    YES,
)
from cards_env.cards.six.state import Frame

Action = tuple[int, int, int]
NOTHING = (NONE, 0, 0)
SMALL_AREAS_FIRST = (0, 2, 4, 6, 8, 1, 3, 5, 7)
ASK_AFTER, ASK_AGAIN = 5, 40  # moves: after a run is agreed, and after the same question
REMIND = 50  # moves on one run, after which it says all of it again
RECENT = 20  # moves, within which a partner who has reported counts as one who reports


@exact_kernel
def _name_place(mind: np.record, maps: Maps, scratch: Scratch, frame: Frame, square: int, vague: bool) -> int:
    """The place to say for a square, which is where the partner will then take this player to be."""
    mind.told_square, mind.told_move = square, mind.moves
    spread(maps.links, square, maps.from_told, scratch.other_order)
    if vague:
        for area in SMALL_AREAS_FIRST:
            if frame.areas[area, square]:
                return area
    return FIRST_SQUARE + square


@exact_kernel
def _report(mind: np.record, maps: Maps, scratch: Scratch, frame: Frame, manner: Manner, card: int) -> Action:
    """A vague player gives the square only when it is asked."""
    mind.shared[card], mind.reports = mind.status[card], mind.reports + 1
    if mind.question != NONE and FIRST_CARD[mind.question] <= card < END_CARD[mind.question]:
        mind.question = NONE
    if mind.status[card] == MINE:
        return SPEAK + HOLD, card, 0
    return (
        SPEAK + AT,
        card,
        _name_place(mind, maps, scratch, frame, mind.place[card], manner.vague and not mind.is_wanted[card]),
    )


@exact_kernel
def _is_untold(mind: np.record, card: int) -> bool:
    """Whether it knows at first hand where a card is, and the partner does not. A card that it has picked up is told."""
    status, shared = mind.status[card], mind.shared[card]
    return not mind.is_hearsay[card] and (shared == UNKNOWN != status or (shared == MINE and status == LYING))


@exact_kernel
def _answer(mind: np.record, maps: Maps, scratch: Scratch, frame: Frame, manner: Manner) -> Action:
    if mind.reply:
        act, mind.reply = mind.reply, 0
        return SPEAK + act, 0, 0
    if mind.question == NONE:
        return NOTHING
    for card in range(FIRST_CARD[mind.question], END_CARD[mind.question]):
        if _is_untold(mind, card):
            return _report(mind, maps, scratch, frame, manner, card)
    mind.question = NONE
    return SPEAK + NO, 0, 0


@exact_kernel
def _tell_or_ask(mind: np.record, maps: Maps, scratch: Scratch, frame: Frame, manner: Manner) -> Action:
    """Reports the likeliest card that is worth a move, or asks for one."""
    tuning, best, sought = manner.tuning, NONE, NONE
    is_told_more = mind.partner_reports + manner.seat > mind.reports + 1 and mind.moves - mind.partner_move < RECENT
    least = tuning.report_if_told_more if is_told_more else tuning.report
    for card in range(CARDS):
        chance = mind.chance[card]
        if (
            _is_untold(mind, card)
            and (chance >= least or mind.is_wanted[card])
            and (best == NONE or chance >= mind.chance[best])
        ):
            best = card
        is_unclear = mind.status[card] == UNKNOWN or (mind.area[card] != NONE and mind.run != NONE)
        if is_unclear and chance >= tuning.ask and mind.moves - mind.asked[card] > ASK_AGAIN:
            sought = card
    if best != NONE:
        return _report(mind, maps, scratch, frame, manner, best)
    if sought != NONE and (mind.run == NONE or mind.moves - mind.run_move >= ASK_AFTER):
        mind.asked[sought] = mind.last_asked = mind.moves
        return SPEAK + WHERE, sought, 0
    return NOTHING


@exact_kernel
def _searched_area(mind: np.record, frame: Frame, seen: np.ndarray) -> int:
    """An area that it has searched and not yet named, or NONE."""
    for area in range(len(mind.searched)):
        if frame.areas[area, mind.square] and not mind.searched[area]:
            is_done = True
            for square in range(frame.areas.shape[1]):
                is_done &= not frame.areas[area, square] or (
                    seen[MAP + square] != UNSEEN and seen[MAP + square] != FACE_DOWN
                )
            if is_done:
                mind.searched[area] = MINE
                return area
    return NONE


@exact_kernel
def _drop(mind: np.record, card: int) -> Action:
    lower = 0
    for other in range(card):
        lower += mind.status[other] == MINE
    return DROP + lower, 0, 0


@exact_kernel
def _hand(mind: np.record) -> tuple[int, int]:
    """The number of cards in its hand, and the least likely of them."""
    count, worst = 0, NONE
    for card in range(CARDS):
        if mind.status[card] == MINE:
            count, worst = count + 1, card if worst == NONE or mind.chance[card] < mind.chance[worst] else worst
    return count, worst


@exact_kernel
def _gather(mind: np.record, maps: Maps, scratch: Scratch, frame: Frame, manner: Manner, seen: np.ndarray) -> Action:
    """Fetches its share of the run. Both players work that out from what both know, so most splits need no words."""
    run, lowest, speaks = mind.run, LOWEST[mind.run], manner.talk != SILENT
    share, mine, partners = split(mind, maps, run, mind.status, scratch.from_here, True, frame.hand, manner.seat)
    if speaks:
        least = max(mine, partners)
        share, mine, partners = split(
            mind, maps, run, mind.shared, maps.from_told, mind.told_square != NONE, frame.hand, manner.seat
        )
        for bit in range(RUN_LENGTH):
            if mind.status[lowest + bit] == MINE != mind.shared[lowest + bit] and not share >> bit & 1:
                return _report(mind, maps, scratch, frame, manner, lowest + bit)
        if mind.moves - mind.run_move < ASK_AFTER and mind.told_square != mind.square and not manner.vague:
            split(mind, maps, run, mind.status, scratch.from_here, True, frame.hand, manner.seat)
            if max(mind.costs[0, share], mind.costs[1, share ^ 2**RUN_LENGTH - 1]) > least + manner.tuning.better_split:
                return SPEAK + AM_AT, 0, _name_place(mind, maps, scratch, frame, mind.square, False)
    goal, (held, worst) = first_of_share(mind, run, share, scratch.from_here), _hand(mind)
    for bit in range(RUN_LENGTH if speaks else 0):
        card = lowest + bit
        if goal == NONE and mind.status[card] == MINE != mind.shared[card]:
            return _report(mind, maps, scratch, frame, manner, card)
        has_time = manner.talk == CHATTY or (manner.talk > TERSE and mine + RUN_LENGTH < partners + 1)
        if has_time and share >> bit & 1 and mind.status[card] == LYING and mind.fetcher[card] == UNKNOWN:
            mind.fetcher[card] = MINE
            return SPEAK + FETCH, card, 0
    needs_room = held == frame.hand and not is_in_run(run, worst)
    if needs_room and seen[MAP + mind.square] == EMPTY:
        return _drop(mind, worst)
    if goal == NONE or (needs_room and mind.place[goal] == mind.square):
        return NOTHING
    if mind.place[goal] == mind.square:
        return PICK_UP, 0, 0
    return step_towards(maps.links, scratch.from_here, mind.place[goal]), 0, 0


@exact_kernel
def decide(mind: np.record, maps: Maps, scratch: Scratch, frame: Frame, manner: Manner, seen: np.ndarray) -> Action:
    tuning, speaks = manner.tuning, manner.talk != SILENT
    count = spread(maps.links, mind.square, scratch.from_here, scratch.order)
    if mind.has_news:
        rank_runs(mind, maps, scratch.from_here, frame.hand, manner.seat)
    action = _answer(mind, maps, scratch, frame, manner) if speaks else NOTHING
    if action[0] != NONE:
        return action
    run = run_to_propose(mind, manner)
    if mind.has_news:
        weigh_cards(mind, tuning)
        mind.has_news = run != NONE
    if speaks and mind.run != NONE and mind.moves - mind.run_move >= REMIND:
        run, mind.run_move = mind.run, mind.moves
        for card in range(LOWEST[run], LOWEST[run] + RUN_LENGTH):
            mind.shared[card] = mind.shared[card] if mind.is_hearsay[card] else UNKNOWN
    if speaks and run != NONE:
        return SPEAK + COLLECT, FIRST_RUN + run, 0

    under, (held, worst) = np.int64(seen[MAP + mind.square]) - FACE_UP, _hand(mind)
    if mind.run == NONE and under >= 0 and held < frame.hand and mind.chance[under] > tuning.pick_up:
        mind.shared[under] = UNKNOWN
        return PICK_UP, 0, 0
    action = _tell_or_ask(mind, maps, scratch, frame, manner) if speaks else NOTHING
    if action[0] == NONE and mind.run != NONE:
        action = _gather(mind, maps, scratch, frame, manner, seen)
    if action[0] != NONE:
        return action
    if mind.run == NONE:
        if held == frame.hand and mind.chance[worst] < tuning.drop and seen[MAP + mind.square] == EMPTY:
            return _drop(mind, worst)
        if speaks and mind.moves - mind.told_move > tuning.quiet:
            return SPEAK + AM_AT, 0, _name_place(mind, maps, scratch, frame, mind.square, manner.vague)
        area = _searched_area(mind, frame, seen) if manner.talk == CHATTY else NONE
        if area != NONE:
            return SPEAK + SEARCHED, 0, area
    return explore(mind, maps, scratch, frame, tuning, seen, count, held < frame.hand), 0, 0


@exact_kernel
def hear(
    mind: np.record, maps: Maps, scratch: Scratch, frame: Frame, manner: Manner, seen: np.ndarray, act: int, subject: int, place: int
) -> None:  # fmt: skip
    if act == COLLECT or act >= YES:
        hear_of_runs(mind, manner, act, subject)
    else:
        hear_of_cards(mind, maps, scratch, frame, manner, seen, act, subject, place)


@exact_kernel
def play(
    minds: np.ndarray,
    all_maps: Maps,
    scratch: Scratch,
    frame: Frame,
    manner: Manner,
    observations: np.ndarray,
    live: np.ndarray,
    actions: np.ndarray,
) -> None:
    """Writes an action for each game."""
    for i in range(len(live)):
        actions[i, 0] = WAIT
        if live[i]:
            mind, seen, (links, told, partner, trail, appeal, is_walked) = minds[i], observations[i], all_maps
            maps = Maps(links[i], told[i], partner[i], trail[i], appeal[i], is_walked[i])
            if mind.moves == 0:
                begin(mind, maps, frame, seen)
            look(mind, maps, scratch, frame, seen)
            for slot in range(JUST_HEARD, JUST_HEARD + 4 * MOST_IN_A_TEXT, 4):
                act, row, column = np.int64(seen[slot]), np.int64(seen[slot + 2]), np.int64(seen[slot + 3])
                if act:
                    place = FIRST_SQUARE + (row - 1) * frame.columns + column - 1 if row else column - 1
                    hear(mind, maps, scratch, frame, manner, seen, act, np.int64(seen[slot + 1]) - 1, place)
            if seen[JUST_HEARD]:
                look(mind, maps, scratch, frame, seen)
            actions[i, 0], actions[i, 1], actions[i, 2] = decide(mind, maps, scratch, frame, manner, seen)
            mind.moves += 1
