"""The one training loop: early stopping on a dev score, and a state file from which a killed run goes on."""

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from cards_agents.rsa.model import Model, read_tensors, write_tensors
from cards_agents.rsa.training.muon import Muon
from cards_env.errors import InputError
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
    muon: bool = False  # for the layers' matrices; embeddings and biases stay with Adam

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
    finish: Callable[[], None] | None = None,
) -> None:
    """Takes a step on each of the endless `losses`, and saves the weights with the highest `score` at `path`.

    `finish` may change the chosen weights before they are saved.
    All randomness is seeded afresh after each check, so a resumed run ends exactly as an unbroken one would.
    """
    optimizers = _optimizers(model, schedule)
    state = path.with_suffix(".state")
    best: dict[str, Tensor] = {}
    log: dict[str, Any] = {"steps": 0, "best_step": 0, "dev_score": None, "cpu_seconds": 0.0, "checks": []}
    if state.exists():
        best, log = _resume(state, model, optimizers)

    def finished() -> bool:
        waited = (log["steps"] - log["best_step"]) // schedule.check_every
        return log["steps"] >= schedule.steps or (schedule.patience is not None and waited >= schedule.patience)

    with progress(f"Training {path.stem.lstrip('.')}", schedule.steps) as report:
        while not finished():
            started, rng = time.process_time(), np.random.default_rng([seed, log["steps"]])
            model.generator = torch.Generator(model.device).manual_seed(int(rng.integers(2**63)))
            model.train()
            for loss in itertools.islice(losses(rng), min(schedule.check_every, schedule.steps - log["steps"])):
                model.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), schedule.clip, foreach=True)
                for optimizer in optimizers:
                    optimizer.param_groups[0]["lr"] = schedule.rate(log["steps"])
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
            _suspend(state, model, optimizers, best, log)
    model.load_state_dict(best)
    model.eval()
    model.record |= log
    if finish:
        finish()
    model.save(path)
    state.unlink()


def _optimizers(model: Model, schedule: Schedule) -> list[Optimizer]:
    layers = [layer for layer in model.modules() if schedule.muon and isinstance(layer, nn.Linear | nn.LSTM)]
    matrices = dict.fromkeys(weight for layer in layers for weight in layer.parameters() if weight.ndim == 2)
    others = [weight for weight in model.parameters() if weight not in matrices]
    adam = torch.optim.AdamW(others, weight_decay=schedule.weight_decay, fused=True)
    return [adam, Muon(list(matrices), schedule.weight_decay)] if matrices else [adam]


def _suspend(state: Path, model: Model, optimizers: list[Optimizer], best: dict[str, Tensor], log: dict) -> None:
    groups = {"now": model.state_dict(), "best": best}
    for place, optimizer in enumerate(optimizers):
        groups |= {f"{place}.{index}": moments for index, moments in optimizer.state_dict()["state"].items()}
    tensors = {f"{group}/{name}": tensor for group, named in groups.items() for name, tensor in named.items()}
    write_tensors(state, tensors, log=log)


def _resume(state: Path, model: Model, optimizers: list[Optimizer]) -> tuple[dict[str, Tensor], dict[str, Any]]:
    tensors, details = read_tensors(state)
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = tensor
    try:
        model.load_state_dict(groups["now"])
    except RuntimeError:
        raise InputError(
            f"{state} is from a release that trained another network. Delete that file to train this model afresh."
        ) from None
    for place, optimizer in enumerate(optimizers):
        own = {int(group.split(".")[1]): moments for group, moments in groups.items() if group.startswith(f"{place}.")}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": own})
    return groups["best"], details["log"]
