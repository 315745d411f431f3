"""Cards-v0: the search over regions."""

from collections.abc import Callable

import numpy as np

from cards_env.cards.board import Board
from cards_env.cards.search.game import CardsGame
from cards_env.cards.search.rules import SearchRules, State
from cards_env.cards.world import DEFAULT_REGIONS, load_world
from cards_env.core.kernels import at, bind, kernel
from cards_env.files.storage import StrPath


@kernel
def _seat(state: State, masks: np.ndarray, games: np.ndarray) -> None:
    for player in state.players:
        for game in games:
            i, here = at(game), at(player.place[game])
            for entry in range(player.seen.shape[1]):
                player.seen[i, entry] = 0
            player.seen[i, here] = 1
            for action in range(player.mask.shape[1]):
                player.mask[i, action] = masks[here, action]


@kernel
def _travel_and_search(state: State, masks: np.ndarray, movers: np.ndarray, live: np.ndarray) -> None:
    """`masks` is (regions, actions), and `movers` scratch. An observation begins with region, searched and found."""
    regions = len(masks)
    for player in state.players:
        count = 0
        for i in range(len(live)):  # listing them first spares a branch that the processor cannot predict
            action = player.action[i]
            movers[at(count)] = i
            count += int(live[i] & (action >= 0) & (action <= regions) & masks[at(player.place[i]), at(max(action, 0))])
        for mover in movers[:count]:
            i = at(mover)
            here, action = player.place[i], player.action[i]
            if action == regions:
                player.seen[i, regions + here] = 1
                if here == state.card[i]:
                    player.found[i] = player.seen[i, 2 * regions + here] = True
            else:
                player.place[i] = action
                player.seen[i, at(here)], player.seen[i, at(action)] = 0, 1
                for region in range(regions):
                    player.mask[i, region] = masks[at(action), region]


class CardsRules(SearchRules):
    """Two players search a maze for the Ace of Spades, region by region."""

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
        max_cycles: int = 50,
    ) -> None:
        game = CardsGame(name, load_world(board, phrases, regions), vocabulary, english, max_cycles)
        super().__init__(game, num_envs, game.world.region_of)

    def bind_walking(self) -> tuple[Callable[..., None], Callable[..., None]]:
        game, movers = self.game, np.zeros(self.num_envs, np.int64)
        masks = np.hstack([game.world.adjacent, np.ones((game.regions, 1 + len(game.messages)))]).astype(np.int8)
        seat = bind(_seat, (self.state, masks), (movers,))
        return seat, bind(_travel_and_search, (self.state, masks, movers), (self.success,))
