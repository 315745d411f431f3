"""Measures how hard the dialog games are: python scripts/dialog_difficulty.py [pair | blind] [SPEAKER,LISTENER ...]

`pair` plays a team with no questions. It should win 70 to 90%; the constants are in reference/dialog/rules.py.
`blind` trains a listener that hears nothing. The paper's games show that it finds a bias where there is one.
"""

import sys

import numpy as np
import torch
from torch import nn

import cards_env
from cards_env.core.rollout import Rollout
from cards_env.reference.colors import hsl_to_lab

DIALOGS, PAPERS = ("ColorDialog-v0", "GridDialog-v0"), ("ColorReference-v0", "GridReference-v0")
PAIR_ROUNDS, TEST_BATCHES, STEPS, BATCH, SIZE = 4000, 400, 3000, 256, 48


def report(name: str, wins: np.ndarray, note: str) -> None:
    print(f"{name}: {wins.mean():.1%} ± {1.96 * wins.std() / len(wins) ** 0.5:.1%} of {len(wins):,} rounds, {note}")


def play_pair(name: str, team: str) -> None:
    batch = cards_env.make_batch(name, PAIR_ROUNDS, autoreset=False, questions=0)
    batch.start(0)
    rollout = Rollout.of_team(batch, team.split(","), 0)
    while batch.live.any():
        rollout.step()
    report(name, batch.rules.success, f"{team} with no questions")


class BlindListener(nn.Module):
    """Scores each object by its cells, each beside the same cell of every other object, and by its position."""

    def __init__(self, objects: int) -> None:
        super().__init__()
        self.pair = nn.Sequential(nn.Linear(7, SIZE), nn.ReLU())
        self.cell = nn.Sequential(nn.Linear(2 * SIZE, SIZE), nn.ReLU(), nn.Linear(SIZE, 1))
        self.position = nn.Parameter(torch.zeros(objects))

    def forward(self, contexts: np.ndarray) -> torch.Tensor:
        hsl = contexts.reshape(*contexts.shape[:2], -1, 3).swapaxes(1, 2)  # (rounds, cells, objects, 3)
        rounds, cells = (hsl != hsl[:, :, :1]).any((2, 3)).nonzero()  # the other cells cannot favour an object
        lab = torch.tensor((hsl_to_lab(hsl[rounds, cells]) - (60, 0, 0)) / (15, 35, 35), dtype=torch.float32)
        apart = lab[:, :, None] - lab[:, None]
        own = lab[:, :, None].expand_as(apart)
        pairs = self.pair(torch.cat([own, apart, apart.norm(dim=-1, keepdim=True)], -1)).mean(2)
        scores = self.cell(torch.cat([pairs, pairs - pairs.mean(1, keepdim=True)], -1))[..., 0]
        return self.position.repeat(len(hsl), 1).index_add(0, torch.from_numpy(rounds), scores)


def train_blind(name: str) -> None:
    torch.manual_seed(0)
    batch = cards_env.make_batch(name, BATCH)
    listener = BlindListener(batch.game.secrets)
    optimiser = torch.optim.Adam(listener.parameters(), 0.005)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)

    def deal(seed: int) -> tuple[torch.Tensor, torch.Tensor]:
        contexts = batch.game.contexts(batch.reset(seed)["listener_0"])
        return listener(contexts), torch.tensor(batch.rules.secret).long()

    for step in range(STEPS):
        optimiser.zero_grad()
        nn.functional.cross_entropy(*deal(step)).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        wins = [scores.argmax(1) == targets for scores, targets in map(deal, range(STEPS, STEPS + TEST_BATCHES))]
    report(name, torch.cat(wins).numpy(), f"word-blind, where chance is {1 / batch.game.secrets:.1%}")


if __name__ == "__main__":
    teams = [word for word in sys.argv[1:] if "," in word] or ["attentive,attentive"]
    if "blind" not in sys.argv:
        for game in DIALOGS:
            for pair in teams:
                play_pair(game, pair)
    if "pair" not in sys.argv:
        for game in DIALOGS + PAPERS:
            train_blind(game)
