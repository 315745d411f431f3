"""Sharing out the search. A route is an order in which to search the regions, and there is one for each seat and start.

Neither player knows where the other began, so each route is a best response to all of the other seat's. Both players
work out the same routes from the board alone.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cards_agents.pomdp.arithmetic import exp, matmul, strict_kernel
from cards_env.cards.world import World
from cards_env.progress import progress

SWEEPS = 150
TRIALS = 15  # changes tried on each route in a sweep, for each region
HOT, COLD = 0.12, 0.002  # the annealing's temperatures, in moves
ATTEMPTS = 5
FIRST_WEIGHT, WEIGHTS = 0.3, (0.02, 5)  # of the moves beside ListenerBot: at the start, and its limits
ADAPTING = 0.3  # the change in the log of a weight, in a sweep, for each move by which an aim is missed


class Timelines(NamedTuple):
    """How several searchers go about it, if they hear nothing and find nothing."""

    searches: np.ndarray  # (searchers, regions): the move on which each region is searched, from 1
    places: np.ndarray  # (searchers, moves + 1): the region after each move

    @classmethod
    def blank(cls, searchers: int, world: World) -> "Timelines":
        moves = world.regions * (world.hops.max() + 1) + 2
        return cls(np.zeros((searchers, world.regions), np.int64), np.zeros((searchers, moves + 1), np.int64))

    def by_seat(self) -> list["Timelines"]:
        """Views of the two halves, for timelines that hold every start of seat 0 and then every start of seat 1."""
        return [Timelines(*halves) for halves in zip(*(np.split(each, 2) for each in self), strict=True)]

    def mean_moves(self, moves: np.ndarray, prior: np.ndarray) -> float:
        """The mean of `moves[card, the move on which it is found]`, for one searcher from each start."""
        return float(matmul(matmul(prior, moves[np.arange(len(prior)), self.searches]), prior))


def next_hops(world: World, belief: np.ndarray) -> np.ndarray:
    """(from, to): the first step of a shortest path. Of several, it is the one nearest the card, by this belief."""
    on_the_way = world.adjacent[:, None] & (world.hops[None] < world.hops[:, :, None])  # (from, to, next)
    return np.where(on_the_way, matmul(world.hops, belief), np.inf).argmin(2)


class Aims(NamedTuple):
    """What the routes should achieve, in mean moves."""

    together: float  # first, that two who follow them need no more than this
    with_listener: float  # then, that neither needs more than this beside ListenerBot, or as little more as can be

    def shortfall(self, together: float, with_listener: np.ndarray) -> float:
        return 5 * max(together - self.together, 0) + max(*(with_listener - self.with_listener), 0) + 0.1 * together


def plan_routes(world: World, with_listener: np.ndarray, aims: Aims) -> tuple[np.ndarray, Timelines]:
    """(seat, start, regions) routes, and their timelines, seat 0's first.

    `with_listener` is the length of a game beside ListenerBot, by the card's region and the move that finds it.
    """
    rng = np.random.default_rng(0)
    sweeps = (sweep for _ in range(ATTEMPTS) for sweep in _attempt(world, with_listener, aims, rng))
    with progress("Planning GriceBot's routes, once", ATTEMPTS * SWEEPS) as report:
        best = next(sweeps)
        for done, sweep in enumerate(sweeps, 2):
            best = min(best, sweep, key=lambda each: each[0])
            report(done)
    return best[1:]


def _attempt(
    world: World, with_listener: np.ndarray, aims: Aims, rng: np.random.Generator
) -> Iterator[tuple[float, np.ndarray, Timelines]]:
    """The shortfall, routes and timelines after each sweep.

    A seat's cost is its moves beside GriceBot, plus a weight times its moves beside ListenerBot. Each seat's weight
    rises and falls until the aims are met.
    """
    regions = world.regions
    prior, hop, trial = np.array(world.prior), next_hops(world, world.prior), Timelines.blank(1, world)
    routes, lines = np.tile(world.hops.argsort(1, kind="stable"), (2, 1, 1)), Timelines.blank(2 * regions, world)
    seats = lines.by_seat()
    weight, costs = np.full(2, FIRST_WEIGHT), np.zeros(regions)
    for temperature in np.geomspace(HOT, COLD, SWEEPS):
        for seat, start in np.ndindex(2, regions):
            route, draws = routes[seat, start], rng.random((TRIALS * regions, 4))
            costs[start] = _anneal(
                route, route.copy(), start, trial, seats[1 - seat], weight[seat] * with_listener,
                prior, world.hops, hop, temperature, draws,
            )  # fmt: skip
            follow(route, start, hop, seats[seat].searches[start], seats[seat].places[start])
        apart = np.array([seat.mean_moves(with_listener, prior) for seat in seats])
        together = matmul(prior, costs) - weight[1] * apart[1]
        yield aims.shortfall(together, apart), routes.copy(), Timelines(*map(np.copy, lines))
        slack = min(aims.together - together, apart.mean() - aims.with_listener) + apart - apart.mean()
        weight = (weight * exp(ADAPTING * slack.clip(-0.5, 0.5))).clip(*WEIGHTS)


@strict_kernel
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


@strict_kernel
def _cost(own: Timelines, partner: Timelines, with_listener: np.ndarray, prior: np.ndarray, hops: np.ndarray) -> float:
    """Between GriceBots, the finder takes a move to say where the card is, and the other walks there and searches."""
    total = 0.0
    for card in range(len(prior)):
        mine, away = own.searches[0, card], hops[card]
        moves = with_listener[card, mine]
        for start in range(len(prior)):
            theirs = partner.searches[start, card]
            first = min(mine, theirs)
            place = partner.places[start, first + 1] if mine < theirs else own.places[0, first + 1]
            moves += prior[start] * min(max(mine, theirs), first + 2 + away[place])
        total += prior[card] * moves
    return total


@strict_kernel
def rearrange(route: np.ndarray, one: int, other: int, reverse: bool, out: np.ndarray) -> None:
    """`route` with the stretch between two positions reversed, or else with the region at `one` moved to `other`."""
    low, high = min(one, other), max(one, other)
    for position in range(len(route)):
        source = position
        if low <= position <= high:
            shifted = one if position == other else position + (1 if one < other else -1)
            source = low + high - position if reverse else shifted
        out[position] = route[source]


@strict_kernel
def _anneal(
    route: np.ndarray,
    changed: np.ndarray,
    start: int,
    trial: Timelines,
    partner: Timelines,
    with_listener: np.ndarray,
    prior: np.ndarray,
    hops: np.ndarray,
    hop: np.ndarray,
    temperature: float,
    draws: np.ndarray,
) -> float:
    """Improves a route in place, and returns its cost. `changed` begins as a copy of it."""
    cost = 1e9
    for index in range(len(draws)):
        if index:
            one, other = int(draws[index, 0] * len(route)), int(draws[index, 1] * len(route))
            rearrange(route, one, other, draws[index, 2] < 0.4, changed)
        follow(changed, start, hop, trial.searches[0], trial.places[0])
        proposed = _cost(trial, partner, with_listener, prior, hops)
        if proposed < cost - temperature * np.log(1 - draws[index, 3]):
            cost = proposed
            for position in range(len(route)):
                route[position] = changed[position]
    return cost


@strict_kernel
def _latency(route: np.ndarray, here: int, belief: np.ndarray, hops: np.ndarray) -> float:
    moves, mean = 0, 0.0
    for region in route:
        if belief[region] > 0:
            moves, here = moves + hops[here, region] + 1, region
            mean += belief[region] * moves
    return mean


@strict_kernel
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
