"""A collector's move: what is worth saying, and otherwise what to do. An action is (kind, subject, place)."""

import numpy as np

from cards_agents.six.agreeing import hear_of_runs, run_to_propose
from cards_agents.six.exploring import explore
from cards_agents.six.memory import (
    LYING,
    MINE,
    NONE,
    UNKNOWN,
    Maps,
    Scratch,
    Situation,
    begin,
    hear_of_cards,
    is_in_run,
    look,
    maps_of,
    trusts,
)
from cards_agents.six.runs import WHOLE, first_of_share, rank_runs, split, weigh_cards
from cards_agents.six.style import CHATTY, SILENT, TERSE, Manner
from cards_agents.six.walking import beside, spread, step_towards
from cards_env.cards.six.deck import CARDS, END_CARD, FIRST_CARD, FIRST_RUN, LOWEST, RUN_LENGTH
from cards_env.cards.six.game import DROP, EMPTY, JUST_HEARD, MAP, PICK_UP, SPEAK, WAIT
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
from cards_env.cards.six.talking import has_searched, place_at
from cards_env.core.kernels import strict_kernel, wide

Action = tuple[int, int, int]
NOTHING = (NONE, 0, 0)
SMALL_AREAS_FIRST = (0, 2, 4, 6, 8, 1, 3, 5, 7)
ASK_AFTER, ASK_AGAIN = 5, 100  # moves: after a run is agreed, and after the same question
REMIND = 50  # moves on one run, after which it says all of it again, if it has nothing to fetch
RECENT = 20  # moves, within which a partner who has reported counts as one who reports


@strict_kernel
def _name_place(me: Situation, square: int, vague: bool) -> int:
    """The place to say for a square, which is where the partner will then take this player to be."""
    mind = me.mind
    mind.told_square, mind.told_move, mind.is_shared_out = square, mind.moves, False
    spread(me.maps.links, square, me.maps.from_told, me.scratch.other_order)
    if vague:
        for area in SMALL_AREAS_FIRST:
            if me.frame.areas[area, square]:
                return area
    return FIRST_SQUARE + square


@strict_kernel
def _report(me: Situation, card: int) -> Action:
    """A vague player gives the square only when it is asked."""
    mind = me.mind
    mind.shared[card], mind.reports, mind.is_shared_out = mind.status[card], mind.reports + 1, False
    if mind.question != NONE and FIRST_CARD[mind.question] <= card < END_CARD[mind.question]:
        mind.question = NONE
    if mind.status[card] == MINE:
        return SPEAK + HOLD, card, 0
    return (
        SPEAK + AT,
        card,
        _name_place(me, mind.place[card], me.manner.vague and not mind.is_wanted[card]),
    )


@strict_kernel
def _is_untold(mind: np.record, card: int) -> bool:
    """Whether it has seen where a card is, and the partner does not know. Picking up a known card is no news."""
    status, shared = mind.status[card], mind.shared[card]
    return not mind.is_hearsay[card] and (shared == UNKNOWN != status or (shared == MINE and status == LYING))


@strict_kernel
def _answer(me: Situation) -> Action:
    mind = me.mind
    if mind.reply:
        act, mind.reply = mind.reply, 0
        return SPEAK + act, 0, 0
    for card in range(FIRST_CARD[mind.question], END_CARD[mind.question]):
        if _is_untold(mind, card):
            return _report(me, card)
    mind.question = NONE
    return SPEAK + NO, 0, 0


@strict_kernel
def _tell_or_ask(me: Situation) -> Action:
    """Reports the likeliest card that is worth a move, or asks for one."""
    mind = me.mind
    tuning, best, sought = me.manner.tuning, NONE, NONE
    is_told_more = mind.partner_reports + me.manner.seat > mind.reports + 1 and mind.moves - mind.partner_move < RECENT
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
        return _report(me, best)
    if sought != NONE and (mind.run == NONE or mind.moves - mind.run_move >= ASK_AFTER):
        mind.asked[sought] = mind.last_asked = mind.moves
        return SPEAK + WHERE, sought, 0
    return NOTHING


@strict_kernel
def _searched_area(mind: np.record, frame: Frame, seen: np.ndarray) -> int:
    """An area that it has searched and not yet named, or NONE."""
    for area in range(len(mind.searched)):
        if frame.areas[area, mind.square] and not mind.searched[area] and has_searched(frame, seen, area):
            mind.searched[area] = MINE
            return area
    return NONE


@strict_kernel
def _drop(mind: np.record, card: int) -> Action:
    lower = 0
    for other in range(card):
        lower += mind.status[other] == MINE
    return DROP + lower, 0, 0


@strict_kernel
def _hand(mind: np.record) -> tuple[int, int]:
    """The number of cards in its hand, and the least likely of them."""
    count, worst = 0, NONE
    for card in range(CARDS):
        if mind.status[card] == MINE:
            count, worst = count + 1, card if worst == NONE or mind.chance[card] < mind.chance[worst] else worst
    return count, worst


@strict_kernel
def _make_room(me: Situation, card: int, goal: int) -> Action:
    """Drops a card on the nearest empty square, and by choice on one on the way to `goal`."""
    links, distance, here, shown = me.maps.links, me.scratch.from_here, me.mind.square, me.seen[MAP:]
    if shown[here] == EMPTY:
        return _drop(me.mind, card)
    if goal != here and shown[beside(links, here, step_towards(links, distance, goal))] == EMPTY:
        return step_towards(links, distance, goal), 0, 0
    for square in me.scratch.order[: me.mind.reachable]:
        if shown[square] == EMPTY:
            return step_towards(links, distance, square), 0, 0
    return NOTHING


