"""The ceiling of SixCards: two collectors who share all that they see, at once and for free."""

from typing import Any

import numpy as np

from cards_agents.six.collector import Collector
from cards_agents.six.deciding import decide, hear
from cards_agents.six.memory import Maps, Scratch, Situation, begin, look, maps_of
from cards_agents.six.style import Manner, Style, Tuning
from cards_env import Batch, Game, make_batch
from cards_env.cards.six.game import DROP, FACE_DOWN, FACE_UP, MAP, SPEAK, WAIT, SixCardsGame
from cards_env.cards.six.state import Frame
from cards_env.core.kernels import strict_kernel
from cards_env.core.rollout import Rollout
from cards_env.files.storage import Arrays

DEALS, SEED = 2000, 0
MOST_MESSAGES = 20  # from one player on one move
TUNING = Tuning(
    near_trail=0.0,
    report=0.0,
    report_if_told_more=0.0,
    ask=1.0,
    near_partner=0.85,
    partner_reach=7.0,
    better_split=0.0,
    quiet=0.0,
)


@strict_kernel
def _play_one(players: tuple[Situation, Situation], actions: np.ndarray) -> None:
    for player in players:
        if player.mind.moves == 0:
            begin(player)
        look(player)
    for _ in range(MOST_MESSAGES):
        has_spoken = False
        for seat in range(2):
            move, subject, place = decide(players[seat])
            if SPEAK < move < DROP:
                hear(players[1 - seat], move - SPEAK, subject, place)
                move, has_spoken = WAIT, True
            actions[seat] = move
        if not has_spoken:
            break
    for player in players:
        player.mind.moves += 1


@strict_kernel
def _play(
    minds: tuple[np.ndarray, np.ndarray],
    maps: tuple[Maps, Maps],
    scratch: Scratch,
    frame: Frame,
    manners: tuple[Manner, Manner],
    seen: tuple[np.ndarray, np.ndarray],
    live: np.ndarray,
    actions: np.ndarray,
) -> None:
    for i in range(len(live)):
        if live[i]:
            first = Situation(minds[0][i], maps_of(maps[0], i), scratch, frame, manners[0], seen[0][i])
            _play_one(
                (first, Situation(minds[1][i], maps_of(maps[1], i), scratch, frame, manners[1], seen[1][i])), actions[i]
            )


class TelepathicTeam:
    """Takes both seats of a batch that has just started. It reads both observations, and nothing else."""

    def __init__(self, batch: Batch, tuning: Tuning = TUNING) -> None:
        self.batch, self.actions = batch, np.full((batch.num_envs, 2), WAIT)
        self.players = [Collector(batch.game, seat, Style(), tuning) for seat in batch.game.seats]
        for player in self.players:
            player.reset_batch(batch.live, np.random.default_rng(0))
        self.last = [seen["observation"][:, MAP:] for seen in batch.observe_all().values()]
        self.map = np.maximum(*self.last)
        self.turn = 0

    def act_batch(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        """The seats are asked in order. Both moves are chosen when the first is."""
        seat, self.turn = self.turn, 1 - self.turn
        if seat == 0:
            seen = tuple(each["observation"] for each in self.batch.observe_all().values())
            self._merge_maps(seen)
            minds, maps, manners = zip(
                *((each.minds.view(np.recarray), each.maps, each.manner) for each in self.players), strict=True
            )
            _play(minds, maps, self.players[0].scratch, self.players[0].frame, manners, seen, live, self.actions)
        return self.actions[:, seat]

    def _merge_maps(self, seen: tuple[np.ndarray, ...]) -> None:
        """Each player's map becomes the team's: the latest look at each square, with any face that either has read."""
        for last, own in zip(self.last, seen, strict=True):
            shown = own[:, MAP:]
            np.copyto(self.map, shown, where=(shown != last) & ~((shown == FACE_DOWN) & (self.map >= FACE_UP)))
            last[...] = shown
        for own in seen:
            own[:, MAP:] = self.map


def play_telepathically(batch: Batch, tuning: Tuning = TUNING) -> None:
    rollout = Rollout(batch, dict.fromkeys(batch.game.seats, TelepathicTeam(batch, tuning)))
    while batch.live.any():
        rollout.step()


def telepathic_moves(game: Game) -> float:
    """The team's mean moves, on deals of its own. It plays greedily, so this is a strong result and no proven bound."""
    assert isinstance(game, SixCardsGame)
    options: dict[str, Any] = {"mazes": game.mazes} if game.board is None else {"board": game.board}
    deals = max(50, min(DEALS, DEALS * 500 // (game.rows * game.columns)))  # fewer on a large board
    batch = make_batch(game.name, deals, False, hand=game.hand, sight=game.sight, max_cycles=game.max_cycles, **options)
    batch.start(SEED)
    play_telepathically(batch)
    return float(batch.rules.moves.mean())
