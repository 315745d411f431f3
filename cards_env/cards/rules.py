"""Cards-v0: the search over regions."""

import numpy as np

from cards_env.cards.board import Board
from cards_env.cards.game import CardsGame
from cards_env.cards.table import FOUND, PLACE, Table
from cards_env.cards.world import DEFAULT_REGIONS, load_world
from cards_env.kernels import at, kernel
from cards_env.storage import Arrays, StrPath


@kernel
def _seat(games: np.ndarray, player: np.ndarray, masks: np.ndarray, seen: np.ndarray, mask: np.ndarray) -> None:
    for game in games:
        i, here = at(game), at(player[game, PLACE])
        for entry in range(seen.shape[1]):
            seen[i, entry] = 0
        seen[i, here] = 1
        for action in range(mask.shape[1]):
            mask[i, action] = masks[here, action]


@kernel
def _travel_and_search(
    live: np.ndarray,
    actions: tuple[np.ndarray, np.ndarray],
    seen: tuple[np.ndarray, np.ndarray],  # each begins with three fields of an entry a region: region, searched, found
    mask: tuple[np.ndarray, np.ndarray],
    players: np.ndarray,
    card: np.ndarray,
    masks: np.ndarray,  # (regions, actions)
    movers: np.ndarray,  # scratch
) -> None:
    regions = len(masks)
    for seat in range(2):
        player, its_actions, its_seen, its_mask, count = players[seat], actions[seat], seen[seat], mask[seat], 0
        for i in range(len(live)):  # listing them first spares a branch that the processor cannot predict
            action = min(at(its_actions[i]), at(regions + 1))  # free text, which is negative, counts as a message
            movers[at(count)] = i
            count += live[i] & (action <= at(regions)) & masks[at(player[i, PLACE]), action]
        for mover in movers[:count]:
            i = at(mover)
            here, action = player[i, PLACE], its_actions[i]
            if action == regions:
                its_seen[i, regions + here] = 1
                if here == card[i]:
                    player[i, FOUND] = its_seen[i, 2 * regions + here] = 1
            else:
                player[i, PLACE] = action
                its_seen[i, at(here)], its_seen[i, at(action)] = 0, 1
                for region in range(regions):
                    its_mask[i, region] = masks[at(action), region]


class CardsRules(Table):
    """Two players search a maze for the Ace of Spades, region by region."""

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
        max_cycles: int = 50,
    ) -> None:
        game = CardsGame(name, load_world(board, phrases, regions), vocabulary, english, max_cycles)
        super().__init__(game, num_envs, channel)
        self.masks = np.hstack([game.world.adjacent, np.ones((regions, 1 + len(game.messages)))]).astype(np.int8)

    def deal(self, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
        self._deal_places(games, key, numbers, self.game.world.region_of)
        for player, seen in zip(self.players, self.observations.values(), strict=True):
            _seat(games, player, self.masks, seen["observation"], seen["action_mask"])

    def _move(self, live: np.ndarray, actions_0: np.ndarray, actions_1: np.ndarray, one: Arrays, other: Arrays) -> None:
        seen, mask = (one["observation"], other["observation"]), (one["action_mask"], other["action_mask"])
        _travel_and_search(live, (actions_0, actions_1), seen, mask, self.players, self.card, self.masks, self._movers)
