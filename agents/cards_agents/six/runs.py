"""Which run to collect: how likely each card is to be needed, and how a run is best shared out.

A share is a set of the run's six cards, with a bit for each.
"""

import numpy as np

from cards_agents.six.memory import LYING, MINE, NONE, PARTNERS, UNKNOWN, Maps, is_in_run
from cards_agents.six.style import Tuning
from cards_agents.six.walking import FAR
from cards_env.cards.six.deck import CARDS, LOWEST, RUN_LENGTH, RUNS, RUNS_A_SUIT
from cards_env.core.kernels import strict_kernel, wide

WHOLE = 2**RUN_LENGTH - 1
SIZES = np.array([share.bit_count() for share in range(WHOLE + 1)])
SOMEWHERE = 15  # steps to a card, for a player who has not said where it is
FINDING = 30  # moves that it takes to find a card of the run that is still unknown
IN_AN_AREA = 5  # further steps to a card of which only the area is known
PROPOSED_SUIT = 30.0  # multiplies the odds of its runs
BROKEN_PROMISE = 20  # moves, as the cost of a split that ignores an offer to fetch


@strict_kernel
def weigh_cards(mind: np.record, tuning: Tuning) -> None:
    """Sets each card's chance."""
    mind.chance[:], total = 0, 0.0
    for run in range(RUNS):
        odds = PROPOSED_SUIT if run // RUNS_A_SUIT == mind.suit else 1.0
        for card in range(LOWEST[run], LOWEST[run] + RUN_LENGTH):
            odds *= tuning.found if mind.status[card] != UNKNOWN else 1.0
        if mind.run != NONE or mind.is_refused[run]:
            odds = 1.0 * (run == mind.run)
        for card in range(LOWEST[run], LOWEST[run] + RUN_LENGTH):
            mind.chance[card] += odds
        total += odds
    for card in range(CARDS):
        mind.chance[card] /= max(total, 1e-9)


@strict_kernel
def _tours(mind: np.record, run: int, status: np.ndarray, distance: np.ndarray, knows_start: bool, hand: int) -> None:
    """`mind.tours[share, last]`: the fewest steps through a share's lying cards, ending at `last` (Held and Karp)."""
    lowest, lying = LOWEST[run], 0
    for bit in range(RUN_LENGTH):
        lying |= (status[lowest + bit] == LYING) << bit
    for share in range(1, WHOLE + 1):
        if share & ~lying or SIZES[share] > hand:
            continue
        for last in range(RUN_LENGTH):
            card, before, fewest = lowest + last, share & ~(1 << last), FAR
            if before == 0:
                fewest = distance[mind.place[card]] if knows_start else SOMEWHERE
            elif before != share:
                for earlier in range(RUN_LENGTH):
                    if before >> earlier & 1:
                        fewest = min(fewest, mind.tours[before, earlier] + mind.between[lowest + earlier, card])
            mind.tours[share, last] = fewest + IN_AN_AREA * (mind.area[card] != NONE)


@strict_kernel
def _costs(
    mind: np.record, run: int, status: np.ndarray, distance: np.ndarray, knows_start: bool, hand: int, who: int
) -> None:
    """`mind.costs[who − MINE, share]`: the moves in which a player can hold that share, drops included."""
    _tours(mind, run, status, distance, knows_start, hand)
    lying, others, promised, useless = 0, 0, 0, 0
    for bit in range(RUN_LENGTH):
        card = LOWEST[run] + bit
        lying |= (status[card] == LYING) << bit
        others |= (status[card] == MINE + PARTNERS - who) << bit
        promised |= (status[card] == LYING and mind.fetcher[card] == MINE + PARTNERS - who) << bit
    for card in range(CARDS):
        useless += status[card] == who and not is_in_run(run, card)
    for share in range(WHOLE + 1):
        cost = FAR
        if SIZES[share] <= hand and not share & others:
            cost = FAR if share & lying else 0
            for last in range(RUN_LENGTH if cost else 0):
                cost = min(cost, mind.tours[share & lying, last])
            cost += (
                SIZES[share & lying] + max(useless + SIZES[share] - hand, 0) + BROKEN_PROMISE * SIZES[share & promised]
            )
        mind.costs[who - MINE, share] = cost


