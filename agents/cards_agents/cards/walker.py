"""Plans over regions, carried out square by square along A* paths."""

import heapq
from collections.abc import Callable

import numpy as np
from numba import njit

from cards_env.cards import MazeGame
from cards_env.files.storage import Arrays

Plan = Callable[[Arrays, np.ndarray], np.ndarray]
WAIT = 4


@njit(cache=True)
def a_star(start: int, goals: np.ndarray, squares: np.ndarray, neighbours: np.ndarray, path: np.ndarray) -> int:
    """Writes the steps to the nearest square where `goals` is true into `path`, last step first, and counts them."""
    spots = squares[goals]
    top, bottom, left, right = spots[:, 0].min(), spots[:, 0].max(), spots[:, 1].min(), spots[:, 1].max()
    came_by = np.full(len(squares), -1, np.int8)
    cost = np.full(len(squares), len(squares), np.int32)
    cost[start], frontier = 0, [(0, start)]
    while True:
        square = heapq.heappop(frontier)[1]
        if goals[square]:
            break
        for step in range(4):
            beside = neighbours[square, step]
            if beside >= 0 and cost[square] + 1 < cost[beside]:
                cost[beside], came_by[beside] = cost[square] + 1, step
                row, column = squares[beside]
                to_box = max(top - row, row - bottom, 0) + max(left - column, column - right, 0)
                heapq.heappush(frontier, (cost[beside] + to_box, beside))
    length = cost[square]
    for index in range(length):
        path[index] = came_by[square]
        square = neighbours[square, came_by[square] ^ 1]  # up and down, and left and right, differ in the last bit
    return length


@njit(cache=True)
def _next_steps(
    games: np.ndarray,
    at: np.ndarray,
    goal: np.ndarray,
    sweeping: np.ndarray,
    visited: np.ndarray,
    named: np.ndarray,
    paths: np.ndarray,
    left: np.ndarray,
    region_of: np.ndarray,
    squares: np.ndarray,
    neighbours: np.ndarray,
    actions: np.ndarray,
) -> None:
    for i in games:
        if not left[i]:
            goals = (region_of == goal[i]) & ~(visited[i] & sweeping[i])
            if sweeping[i] and (goals & named[i]).any():
                goals &= named[i]
            left[i] = a_star(at[i], goals, squares, neighbours, paths[i]) if goals.any() else 0
        if left[i]:
            left[i] -= 1
            actions[i] = paths[i, left[i]]


class Walker:
    """Travel walks to the nearest square of a region. Search walks to its nearest unseen square, until none is left.

    The planner is asked again when that is done, when the card turns up, and when a new message breaks into a search.
    """

    def __init__(self, game: MazeGame) -> None:
        self.game = game
        self.goal = np.zeros(0, np.int64)

    def reset(self, fresh: np.ndarray) -> None:
        n, squares = len(fresh), len(self.game.world.board)
        if n != len(self.goal):
            self.goal, self.sweeping = np.zeros(n, np.int64), np.zeros(n, bool)
            self.visited, self.unseen = np.zeros((n, squares), bool), np.zeros((n, self.game.regions), np.int64)
            self.paths, self.left = np.zeros((n, squares), np.int8), np.zeros(n, np.int64)
            self.named = np.zeros_like(self.visited)  # squares that a sweep of their region takes first
        self.goal[fresh], self.sweeping[fresh], self.left[fresh], self.named[fresh] = -1, False, 0, False
        self.visited[fresh], self.unseen[fresh] = False, self.game.world.sizes

    def act(self, observations: Arrays, live: np.ndarray, news: np.ndarray, plan: Plan) -> np.ndarray:
        game, world, everyone = self.game, self.game.world, np.arange(len(live))
        at = world.board.number[tuple(game.field(observations, "square").T)]
        region, on_card = world.region_of[at], game.field(observations, "found")[:, 1] > 0
        first_time = (live & ~self.visited[everyone, at]).nonzero()[0]
        self.visited[first_time, at[first_time]] = True
        self.unseen[first_time, region[first_time]] -= 1

        self.goal = np.where(live & (on_card | (self.goal < 0)), region, self.goal)
        finished = np.where(self.sweeping, news | (self.unseen[everyone, self.goal] == 0), region == self.goal)
        due = live & (finished | on_card)
        actions = np.full(len(live), WAIT)
        walking = live.copy()
        if due.any():
            orders = np.asarray(plan(self._over_regions(observations, on_card), due))
            travels = due & (orders < game.regions)
            speaks = due & (orders > game.regions)
            self.goal[travels], self.left[due] = orders[travels], 0
            self.sweeping[due] = orders[due] >= game.regions
            self.sweeping[speaks & (region == self.goal)] = False
            actions[speaks] = orders[speaks] - game.regions + WAIT
            walking &= ~speaks & (travels | ~on_card)
        _next_steps(
            walking.nonzero()[0], at, self.goal, self.sweeping, self.visited, self.named, self.paths, self.left,
            world.region_of, world.board.squares, world.board.neighbours, actions,
        )  # fmt: skip
        return actions

    def _over_regions(self, observations: Arrays, on_card: np.ndarray) -> Arrays:
        """The observation that Cards-v0 would give."""
        game = self.game
        here = np.arange(game.regions) == self.goal[:, None]
        found = here & on_card[:, None]
        talk = observations["observation"][:, game.fields["just_heard"].start :]
        stationary = np.ones((len(here), 1 + len(game.messages)), np.int8)
        return observations | {
            "observation": np.hstack([here, (self.unseen == 0) | found, found, talk]),
            "action_mask": np.hstack([game.world.adjacent[self.goal], stationary]),
        }
