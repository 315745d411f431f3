"""The one training loop: Adam, early stopping on a dev score, and a state file from which a killed run goes on."""

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cards_agents.rsa.model import Model, read_tensors, write_tensors
from cards_env.progress import progress


@dataclass(frozen=True)
class Schedule:
    steps: int  # at most
    check_every: int  # steps between dev scores, and between saves
    patience: int | None  # checks without a better score before stopping; None runs on, and keeps the last weights
    learning_rate: float
    batch_size: int = 128
    clip: float = 5.0
    weight_decay: float = 0.0
    anneal: bool = False  # a short linear warm-up, and then linearly down to nothing

    def rate(self, step: int) -> float:
        done = (step + 0.5) / self.steps
        return self.learning_rate * (min(done / 0.05, (1 - done) / 0.95) if self.anneal else 1)


def fit(
    model: Model,
    losses: Callable[[np.random.Generator], Iterator[Tensor]],
    score: Callable[[], float],
    schedule: Schedule,
    seed: int,
    path: Path,
) -> None:
    """Takes a step on each of the endless `losses`, and saves the weights with the highest `score` at `path`.

    All randomness is seeded afresh after each check, so a resumed run ends exactly as an unbroken one would.
    """
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=schedule.weight_decay, fused=True)
    state = path.with_suffix(".state")
    best: dict[str, Tensor] = {}
    log: dict[str, Any] = {"steps": 0, "best_step": 0, "dev_score": None, "cpu_seconds": 0.0, "checks": []}
    if state.exists():
        best, log = _resume(state, model, optimizer)

    def finished() -> bool:
        waited = (log["steps"] - log["best_step"]) // schedule.check_every
        return log["steps"] >= schedule.steps or (schedule.patience is not None and waited >= schedule.patience)

    with progress(f"Training {path.stem.lstrip('.')}", schedule.steps) as report, torch.random.fork_rng(devices=[]):
        while not finished():
            started, rng = time.process_time(), np.random.default_rng([seed, log["steps"]])
            torch.manual_seed(int(rng.integers(2**63)))
            model.train()
            for loss in itertools.islice(losses(rng), min(schedule.check_every, schedule.steps - log["steps"])):
                optimizer.param_groups[0]["lr"] = schedule.rate(log["steps"])
                optimizer.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), schedule.clip, foreach=True)
                optimizer.step()
                log["steps"] += 1
                report(log["steps"], f"dev {log['dev_score']:.4f}" if best else "")
            model.eval()
            with torch.no_grad():
                log["checks"].append(latest := round(score(), 5))
            if not best or schedule.patience is None or latest > log["dev_score"]:
                best = {name: tensor.clone() for name, tensor in model.state_dict().items()}
                log |= {"best_step": log["steps"], "dev_score": latest}
            log["cpu_seconds"] = round(log["cpu_seconds"] + time.process_time() - started, 1)
            _suspend(state, model, optimizer, best, log)
    model.load_state_dict(best)
    model.eval()
    model.record |= log
    model.save(path)
    state.unlink()


def _suspend(state: Path, model: Model, optimizer: torch.optim.Optimizer, best: dict[str, Tensor], log: dict) -> None:
    groups = {"now": model.state_dict(), "best": best, **optimizer.state_dict()["state"]}
    tensors = {f"{group}/{name}": tensor for group, named in groups.items() for name, tensor in named.items()}
    write_tensors(state, tensors, log=log)


def _resume(state: Path, model: Model, optimizer: torch.optim.Optimizer) -> tuple[dict[str, Tensor], dict[str, Any]]:
    tensors, details = read_tensors(state)
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = tensor
    model.load_state_dict(groups.pop("now"))
    best = groups.pop("best")
    optimizer.load_state_dict(
        optimizer.state_dict() | {"state": {int(index): moments for index, moments in groups.items()}}
    )
    return best, details["log"]
