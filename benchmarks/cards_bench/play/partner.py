"""The agent that a person plays with."""

import numpy as np

from cards_bench.play.episode import COUNTS, Episode
from cards_bench.running.agent_process import AgentProcess
from cards_bench.running.planning import Plan
from cards_bench.running.players import AgentError, Move
from cards_bench.running.referee import Seated, seat_player
from cards_bench.storage.dependencies import Dependencies
from cards_bench.storage.identity import identify
from cards_bench.suite import Setting, Suite
from cards_env import Game
from cards_env.core.actions import BadAction
from cards_env.core.rollout import Rollout
from cards_env.core.streams import stream_key
from cards_env.views.page import Json


class Partner:
    """`description` says what it is and which software runs it, as `run.json` does."""

    def __init__(self, name: str, game: Game, seat: str, timeout: float) -> None:
        self.name, self.game, self.seat, self.timeout = name, game, seat, timeout
        self.description: Json = {}
        self.is_built = False
        self.build()

    def build(self) -> None:
        """A plug-in gets a new process, which runs its code as it now is."""
        self.close()
        self.player = seat_player(self.name, self.game, self.seat, self.timeout)
        identity = identify(
            Plan(Suite("", (Setting(self.game.name),)), traits={("", self.name, self.seat): self.player.traits})
        )
        software = self.description.get("versions", identity["versions"])  # this process keeps its code
        self.description = {"agent": identity["agents"][self.name], "versions": software}
        self.is_built = True
        self._episode: Episode | None = None  # the one that it remembers

    def files(self) -> Dependencies:
        """Those that a plug-in has used. A built-in agent reads its own once, and `description` covers them."""
        return Dependencies.of(self.player.accesses()) if isinstance(self.player, AgentProcess) else Dependencies()

    def reply(self, episode: Episode, seed: int) -> Json:
        """Its next move, as it is saved. The rules are known to take it."""
        seated = Seated(self.player)
        if self._episode is not episode:
            self._catch_up(episode, seed)
        try:
            Rollout(episode.batch, {self.seat: seated}).choose(episode.batch.movers())
        except BadAction as error:
            raise AgentError(f"broke a rule. {error}") from None
        move = seated.move
        reply = {"action": np.asarray(move.actions[0]).tolist()} | self._added_by(move)
        if move.beliefs is not None:
            reply["belief"] = np.nan_to_num(move.beliefs[0].astype(float)).clip(0, 1).round(4).tolist()
        return reply

    def _catch_up(self, episode: Episode, seed: int) -> None:
        """An agent that joins in mid-game sees what its seat saw, for its memory's sake. The saved replies stand."""
        self.player.reset(1, stream_key(seed, self.seat, episode.number))
        self._counts: dict[str, int] = {}
        if not self.player.traits.replay:
            for observations, reply in zip(episode.partner_saw, episode.replies, strict=True):
                self._added_by(self.player.recall(observations, [None if reply.get("unparsed") else reply["action"]]))
        self._episode = episode

    def _added_by(self, move: Move) -> dict[str, int]:
        """What the move added to each of the agent's counts. It has to be shown every move."""
        before = self._counts
        self._counts = {name: int(count[0]) for name in COUNTS if (count := getattr(move, name)) is not None}
        return {name: count - before.get(name, 0) for name, count in self._counts.items()}

    def close(self) -> None:
        was_built, self.is_built = self.is_built, False
        if was_built and isinstance(self.player, AgentProcess):
            self.player.close()
