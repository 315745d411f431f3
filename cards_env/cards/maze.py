"""CardsMaze-v0: the same search, square by square. The card is seen only from its own square."""

import numpy as np
from numba import njit

from cards_env.cards.board import Board
from cards_env.cards.game import MOST_COUNTED, SEATS, MazeGame
from cards_env.cards.table import FOUND, PLACE, Table, judge, talk
from cards_env.cards.world import DEFAULT_REGIONS, load_world
from cards_env.storage import StrPath

MOVES_A_SQUARE = 4  # the default limit: twice what a depth-first tour of the whole board needs
ROW, COLUMN, HAS_SEEN, ON_CARD, AROUND, REGION = 0, 1, 2, 3, 4, 8  # where an observation's first fields begin
# The columns of `atlas`, which has a row for each square. The first four are its neighbours, or -1 for a wall.
ITS_ROW, ITS_COLUMN, ITS_REGION, ITS_REGIONS_SIZE = range(4, 8)


@njit(inline="always")
def _arrive(
    i: int,
    square: int,
    player: np.ndarray,
    card: np.ndarray,
    atlas: np.ndarray,
    visits: np.ndarray,
    covered: np.ndarray,
    seen: np.ndarray,
    mask: np.ndarray,
) -> None:
    region = atlas[square, ITS_REGION]
    seen[i, REGION + atlas[player[i, PLACE], ITS_REGION]] = 0
    seen[i, REGION + region] = 1
    player[i, PLACE] = square
    player[i, FOUND] |= square == card[i]
    seen[i, ROW], seen[i, COLUMN] = atlas[square, ITS_ROW], atlas[square, ITS_COLUMN]
    seen[i, HAS_SEEN], seen[i, ON_CARD] = player[i, FOUND], square == card[i]
    if not visits[i, square]:
        covered[i, region] += 1
        seen[i, REGION + covered.shape[1] + region] = 4 * covered[i, region] // atlas[square, ITS_REGIONS_SIZE]
    visits[i, square] = min(visits[i, square] + 1, MOST_COUNTED)
    for step in range(4):
        beside = atlas[square, step]
        mask[i, step] = beside >= 0
        seen[i, AROUND + step] = (beside >= 0) * (1 + visits[i, max(beside, 0)])


@njit(cache=True)
def _seat(
    games: np.ndarray,
    player: np.ndarray,
    card: np.ndarray,
    atlas: np.ndarray,
    visits: np.ndarray,
    covered: np.ndarray,
    seen: np.ndarray,
    mask: np.ndarray,
) -> None:
    for i in games:
        visits[i], covered[i], seen[i], mask[i] = 0, 0, 0, 1
        _arrive(i, player[i, PLACE], player, card, atlas, visits, covered, seen, mask)


@njit
def _walk(
    live: np.ndarray,
    actions: np.ndarray,
    player: np.ndarray,
    card: np.ndarray,
    atlas: np.ndarray,
    visits: np.ndarray,
    covered: np.ndarray,
    seen: np.ndarray,
    mask: np.ndarray,
) -> None:
    walkers, count = np.empty(len(live), np.int64), 0
    for i in range(len(live)):  # listing them first spares a branch that the processor cannot predict
        walkers[count] = i
        count += live[i] & (actions[i] >= 0) & (actions[i] < 4) & (mask[i, actions[i] & 3] > 0)
    for i in walkers[:count]:
        _arrive(i, atlas[player[i, PLACE], actions[i]], player, card, atlas, visits, covered, seen, mask)


@njit(cache=True)
def _step(
    live: np.ndarray,
    actions_0: np.ndarray,
    actions_1: np.ndarray,
    seen_0: np.ndarray,
    seen_1: np.ndarray,
    mask_0: np.ndarray,
    mask_1: np.ndarray,
    atlas: np.ndarray,
    visits: np.ndarray,
    covered: np.ndarray,
    players: np.ndarray,
    card: np.ndarray,
    noise: np.ndarray,
    channel: int,
    move_reward: float,
    max_cycles: int,
    reward: np.ndarray,
    success: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    moves: np.ndarray,
) -> None:
    wait, count = 4, mask_0.shape[1] - 5
    _walk(live, actions_0, players[0], card, atlas, visits[0], covered[0], seen_0, mask_0)
    _walk(live, actions_1, players[1], card, atlas, visits[1], covered[1], seen_1, mask_1)
    talk(live, 0, actions_0, players, seen_0, seen_1, wait, count, channel, noise, moves)
    talk(live, 1, actions_1, players, seen_1, seen_0, wait, count, channel, noise, moves)
    judge(live, players, card, move_reward, max_cycles, reward, success, terminated, truncated, moves)


class MazeRules(Table):
    """Two players search a maze for the Ace of Spades, square by square."""

    def __init__(
        self,
        name: str,
        num_envs: int,
        channel: str,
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
        super().__init__(MazeGame(name, world, vocabulary, english, limit), num_envs, channel)
        columns = [world.board.neighbours, world.board.squares, world.region_of, world.sizes[world.region_of]]
        self.atlas = np.column_stack(columns).astype(np.int32)
        self.visits = np.zeros((2, num_envs, squares), np.uint8)
        self.covered = np.zeros((2, num_envs, regions), np.int16)  # squares seen in each region
        self._squares = np.arange(squares)

    def deal(self, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
        self._deal_places(games, key, numbers, self._squares)
        for seat, seen in enumerate(self.observations.values()):
            _seat(
                games, self.players[seat], self.card, self.atlas, self.visits[seat], self.covered[seat],
                seen["observation"], seen["action_mask"],
            )  # fmt: skip

    def step(self, live: np.ndarray) -> None:
        one, other = self.observations.values()
        _step(
            live, self.actions[SEATS[0]], self.actions[SEATS[1]],
            one["observation"], other["observation"], one["action_mask"], other["action_mask"],
            self.atlas, self.visits, self.covered, self.players, self.card, self.noise,
            self.kernel_channel, self.game.move_reward, self.max_cycles,
            self.reward, self.success, self.terminated, self.truncated, self.moves,
        )  # fmt: skip
        if self.game.english:
            self._speak_english(live)
