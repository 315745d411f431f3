"""Distances in a maze, and the walk that passes the most worth soonest. A square is row × columns + column."""

import numpy as np

from cards_agents.six.compiling import exact_kernel
from cards_env.cards.six.game import WAIT, WALL
from cards_env.core.kernels import at

FAR = 30_000  # the distance to a wall


@exact_kernel
def find_links(shown: np.ndarray, columns: int, links: np.ndarray) -> None:
    """For each square of a map, and each of the four steps, the square that the step leads to: itself, at a wall."""
    for square in range(len(shown)):
        column = square % columns
        for step, beside, is_inside in (
            (0, square - columns, square >= columns),
            (1, square + columns, square + columns < len(shown)),
            (2, square - 1, column > 0),
            (3, square + 1, column < columns - 1),
        ):
            links[square, step] = beside if is_inside and shown[beside] != WALL else square


@exact_kernel
def spread(links: np.ndarray, start: int, distance: np.ndarray, order: np.ndarray) -> int:
    """Breadth-first search. Writes each square's `distance`, and the squares in `order`, and returns their number."""
    distance[:] = FAR
    distance[start], order[0], done, count = 0, start, 0, 1
    while done < count:
        square = at(order[at(done)])
        further, done = distance[square] + 1, done + 1
        for step in range(4):  # with no branch, since the processor could not predict one
            beside = at(links[square, step])
            order[at(count)] = beside
            count += int(distance[beside] == FAR)
            distance[beside] = min(distance[beside], further)
    return count


@exact_kernel
def best_step(links: np.ndarray, distance: np.ndarray, order: np.ndarray, worth: np.ndarray, discount: float) -> int:
    """The first step of the shortest path, to anywhere, whose squares have the most discounted `worth`, or WAIT.

    `distance` and `order` are from the player. The rest of that path is worth more from the next square, so the player
    cannot go round in circles. `worth` is overwritten.
    """
    for index in range(len(order) - 1, 0, -1):
        square, most = at(order[at(index)]), 0.0
        for step in range(4):
            beside = at(links[square, step])
            most = max(most, worth[beside] * (distance[beside] > distance[square]))
        worth[square] += discount * most
    here, chosen, most = order[0], WAIT, 0.0
    for step in range(4):
        if links[here, step] != here and worth[links[here, step]] > most:
            chosen, most = step, worth[links[here, step]]
    return chosen


@exact_kernel
def step_towards(links: np.ndarray, distance: np.ndarray, goal: int) -> int:
    """The first step of a shortest path to `goal`, another square than the one that `distance` is from."""
    square = goal
    while True:
        for step in range(4):
            beside = links[square, step]
            if distance[beside] < distance[square]:
                if distance[beside] == 0:
                    return step ^ 1  # the opposite step
                square = beside
                break
