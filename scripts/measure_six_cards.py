"""Plays the teams of SixCards on the test mazes, and prints benchmarks/results/six-cards.md."""

import itertools
from functools import partial

import numpy as np

import cards_env
from cards_agents.six.collector import Collector
from cards_agents.six.solo import SixCardsSolo, SoloTuning
from cards_agents.six.style import Style
from cards_agents.six.telepathic import play_telepathically
from cards_bench.analysis.statistics import average
from cards_env.core.channel import Channel
from cards_env.core.rollout import Rollout

DEALS, SEED = 2000, 0
CORNERS = list(itertools.product(("terse", "chatty"), ("leading", "following"), ("exact", "vague")))


def styled(*style: str, **more: object) -> partial:
    return partial(Collector, style=Style(*style, **more))


def play(team: list | None, muted: bool = False, **options: object) -> cards_env.Rules:
    """None is the telepathic team."""
    batch = cards_env.make_batch("SixCards-v0", DEALS, False, mazes="test", **options)
    batch.channel = Channel(muted)
    batch.start(SEED)
    if team is None:
        play_telepathically(batch)
    else:
        rollout = Rollout.of_team(batch, team, SEED)
        while batch.live.any():
            rollout.step()
    return batch.rules


def row(name: str, rules: cards_env.Rules) -> str:
    counts = [rules.talk_counts(seat) for seat in rules.game.seats]
    total = {key: sum(each[key].sum() for each in counts) for key in counts[0]}
    shares = [f"{100 * total[top] / total[of]:.1f}" if total[of] else "–" for _, top, of in rules.game.talk_shares]
    moves = "{:.1f} [{:.1f}, {:.1f}]".format(*average(rules.moves, limits=(1, rules.max_cycles)))
    cells = name, f"{100 * rules.success.mean():.1f}", moves, f"{total['statements'] / DEALS:.1f}", *shares
    return f"| {' | '.join(cells)} |"


teams = {
    "telepathic": (None, {}),
    "collector, collector": (["collector"] * 2, {}),
    "the same in English": (["collector"] * 2, {"english": True}),
    "the same, muted": (["collector"] * 2, {"muted": True}),
    "solo, solo": (["solo"] * 2, {}),
    "two solos that do not divide the maze": ([partial(SixCardsSolo, tuning=SoloTuning(fade=1.0))] * 2, {}),
}
for name, style in {
    "stubborn": {"role": "stubborn"},
    "wrong one time in five": {"mistakes": 0.2},
    "silent": {"talk": "silent"},
}.items():
    teams[f"collector, {name}"] = ["collector", styled(**style)], {}
    teams[f"{name}, collector"] = [styled(**style), "collector"], {}

print(f"# SixCards\n\nBy `python scripts/measure_six_cards.py`: {DEALS:,} deals of the test mazes, with seed {SEED}.")
print("Brackets are 95% intervals. A lost game counts as 250 moves.\n")
print("| team | wins % | moves | statements | true % | new % | about the run collected % | questions answered % |")
print("| --- |" + " ---: |" * 7)
for name, (team, options) in teams.items():
    print(row(name, play(team, **options)), flush=True)

print("\n## Styles\n\nWins %, and moves. A row plays `player_0`, and a column, numbered as the rows are, `player_1`.\n")
print("| |", " | ".join(map(str, range(1, 1 + len(CORNERS)))), "|\n| --- |" + " ---: |" * len(CORNERS))
for number, one in enumerate(CORNERS, 1):
    results = (play([styled(*one), styled(*other)]) for other in CORNERS[:number])
    cells = [f"{100 * np.mean(rules.success):.1f}, {rules.moves.mean():.0f}" for rules in results]
    cells += [""] * (len(CORNERS) - number)
    print(f"| {number}. {', '.join(one)} |", " | ".join(cells), "|", flush=True)