@strict_kernel
def split(
    mind: np.record, maps: Maps, run: int, status: np.ndarray, from_me: np.ndarray, knows_me: bool, hand: int, seat: int
) -> tuple[int, int, int]:
    """This player's best share of a run, its moves, and the partner's. Both seats break ties alike."""
    _costs(mind, run, status, from_me, knows_me, hand, MINE)
    _costs(mind, run, status, maps.from_partner, mind.partner_square != NONE, hand, PARTNERS)
    best, least = 0, 2**62
    for first_seats in range(WHOLE + 1):
        share = first_seats ^ WHOLE * seat
        mine, partners = mind.costs[0, share], mind.costs[1, WHOLE ^ share]
        cost = 4 * wide(max(mine, partners)) + mine + partners
        if cost < least:
            best, least = share, cost
    return best, mind.costs[0, best], mind.costs[1, WHOLE ^ best]


@strict_kernel
def unknown_cards(mind: np.record, run: int) -> int:
    count = 0
    for card in range(LOWEST[run], LOWEST[run] + RUN_LENGTH):
        count += mind.status[card] == UNKNOWN
    return count


@strict_kernel
def cost_of(mind: np.record, maps: Maps, run: int, from_here: np.ndarray, hand: int, seat: int) -> float:
    """The moves in which the team can collect a run, by all that this player knows."""
    _, mine, partners = split(mind, maps, run, mind.status, from_here, True, hand, seat)
    return max(mine, partners) + FINDING * unknown_cards(mind, run)


@strict_kernel
def _may_cost_less(mind: np.record, run: int, from_here: np.ndarray, hand: int, moves: float) -> bool:
    """False if a card of the run is unknown, or if too few lie so near that this player could take its share."""
    near = 0
    for card in range(LOWEST[run], LOWEST[run] + RUN_LENGTH):
        if mind.status[card] == UNKNOWN:
            return False
        near += mind.status[card] == MINE or (mind.status[card] == LYING and from_here[mind.place[card]] + 1 < moves)
    return near >= RUN_LENGTH - hand


@strict_kernel
def rank_runs(mind: np.record, maps: Maps, from_here: np.ndarray, hand: int, seat: int, saving: float) -> None:
    """Finds the cheapest run whose cards are all known. It must save more than `saving` on the run being collected."""
    mind.best_run, mind.best_cost = NONE, FAR
    if mind.run != NONE:
        mind.best_cost = cost_of(mind, maps, mind.run, from_here, hand, seat) - saving
    for run in range(RUNS):
        if not mind.is_refused[run] and _may_cost_less(mind, run, from_here, hand, mind.best_cost):
            cost = cost_of(mind, maps, run, from_here, hand, seat)
            if cost < mind.best_cost:
                mind.best_run, mind.best_cost = run, cost


@strict_kernel
def first_of_share(mind: np.record, run: int, share: int, from_here: np.ndarray) -> int:
    """The lying card of a share to walk to first, or NONE."""
    lowest, best, least = LOWEST[run], NONE, 2 * FAR
    for bit in range(RUN_LENGTH):
        share &= ~((mind.status[lowest + bit] != LYING) << bit)
    for bit in range(RUN_LENGTH):
        if share >> bit & 1:
            steps = from_here[mind.place[lowest + bit]] + _path_from(mind, lowest, share, bit)
            if steps < least:
                best, least = lowest + bit, steps
    return best


@strict_kernel
def _path_from(mind: np.record, lowest: int, share: int, last: int) -> int:
    """The steps from one card of a share through the others, each time to the nearest."""
    steps, rest = 0, share & ~(1 << last)
    while rest:
        nearest = NONE
        for bit in range(RUN_LENGTH):
            if rest >> bit & 1 and (
                nearest == NONE
                or mind.between[lowest + last, lowest + bit] < mind.between[lowest + last, lowest + nearest]
            ):
                nearest = bit
        steps, last, rest = steps + mind.between[lowest + last, lowest + nearest], nearest, rest & ~(1 << nearest)
    return steps
