"""One deal, played by a person and an agent."""

from cards_bench.agent_process import TIMEOUT
from cards_bench.play.scenes import scene_for
from cards_bench.players import Move
from cards_bench.record import Record
from cards_bench.referee import Seated, recorded_step, seat_player
from cards_env import Batch
from cards_env.rollout import Rollout
from cards_env.streams import stream_key


class Episode:
    """One deal. The partner moves by itself, so the episode is always either over or waiting for the person."""

    def __init__(self, batch: Batch, seat: str, partner: str, seed: int, number: int) -> None:
        self.batch, self.rules, self.game, self.seat, self.number = batch, batch.rules, batch.game, seat, number
        self.other = self.game.partner_of(seat)
        self.partner = seat_player(partner, self.game, self.other, TIMEOUT)
        self.rollout = Rollout(batch, {self.other: Seated(self.partner)})
        self.record, self.scene = Record(self.rules), scene_for(self.game, seat)
        self.moves: list[int | str] = []  # the person's
        batch.start(seed, number)
        self.partner.reset(1, stream_key(seed, self.other, number))
        self._look(None, None)
        self._await_person()

    @property
    def is_over(self) -> bool:
        return bool(self.rules.terminated[0] or self.rules.truncated[0])

    def move(self, given: int | str) -> None:
        action = self.scene.action(given)
        self.batch.put_one(self.seat, action)
        self.moves.append(given)
        self._step({self.seat: Move([action])}, given)
        self._await_person()

    def _await_person(self) -> None:
        while not self.is_over and self.seat not in self.batch.movers():
            self._step({}, None)

    def _step(self, moves: dict[str, Move], given: int | str | None) -> None:
        recorded_step(self.rollout, self.record, moves)
        self._look(given, self.record.samples[0][-1].get(self.other, {}).get("belief"))

    def _look(self, given: int | str | None, belief: list[float] | None) -> None:
        self.scene.see(self.batch.observe_one(self.seat), given)
        self.scene.film(self.rules, belief)
