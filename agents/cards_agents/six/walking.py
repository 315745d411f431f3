"""Distances in a maze, and the walk that passes the most worth soonest. A square is row × columns + column."""

from typing import NamedTuple

import numpy as np

from cards_env.cards.six.game import WAIT, WALL
from cards_env.core.kernels import at, inlined, strict_kernel, wide

FAR = 30_000  # the distance to a wall


class Links(NamedTuple):
    """Which steps a maze allows, in a byte a square: many games' mazes then fit in the processor's cache."""

    kinds: np.ndarray  # for each square, a bit for each step that is open
    offsets: np.ndarray  # (kinds, steps): what the step adds to a square's number, which is 0 at a wall


def step_offsets(columns: int) -> np.ndarray:
    return (np.arange(16)[:, None] >> np.arange(4) & 1) * np.array([-columns, columns, -1, 1])


@strict_kernel
def find_links(shown: np.ndarray, columns: int, links: Links) -> None:
    for square in range(len(shown)):
        column, kind = square % columns, 0
        for step, is_inside in enumerate(
            (square >= columns, square + columns < len(shown), column > 0, column < columns - 1)
        ):
            kind |= (is_inside and shown[square + links.offsets[15, step]] != WALL) << step
        links.kinds[square] = kind


@inlined
def beside(links: Links, square: int, step: int) -> int:
    """The square that a step leads to: the same one, at a wall."""
    return wide(square) + links.offsets[links.kinds[at(square)], at(step)]


@strict_kernel
def spread(links: Links, start: int, distance: np.ndarray, order: np.ndarray) -> int:
    """Breadth-first search. Writes each square's `distance`, and the squares in `order`, and returns their number."""
    distance[:] = FAR
    distance[start], order[0], done, count = 0, start, 0, 1
    while done < count:
        square = at(order[at(done)])
        further, done = distance[square] + 1, done + 1
        for step in range(4):  # with no branch, since the processor could not predict one
            other = at(beside(links, square, step))
            order[at(count)] = other
            count += int(distance[other] == FAR)
            distance[other] = min(distance[other], further)
    return count


@inlined
def _has_worth(worth: np.ndarray, order: np.ndarray) -> bool:
    index = 1
    while index < len(order) and not worth[at(order[at(index)])]:
        index += 1
    return index < len(order)


@strict_kernel
def best_step(links: Links, distance: np.ndarray, order: np.ndarray, worth: np.ndarray, discount: float) -> int:
    """The first step of the shortest path, to anywhere, whose squares have the most discounted `worth`, or WAIT.

    `distance` and `order` are from the player. The rest of that path is worth more from the next square, so the player
    cannot go round in circles. `worth` is overwritten.
    """
    if not _has_worth(worth, order):
        return WAIT
    for index in range(len(order) - 1, 0, -1):
        square, most = at(order[at(index)]), 0.0
        for step in range(4):
            other = at(beside(links, square, step))
            most = max(most, worth[other] * (distance[other] > distance[square]))
        worth[square] += discount * most
    here, chosen, most = order[0], WAIT, 0.0
    for step in range(4):
        ahead = beside(links, here, step)
        if ahead != here and worth[ahead] > most:
            chosen, most = step, worth[ahead]
    return chosen


@strict_kernel
def step_towards(links: Links, distance: np.ndarray, goal: int) -> int:
    """The first step of a shortest path to `goal`, another square than the one that `distance` is from."""
    square = goal
    while True:
        for step in range(4):
            other = beside(links, square, step)
            if distance[other] < distance[square]:
                if distance[other] == 0:
                    return step ^ 1  # the opposite step
                square = other
                break
