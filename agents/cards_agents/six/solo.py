"""The silent player of SixCards."""

from typing import NamedTuple

import numpy as np

from cards_agents.six.memory import Scratch, new_scratch
from cards_agents.six.walking import Links, best_step, find_links, spread, step_offsets
from cards_env import BatchAgent, CannotPlay, Game
from cards_env.cards.six.deck import LOWEST, RUN_LENGTH
from cards_env.cards.six.game import FACE_DOWN, FACE_UP, MAP, PICK_UP, SQUARE, UNSEEN, WAIT, WALL, SixCardsGame
from cards_env.core.kernels import strict_kernel, wide
from cards_env.files.storage import Arrays

RUN = 19  # hearts 4 to 9. Any run would do, if both players take the same.


class SoloTuning(NamedTuple):
    """Chosen on the train mazes."""

    discount: float = 0.6  # of a square's worth, for each step to it
    unseen: float = 0.2  # the worth of a square that has not been seen, where a face-down card's is 1
    fade: float = 0.65  # of a square's worth, for each step by which it is nearer to the partner's end of the maze


@strict_kernel
def _rank_squares(
    links: Links, shown: np.ndarray, scratch: Scratch, seat: int, fade: float, appeal: np.ndarray
) -> None:
    """Both players find the same two squares that are far apart, and each takes one as its end of the maze."""
    end = 0
    while shown[end] == WALL:
        end += 1
    for _ in range(2):
        end = scratch.order[spread(links, end, scratch.from_here, scratch.order) - 1]
    count = spread(links, end, scratch.other_distance, scratch.order)
    length = scratch.from_here[end]
    for square in scratch.order[:count]:
        lead = (scratch.from_here[square] - scratch.other_distance[square]) * (1 - 2 * seat)
        appeal[square] = fade ** min((length + lead) // 2, 500)


@strict_kernel
def _play(
    all_links: Links,
    appeal: np.ndarray,
    is_fresh: np.ndarray,
    scratch: Scratch,
    tuning: SoloTuning,
    seat: int,
    columns: int,
    observations: np.ndarray,
    masks: np.ndarray,
    live: np.ndarray,
    actions: np.ndarray,
) -> None:
    for i in range(len(live)):
        if not live[i]:
            continue
        links, shown, worth = Links(all_links.kinds[i], all_links.offsets), observations[i, MAP:], scratch.worth
        if is_fresh[i]:
            is_fresh[i] = False
            find_links(shown, columns, links)
            _rank_squares(links, shown, scratch, seat, tuning.fade, appeal[i])
        here = wide(observations[i, SQUARE]) * columns + wide(observations[i, SQUARE + 1])
        if masks[i, PICK_UP] and 0 <= wide(shown[here]) - FACE_UP - LOWEST[RUN] < RUN_LENGTH:
            actions[i, 0] = PICK_UP
            continue
        for square in range(len(shown)):
            worth[square] = appeal[i, square] * (
                (shown[square] == FACE_DOWN) + tuning.unseen * (shown[square] == UNSEEN)
            )
        order = scratch.order[: spread(links, here, scratch.from_here, scratch.order)]
        actions[i, 0] = best_step(links, scratch.from_here, order, worth, tuning.discount)


class SixCardsSolo(BatchAgent):
    """Collects a run that is fixed beforehand.

    The seats sweep the maze from opposite ends, so each takes the three cards at its own end, and neither has to see
    the whole maze.
    """

    def __init__(self, game: Game, seat: str, tuning: SoloTuning | None = None) -> None:
        if not isinstance(game, SixCardsGame):
            raise CannotPlay(f"It plays SixCards-v0, not {game.name}.")
        super().__init__(game, seat)
        self.tuning, self.columns, self.squares = tuning or SoloTuning(), game.columns, game.rows * game.columns
        self.scratch, self.is_fresh = new_scratch(self.squares), np.zeros(0, bool)

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        if len(fresh) != len(self.is_fresh):
            self.links, self.appeal = (
                Links(np.zeros((len(fresh), self.squares), np.uint8), step_offsets(self.columns)),
                np.zeros((len(fresh), self.squares)),
            )
            self.is_fresh = fresh.copy()
        self.is_fresh |= fresh

    def act_batch(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        actions, seat = np.tile([WAIT, 0, 0], (len(live), 1)), self.game.seats.index(self.seat)
        memory, seen = (
            (self.links, self.appeal, self.is_fresh),
            (observations["observation"], observations["action_mask"]),
        )
        _play(*memory, self.scratch, self.tuning, seat, self.columns, *seen, live, actions)
        return actions
