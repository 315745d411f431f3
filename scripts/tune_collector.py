"""Searches for the numbers of a SixCards team, on the train mazes: python scripts/tune_collector.py TEAM [ROUNDS]

TEAM is collector, telepathic or solo. It is an evolution strategy over the numbers' logarithms, from today's values.
Each round plays new deals, and prints the mean of its candidates' moves and the numbers to copy into the source.
"""

import sys
from functools import partial

import numpy as np

import cards_env
from cards_agents.six import telepathic
from cards_agents.six.collector import Collector
from cards_agents.six.solo import SixCardsSolo, SoloTuning
from cards_agents.six.style import Tuning
from cards_env.core.rollout import Rollout

DEALS, PAIRS, SPREAD, RATE = 250, 10, 0.3, 1.0
SHARES = {"discount", "near_partner", "near_trail", "fade", "ask"}  # these stay below 1
TEAMS = {"collector": Tuning(), "telepathic": telepathic.TUNING, "solo": SoloTuning()}


def mean_moves(team: str, tuning: tuple, seed: int) -> float:
    batch = cards_env.make_batch("SixCards-v0", DEALS, False)
    batch.start(seed)
    if team == "telepathic":
        telepathic.play_telepathically(batch, tuning)
    else:
        rollout = Rollout.of_team(
            batch, [partial({"solo": SixCardsSolo}.get(team, Collector), tuning=tuning)] * 2, seed
        )
        while batch.live.any():
            rollout.step()
    return batch.rules.moves.mean()


def moved(start: tuple, by: np.ndarray) -> tuple:
    """A share's odds are scaled, and any other number itself. Zero stays."""
    values = []
    for name, value, factor in zip(start._fields, start, np.exp(by).tolist(), strict=True):
        values.append(value * factor / (1 - value + value * factor) if name in SHARES else value * factor)
    return type(start)(*(float(f"{value:.3g}") for value in values))


def tune(team: str, rounds: int = 30) -> None:
    start, rng = TEAMS[team], np.random.default_rng(0)
    centre = np.zeros(len(start))
    for number in range(rounds):
        steps = SPREAD * rng.standard_normal((PAIRS, len(start)))
        steps = np.vstack([steps, -steps])
        moves = np.array([mean_moves(team, moved(start, centre + step), 1000 + number) for step in steps])
        centre += RATE * steps[moves.argsort()[: PAIRS // 2]].mean(0)
        print(f"{moves.mean():.1f}", moved(start, centre), flush=True)


if __name__ == "__main__":
    tune(sys.argv[1], *map(int, sys.argv[2:]))
