"""The telepathic bound: the fewest mean moves for a team that shares all that it sees, at once and for free."""

import numpy as np

from cards_agents.cards.recipes import Recipe, load
from cards_agents.pomdp.arithmetic import matmul
from cards_env import Game
from cards_env.cards import CardsGame, MazeGame
from cards_env.cards.world import World
from cards_env.core.kernels import strict_kernel
from cards_env.files.storage import Arrays, digest

REVISION = 1  # raise it when a change gives another bound
MOST_REGIONS = 18  # each one more doubles the time and the memory, which are 10 s and 340 MB here
NEVER = 1e9


def telepathic_moves(game: Game) -> float | None:
    """None for any game but Cards-v0, and where there are too many regions. The limit on moves is left aside."""
    if not isinstance(game, CardsGame) or isinstance(game, MazeGame) or game.regions > MOST_REGIONS:
        return None
    return float(load(bound_recipe(game.world))["moves"])


def bound_recipe(world: World) -> Recipe:
    def compute() -> Arrays:
        regions = world.regions
        to_go = np.zeros((2**regions, regions, regions), np.float32)
        steps = np.argwhere(world.adjacent | np.eye(regions, dtype=bool))
        _fill(to_go, np.array(world.prior), world.hops, steps, np.zeros((regions, regions), np.float32))
        return {"moves": matmul(matmul(world.prior, to_go[-1]), world.prior)}

    return Recipe("bound", digest(REVISION, world.adjacent, world.prior), compute)


@strict_kernel
def _fill(to_go: np.ndarray, prior: np.ndarray, hops: np.ndarray, steps: np.ndarray, spare: np.ndarray) -> None:
    """to_go[unsearched, p, q] is the mean number of moves left, times the chance that the card is still unfound.

    `steps` lists each (from, to) of one move, staying put included. Once one player has found the card, the other
    walks there and searches.
    """
    regions = len(prior)
    for unsearched in range(1, len(to_go)):
        here, left = to_go[unsearched], 0.0
        for region in range(regions):
            left += prior[region] * (unsearched >> region & 1)
        here[:] = NEVER
        for p in range(regions):
            if unsearched >> p & 1:
                rest = unsearched ^ 1 << p
                for step in range(len(steps)):  # one searches p while the other moves
                    q, onward = steps[step, 0], steps[step, 1]
                    cost = left + prior[p] * (hops[onward, p] + 1) + to_go[rest, p, onward]
                    here[p, q] = here[q, p] = min(here[p, q], cost)
                here[p, p] = min(here[p, p], left + to_go[rest, p, p])
                for q in range(p):  # both search
                    if rest >> q & 1:
                        cost = left + (prior[p] + prior[q]) * (hops[p, q] + 1) + to_go[rest ^ 1 << q, p, q]
                        here[p, q] = here[q, p] = min(here[p, q], cost)
        while _both_move(here, np.float32(left), steps, spare):
            pass


@strict_kernel
def _both_move(here: np.ndarray, cost: float, steps: np.ndarray, spare: np.ndarray) -> bool:
    """One round of Bellman-Ford, a player at a time. Returns whether anything fell."""
    regions, fell = len(here), False
    spare[:] = NEVER
    for step in range(len(steps)):
        best, onward = spare[steps[step, 0]], here[steps[step, 1]]
        for q in range(regions):
            best[q] = min(best[q], onward[q] + cost)
    for step in range(len(steps)):
        best, onward = here[steps[step, 0]], steps[step, 1]
        for p in range(regions):  # the table is symmetric, so a row serves for a column
            fell |= spare[p, onward] < best[p]
            best[p] = min(best[p], spare[p, onward])
    return fell
