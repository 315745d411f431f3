"""What happened in a batch of episodes on one channel: the record from which rows, measures and replays come."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from cards_bench.players import SAMPLES, Move
from cards_env import Rules
from cards_env.storage import Arrays

IDLE = -2  # in place of an action, where a seat did not move


class Said(NamedTuple):
    """Messages in the order in which they were sent."""

    steps: np.ndarray
    games: np.ndarray
    messages: np.ndarray  # rows of `Rules.spoken`


@dataclass
class Record:
    rules: Rules
    speech: list[dict[str, Said]] = field(default_factory=list)  # for each step, by seat
    actions: list[Arrays] = field(default_factory=list)  # for each step, by seat: one number a game, or IDLE
    opening: dict[str, Move] = field(default_factory=dict)
    unparsed: Arrays = field(default_factory=dict)  # by seat, for agents that count the replies they cannot read
    forfeited: Arrays = field(default_factory=dict)
    results: Arrays = field(default_factory=dict)  # success, moves and the game's labels, once closed
    samples: list[list[dict[str, Any]]] = field(default_factory=lambda: [[] for _ in range(SAMPLES)])

    def add(self, moves: dict[str, Move], live: np.ndarray) -> None:
        """Takes down the step that the rules have just played in the `live` games."""
        rules, step = self.rules, len(self.speech)
        spoken = rules.spoken()
        speakers = {seat: (live & rows.any(1)).nonzero()[0] for seat, rows in spoken.items()}
        self.speech.append(
            {seat: Said(np.full(len(games), step), games, spoken[seat][games]) for seat, games in speakers.items()}
        )
        self.actions.append({seat: np.where(live, _one_number(rules.actions[seat]), IDLE) for seat in moves})
        self.opening = self.opening or moves
        self.unparsed |= {seat: np.array(move.unparsed) for seat, move in moves.items() if move.unparsed is not None}
        self.forfeited |= {seat: np.array(move.forfeited) for seat, move in moves.items() if move.forfeited is not None}
        for index in live[:SAMPLES].nonzero()[0].tolist():
            self.samples[index].append({seat: self._sample(seat, move, index) for seat, move in moves.items()})

    def close(self) -> None:
        """A lost episode counts as taking every move, and a forfeited one as lost."""
        won = np.logical_and.reduce([self.rules.success, *(~lost for lost in self.forfeited.values())])
        self.results = {"success": won, "moves": np.where(won, self.rules.moves, self.rules.max_cycles)}
        self.results |= self.rules.labels()

    def _sample(self, seat: str, move: Move, index: int) -> dict[str, Any]:
        given = move.actions[index]
        sample = {"action": given if isinstance(given, str) else self.rules.actions[seat][index].tolist()}
        if move.beliefs is not None and move.beliefs.shape[1] == self.rules.game.secrets:
            sample["belief"] = np.fmax(move.beliefs[index], 0, dtype=float).clip(max=1).round(4).tolist()  # no NaN
        return sample

    def replay(self, index: int) -> dict[str, Any]:
        """All that it takes to show one of the first episodes again, given its deal."""
        return {"steps": self.samples[index], "forfeited": any(lost[index] for lost in self.forfeited.values())}

    def said(self, seat: str) -> Said:
        return Said(*map(np.concatenate, zip(*(step[seat] for step in self.speech), strict=True)))

    def heard_from(self, seat: str, step: int, shift: int) -> np.ndarray:
        """For each game i, what `seat` said at this step of game i + `shift`, wrapping round."""
        some = self.speech[0][seat].messages
        rows = np.zeros((self.rules.num_envs, some.shape[1]), some.dtype)
        if step < len(self.speech):
            said = self.speech[step][seat]
            rows[(said.games - shift) % len(rows)] = said.messages
        return rows

    def moves_of(self, seat: str) -> np.ndarray:
        """(steps, games)."""
        idle = np.full(self.rules.num_envs, IDLE)
        return np.array([step.get(seat, idle) for step in self.actions])


def _one_number(actions: np.ndarray) -> np.ndarray:
    """Equal actions get equal numbers, and unequal ones all but surely do not."""
    if actions.ndim == 1:
        return actions
    return np.abs(actions @ np.random.default_rng(0).integers(2**40, size=actions.shape[1]))
