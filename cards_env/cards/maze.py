"""CardsMaze-v0: the same search, square by square. The card is seen only from its own square."""

import numpy as np

from cards_env.cards.board import Board
from cards_env.cards.game import MOST_COUNTED, MazeGame
from cards_env.cards.table import FOUND, PLACE, Table
from cards_env.cards.world import DEFAULT_REGIONS, load_world
from cards_env.kernels import at, kernel
from cards_env.storage import Arrays, StrPath

MOVES_A_SQUARE = 4  # the default limit: twice what a depth-first tour of the whole board needs
ROW, COLUMN, HAS_SEEN, ON_CARD, AROUND, REGION = 0, 1, 2, 3, 4, 8  # where an observation's first fields begin
# The columns of `atlas`, which has a row for each square. The first four are its neighbours, or -1 for a wall.
ITS_ROW, ITS_COLUMN, ITS_REGION, ITS_REGIONS_SIZE = range(4, 8)


@kernel
def _arrive(
    games: np.ndarray,  # whose player has just come to its place
    player: np.ndarray,
    card: np.ndarray,
    atlas: np.ndarray,
    visits: np.ndarray,
    covered: np.ndarray,
    seen: np.ndarray,
    mask: np.ndarray,
) -> None:
    for game in games:
        i = at(game)
        square = at(player[i, PLACE])
        region, on_card = atlas[square, ITS_REGION], player[i, PLACE] == card[i]
        player[i, FOUND] |= on_card
        seen[i, ROW], seen[i, COLUMN] = atlas[square, ITS_ROW], atlas[square, ITS_COLUMN]
        seen[i, HAS_SEEN], seen[i, ON_CARD], seen[i, at(REGION + region)] = player[i, FOUND], on_card, 1
        if not visits[i, square]:
            covered[i, region] += 1
            seen[i, REGION + covered.shape[1] + region] = at(4 * covered[i, region]) // at(
                atlas[square, ITS_REGIONS_SIZE]
            )
        visits[i, square] = min(visits[i, square] + 1, MOST_COUNTED)
        for step in range(4):
            beside = atlas[square, step]
            mask[i, step] = beside >= 0
            seen[i, AROUND + step] = (beside >= 0) * (1 + visits[i, at(max(beside, 0))])


@kernel
def _walk(
    live: np.ndarray,
    actions: tuple[np.ndarray, np.ndarray],
    seen: tuple[np.ndarray, np.ndarray],
    mask: tuple[np.ndarray, np.ndarray],
    players: np.ndarray,
    card: np.ndarray,
    atlas: np.ndarray,
    visits: np.ndarray,
    covered: np.ndarray,
    walkers: np.ndarray,  # scratch
) -> None:
    for seat in range(2):
        player, its_actions, its_seen, its_mask, count = players[seat], actions[seat], seen[seat], mask[seat], 0
        for i in range(len(live)):  # listing them first spares a branch that the processor cannot predict
            walkers[at(count)] = i
            count += live[i] & (at(its_actions[i]) < at(4)) & its_mask[i, at(its_actions[i] & 3)]
        for walker in walkers[:count]:
            i = at(walker)
            square = at(player[i, PLACE])
            its_seen[i, at(REGION + atlas[square, ITS_REGION])] = 0
            player[i, PLACE] = atlas[square, at(its_actions[i])]
        _arrive(walkers[:count], player, card, atlas, visits[seat], covered[seat], its_seen, its_mask)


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
        self.visits[:, games] = self.covered[:, games] = 0
        for seat, seen in enumerate(self.observations.values()):
            seen["observation"][games], seen["action_mask"][games] = 0, 1
            _arrive(
                games, self.players[seat], self.card, self.atlas, self.visits[seat], self.covered[seat],
                seen["observation"], seen["action_mask"],
            )  # fmt: skip

    def _move(self, live: np.ndarray, actions_0: np.ndarray, actions_1: np.ndarray, one: Arrays, other: Arrays) -> None:
        seen, mask = (one["observation"], other["observation"]), (one["action_mask"], other["action_mask"])
        _walk(
            live, (actions_0, actions_1), seen, mask,
            self.players, self.card, self.atlas, self.visits, self.covered, self._movers,
        )  # fmt: skip