@strict_kernel
def _share_out(me: Situation) -> bool:
    """Splits the run by what both players know, so that both come to the same split, and most need no words.

    Returns whether the partner would split it much better if it knew where this player is.
    """
    mind, maps, hand, seat = me.mind, me.maps, me.frame.hand, me.manner.seat
    best, mine, partners = split(mind, maps, mind.run, mind.status, me.scratch.from_here, True, hand, seat)
    mind.share, mind.slack, mind.is_shared_out = best, partners - mine, True
    if me.manner.talk == SILENT:
        return False
    least, true_costs = max(mine, partners), mind.true_costs
    for share in range(WHOLE + 1):
        true_costs[share] = max(mind.costs[0, share], mind.costs[1, WHOLE ^ share])
    mind.share = split(mind, maps, mind.run, mind.shared, maps.from_told, mind.told_square != NONE, hand, seat)[0]
    return true_costs[mind.share] > least + me.manner.tuning.better_split


@strict_kernel
def _gather(me: Situation) -> Action:
    """Fetches its share of the run."""
    mind, maps, scratch, frame, manner = me.mind, me.maps, me.scratch, me.frame, me.manner
    run, lowest, speaks = mind.run, LOWEST[mind.run], manner.talk != SILENT
    is_misplaced = not mind.is_shared_out and _share_out(me)
    if is_misplaced and mind.moves - mind.run_move < ASK_AFTER and mind.told_square != mind.square:
        return SPEAK + AM_AT, 0, _name_place(me, mind.square, manner.vague)
    share = mind.share
    goal, (held, worst) = first_of_share(mind, run, share, scratch.from_here), _hand(mind)
    mind.is_fetching = goal != NONE
    for bit in range(RUN_LENGTH if speaks else 0):
        card = lowest + bit
        if mind.status[card] == MINE != mind.shared[card] and (goal == NONE or not share >> bit & 1):
            return _report(me, card)
        has_time = manner.talk == CHATTY or (manner.talk > TERSE and mind.slack >= RUN_LENGTH)
        if has_time and share >> bit & 1 and mind.status[card] == LYING and mind.fetcher[card] == UNKNOWN:
            mind.fetcher[card] = MINE
            return SPEAK + FETCH, card, 0
    if goal == NONE:
        return NOTHING
    if held == frame.hand and not is_in_run(run, worst):
        return _make_room(me, worst, mind.place[goal])
    if mind.place[goal] == mind.square:
        return PICK_UP, 0, 0
    return step_towards(maps.links, scratch.from_here, mind.place[goal]), 0, 0


@strict_kernel
def decide(me: Situation) -> Action:
    mind, scratch, frame, manner, seen = me.mind, me.scratch, me.frame, me.manner, me.seen
    tuning, speaks = manner.tuning, manner.talk != SILENT
    mind.reachable = spread(me.maps.links, mind.square, scratch.from_here, scratch.order)
    if mind.has_news:
        rank_runs(mind, me.maps, scratch.from_here, frame.hand, manner.seat, tuning.better_run)
    action = _answer(me) if speaks and (mind.reply or mind.question != NONE) else NOTHING
    if action[0] != NONE:
        return action
    run = run_to_propose(mind, manner)
    if mind.has_news:
        weigh_cards(mind, tuning)
        mind.has_news, mind.is_shared_out = run != NONE, False
    if speaks and mind.run != NONE and mind.moves - mind.run_move >= REMIND and not mind.is_fetching:
        run, mind.run_move = mind.run, mind.moves
        for card in range(LOWEST[run], LOWEST[run] + RUN_LENGTH):
            mind.shared[card] = mind.shared[card] if mind.is_hearsay[card] else UNKNOWN
    if speaks and run != NONE:
        return SPEAK + COLLECT, FIRST_RUN + run, 0

    action = _tell_or_ask(me) if speaks else NOTHING
    if action[0] == NONE and mind.run != NONE:
        action = _gather(me)
    if action[0] != NONE:
        return action
    if mind.run == NONE:
        if speaks and mind.moves - mind.told_move > tuning.quiet:
            return SPEAK + AM_AT, 0, _name_place(me, mind.square, manner.vague)
        area = _searched_area(mind, frame, seen) if manner.talk == CHATTY else NONE
        if area != NONE:
            return SPEAK + SEARCHED, 0, area
    return explore(me), 0, 0


@strict_kernel
def hear(me: Situation, act: int, subject: int, place: int) -> None:
    if not trusts(me, act, place):
        return
    if act == COLLECT or act >= YES:
        hear_of_runs(me.mind, me.manner, act, subject)
    else:
        hear_of_cards(me, act, subject, place)


@strict_kernel
def play(
    minds: np.ndarray,
    maps: Maps,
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
            mind, seen = minds[i], observations[i]
            me = Situation(mind, maps_of(maps, i), scratch, frame, manner, seen)
            if mind.moves == 0:
                begin(me)
            look(me)
            for slot in range(JUST_HEARD, JUST_HEARD + 4 * MOST_IN_A_TEXT, 4):
                if seen[slot]:
                    hear(me, wide(seen[slot]), wide(seen[slot + 1]) - 1, place_at(frame, seen, slot + 2))
            if mind.has_news:  # what it has heard may not fit what it sees
                look(me)
            actions[i, 0], actions[i, 1], actions[i, 2] = decide(me)
            mind.moves += 1
