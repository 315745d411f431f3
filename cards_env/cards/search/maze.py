"""CardsMaze-v0: the same search, square by square. The card is seen only from its own square."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cards_env.cards.board import Board
from cards_env.cards.search.game import MOST_COUNTED, MazeGame
from cards_env.cards.search.rules import SearchRules, State
from cards_env.cards.world import DEFAULT_REGIONS, load_world
from cards_env.core.kernels import at, bind, kernel
from cards_env.files.storage import StrPath

MOVES_A_SQUARE = 4  # the default limit: twice what a depth-first tour of the whole board needs
ROW, COLUMN, HAS_SEEN, ON_CARD, AROUND, REGION = 0, 1, 2, 3, 4, 8  # where an observation's first fields begin


class Squares(NamedTuple):
    """What never changes, with a row for each square."""

    neighbours: np.ndarray  # (squares, 4), with -1 for a wall
    position: np.ndarray  # row and column
    region: np.ndarray
    region_size: np.ndarray


class Coverage(NamedTuple):
    visits: np.ndarray  # (seats, games, squares)
    covered: np.ndarray  # (seats, games, regions): the squares seen in each


@kernel
def _arrive(state: State, squares: Squares, coverage: Coverage, seat: int, games: np.ndarray) -> None:
    """This seat's player has just come to its place in these games."""
    player, visits, covered = state.players[seat], coverage.visits[seat], coverage.covered[seat]
    seen = player.seen
    for game in games:
        i = at(game)
        square = at(player.place[i])
        region, on_card = squares.region[square], player.place[i] == state.card[i]
        player.found[i] |= on_card
        seen[i, ROW], seen[i, COLUMN] = squares.position[square, 0], squares.position[square, 1]
        seen[i, HAS_SEEN], seen[i, ON_CARD], seen[i, at(REGION + region)] = player.found[i], on_card, 1
        if not visits[i, square]:
            covered[i, at(region)] += 1
            quarters = at(4) * at(covered[i, at(region)]) // at(squares.region_size[square])
            seen[i, at(REGION + covered.shape[1] + region)] = quarters
        visits[i, square] = min(visits[i, square] + 1, MOST_COUNTED)
        for step in range(4):
            beside = squares.neighbours[square, step]
            player.mask[i, step] = beside >= 0
            seen[i, AROUND + step] = (beside >= 0) * (1 + visits[i, at(max(beside, 0))])


@kernel
def _seat(state: State, squares: Squares, coverage: Coverage, games: np.ndarray) -> None:
    for seat in range(2):
        player = state.players[seat]
        for i in games:
            player.seen[i], player.mask[i], coverage.visits[seat, i], coverage.covered[seat, i] = 0, 1, 0, 0
        _arrive(state, squares, coverage, seat, games)


@kernel
def _walk(state: State, squares: Squares, coverage: Coverage, walkers: np.ndarray, live: np.ndarray) -> None:
    """`walkers` is scratch."""
    for seat in range(2):
        player, count = state.players[seat], 0
        for i in range(len(live)):  # listing them first spares a branch that the processor cannot predict
            action = player.action[i]
            walkers[at(count)] = i
            count += int(live[i] & (action >= 0) & (action < 4) & player.mask[i, at(action & 3)])
        for walker in walkers[:count]:
            i = at(walker)
            square = at(player.place[i])
            player.seen[i, at(REGION + squares.region[square])] = 0
            player.place[i] = squares.neighbours[square, at(player.action[i])]
        _arrive(state, squares, coverage, seat, walkers[:count])


class MazeRules(SearchRules):
    """Two players search a maze for the Ace of Spades, square by square."""

    def __init__(
        self,
        name: str,
        num_envs: int,
        *,
        board: StrPath | Board | None = None,
        phrases: StrPath | None = None,
        regions: int = DEFAULT_REGIONS,
        vocabulary: str = "paper",
        english: bool = False,
        max_cycles: int | None = None,
    ) -> None:
        world = load_world(board, phrases, regions)
        squares = len(world.board)
        limit = MOVES_A_SQUARE * squares if max_cycles is None else max_cycles
        super().__init__(MazeGame(name, world, vocabulary, english, limit), num_envs, np.arange(squares))
        self.coverage = Coverage(np.zeros((2, num_envs, squares), np.uint8), np.zeros((2, num_envs, regions), np.int16))

    def bind_walking(self) -> tuple[Callable[..., None], Callable[..., None]]:
        world, walkers = self.game.world, np.zeros(self.num_envs, np.int64)
        columns = world.board.neighbours, world.board.squares, world.region_of, world.sizes[world.region_of]
        fixed = self.state, Squares(*(np.array(column, np.int32, order="C") for column in columns)), self.coverage
        return bind(_seat, fixed, (walkers,)), bind(_walk, (*fixed, walkers), (self.success,))
