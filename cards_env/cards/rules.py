"""Cards-v0: the search over regions."""

import numpy as np
from numba import njit

from cards_env.cards.board import Board
from cards_env.cards.game import SEATS, CardsGame
from cards_env.cards.table import FOUND, PLACE, Table, judge, talk
from cards_env.cards.world import DEFAULT_REGIONS, load_world
from cards_env.storage import StrPath


@njit(cache=True)
def _seat(games: np.ndarray, player: np.ndarray, masks: np.ndarray, seen: np.ndarray, mask: np.ndarray) -> None:
    for i in games:
        for entry in range(seen.shape[1]):
            seen[i, entry] = 0
        seen[i, player[i, PLACE]] = 1
        for action in range(mask.shape[1]):
            mask[i, action] = masks[player[i, PLACE], action]


@njit
def _move(
    live: np.ndarray,
    actions: np.ndarray,
    player: np.ndarray,
    card: np.ndarray,
    masks: np.ndarray,  # (regions, actions)
    seen: np.ndarray,  # begins with three fields of one entry a region: region, searched, found
    mask: np.ndarray,
) -> None:
    regions = len(masks)
    for i in range(len(live)):
        if live[i]:
            here, action = player[i, PLACE], actions[i]
            if action == regions:
                seen[i, regions + here] = 1
                if here == card[i]:
                    player[i, FOUND] = seen[i, 2 * regions + here] = 1
            elif masks[here, action] & (action < regions) & (action >= 0):
                player[i, PLACE] = action
                seen[i, here], seen[i, action] = 0, 1
                for region in range(regions):
                    mask[i, region] = masks[action, region]


@njit(cache=True)
def _step(
    live: np.ndarray,
    actions_0: np.ndarray,
    actions_1: np.ndarray,
    seen_0: np.ndarray,
    seen_1: np.ndarray,
    mask_0: np.ndarray,
    mask_1: np.ndarray,
    masks: np.ndarray,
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
    search, count = len(masks), masks.shape[1] - len(masks) - 1
    _move(live, actions_0, players[0], card, masks, seen_0, mask_0)
    _move(live, actions_1, players[1], card, masks, seen_1, mask_1)
    talk(live, 0, actions_0, players, seen_0, seen_1, search, count, channel, noise, moves)
    talk(live, 1, actions_1, players, seen_1, seen_0, search, count, channel, noise, moves)
    judge(live, players, card, move_reward, max_cycles, reward, success, terminated, truncated, moves)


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

    def step(self, live: np.ndarray) -> None:
        one, other = self.observations.values()
        _step(
            live, self.actions[SEATS[0]], self.actions[SEATS[1]],
            one["observation"], other["observation"], one["action_mask"], other["action_mask"],
            self.masks, self.players, self.card, self.noise, self.kernel_channel, self.game.move_reward, self.max_cycles,
            self.reward, self.success, self.terminated, self.truncated, self.moves,
        )  # fmt: skip
        if self.game.english:
            self._speak_english(live)
