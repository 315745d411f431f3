"""Sharing out the search. A route is an order in which to search the regions, and there is one for each seat and start.

Neither player knows where the other began, so each route is a best response to all of the other seat's. Both players
work out the same routes from the board alone.
"""

from typing import NamedTuple

import numpy as np

from cards_env.cards.world import World
from cards_env.kernels import kernel

SWEEPS = 60
TRIALS = 25  # changes tried on each route in a sweep, for each region
HOT, COLD = 0.12, 0.004  # the annealing's temperatures, in moves
ATTEMPTS = 3


class Timelines(NamedTuple):
    """How several searchers go about it, if they hear nothing and find nothing."""

    searches: np.ndarray  # (searchers, regions): the move on which each region is searched, from 1
    places: np.ndarray  # (searchers, moves + 1): the region after each move

    @classmethod
    def blank(cls, searchers: int, world: World) -> "Timelines":
        moves = world.regions * (world.hops.max() + 1) + 2
        return cls(np.zeros((searchers, world.regions), np.int64), np.zeros((searchers, moves + 1), np.int64))


def next_hops(world: World, belief: np.ndarray) -> np.ndarray:
    """(from, to): the first step of a shortest path. Of several, it is the one nearest the card, by this belief."""
    on_the_way = world.adjacent[:, None] & (world.hops[None] < world.hops[:, :, None])  # (from, to, next)
    return np.where(on_the_way, world.hops @ belief, np.inf).argmin(2)


def plan_routes(world: World, stranger: Timelines, trust: float) -> tuple[np.ndarray, Timelines]:
    """(seat, start, regions) routes, and their timelines, seat 0's first.

    They minimise the mean moves beside a partner that, with probability `trust`, follows them too. Otherwise it
    searches as `stranger` does, from any start, and never speaks.
    """
    regions, rng = world.regions, np.random.default_rng(0)
    prior, hop, trial = np.array(world.prior), next_hops(world, world.prior), Timelines.blank(1, world)
    weights = np.concatenate([trust * prior, (1 - trust) * prior])

    def attempt() -> tuple[float, np.ndarray, Timelines]:
        routes = np.tile(world.hops.argsort(1, kind="stable"), (2, 1, 1))
        own, costs = Timelines.blank(2 * regions, world), np.zeros((2, regions))
        for heat in [0, *np.geomspace(HOT, COLD, SWEEPS), 0, 0]:
            for seat in range(2):
                theirs = slice((1 - seat) * regions, (2 - seat) * regions)
                others = Timelines(*(np.vstack([ours[theirs], each]) for ours, each in zip(own, stranger, strict=True)))
                for start in range(regions):
                    draws, route = rng.random((TRIALS * regions, 4)), routes[seat, start]
                    costs[seat, start] = _anneal(
                        route, route.copy(), start, trial, others, weights, prior, world.hops, hop, heat, draws
                    )
                    follow(route, start, hop, own.searches[seat * regions + start], own.places[seat * regions + start])
        return costs.mean(0) @ prior, routes, own

    return min((attempt() for _ in range(ATTEMPTS)), key=lambda result: result[0])[1:]


@kernel
def follow(route: np.ndarray, start: int, hop: np.ndarray, searches: np.ndarray, places: np.ndarray) -> None:
    """Writes a route's timeline, up to two moves past its end."""
    here, move = start, 0
    places[0] = start
    for region in route:
        while here != region:
            here, move = hop[here, region], move + 1
            places[move] = here
        move += 1
        searches[region], places[move] = move, here
    places[move + 1] = places[move + 2] = here


@kernel
def _mean_moves(own: Timelines, others: Timelines, weights: np.ndarray, prior: np.ndarray, hops: np.ndarray) -> float:
    """The finder takes a move to say where the card is, and the other then walks there and searches.

    The first half of `others` speak. The second half never do, and take a move longer to understand.
    """
    total = 0.0
    for other in range(len(weights)):
        if weights[other] == 0:
            continue
        stranger, moves = 2 * other >= len(weights), 0.0
        for card in range(len(prior)):
            mine, theirs = own.searches[0, card], others.searches[other, card]
            last = max(mine, theirs)
            if mine + 1 < theirs:
                last = min(last, mine + 2 + stranger + hops[others.places[other, mine + 1], card])
            elif theirs + 1 < mine and not stranger:
                last = theirs + 2 + hops[own.places[0, theirs + 1], card]
            moves += prior[card] * last
        total += weights[other] * moves
    return total


@kernel
def rearrange(route: np.ndarray, one: int, other: int, reverse: bool, out: np.ndarray) -> None:
    """`route` with the stretch between two positions reversed, or else with the region at `one` moved to `other`."""
    low, high = min(one, other), max(one, other)
    for position in range(len(route)):
        source = position
        if low <= position <= high:
            shifted = one if position == other else position + (1 if one < other else -1)
            source = low + high - position if reverse else shifted
        out[position] = route[source]


@kernel
def _anneal(
    route: np.ndarray,
    changed: np.ndarray,
    start: int,
    trial: Timelines,
    others: Timelines,
    weights: np.ndarray,
    prior: np.ndarray,
    hops: np.ndarray,
    hop: np.ndarray,
    heat: float,
    draws: np.ndarray,
) -> float:
    """Improves a route in place, and returns its mean moves. `changed` begins as a copy of it."""
    cost = 1e9
    for index in range(len(draws)):
        if index:
            one, other = int(draws[index, 0] * len(route)), int(draws[index, 1] * len(route))
            rearrange(route, one, other, draws[index, 2] < 0.4, changed)
        follow(changed, start, hop, trial.searches[0], trial.places[0])
        proposed = _mean_moves(trial, others, weights, prior, hops)
        if proposed < cost - heat * np.log(1 - draws[index, 3]):
            cost = proposed
            for position in range(len(route)):
                route[position] = changed[position]
    return cost


@kernel
def _latency(route: np.ndarray, here: int, belief: np.ndarray, hops: np.ndarray) -> float:
    moves, mean = 0, 0.0
    for region in route:
        if belief[region] > 0:
            moves, here = moves + hops[here, region] + 1, region
            mean += belief[region] * moves
    return mean


@kernel
def replan(
    games: np.ndarray, routes: np.ndarray, here: np.ndarray, beliefs: np.ndarray, hops: np.ndarray, changed: np.ndarray
) -> None:
    """Shortens each game's mean time to the card until no one change does. A route changes only for the better."""
    for game in games:
        route, belief, improved = routes[game], beliefs[game], True
        cost = _latency(route, here[game], belief, hops)
        while improved:
            improved = False
            for one in range(len(route)):
                for change in range(2 * len(route) * (belief[route[one]] > 0)):
                    rearrange(route, one, change // 2, change % 2 == 1, changed)
                    proposed = _latency(changed, here[game], belief, hops)
                    if proposed < cost - 1e-3:
                        cost, improved = proposed, True
                        for position in range(len(route)):
                            route[position] = changed[position]
