"""The options of a training run."""

import math
from dataclasses import dataclass, replace

import torch

from cards_agents.rsa.listener import ALPHA, SAMPLES
from cards_agents.rsa.training.batches import POOL
from cards_agents.rsa.training.loop import Schedule
from cards_env.errors import InputError, one_of, whole_number


@dataclass(frozen=True)
class Settings:
    """What a user may change. None leaves the model's own schedule as it is."""

    seed: int = 0
    rounds: int | None = None  # train a listener on a random subset of this size
    steps: int | None = None
    check_every: int | None = None
    patience: int | None = None
    batch_size: int | None = None
    dev_rounds: int = 20_000  # at most this many dev rounds of a kind choose the checkpoint
    samples: int = SAMPLES  # alternatives for each object in a pragmatic training step
    alpha: float = ALPHA
    device: str = "cpu"

    def __post_init__(self) -> None:
        whole_number("seed", self.seed, 0, 2**32 - 1)
        for name in ("rounds", "steps", "check_every", "patience", "batch_size", "dev_rounds"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 1, 10**9)
        whole_number("samples", self.samples, 1, POOL)
        if not 0 < self.alpha < math.inf:
            raise InputError(f"alpha must be a positive number, not {self.alpha}.")
        one_of("device", self.device, ("cpu", "cuda"))
        if self.device == "cuda" and not torch.cuda.is_available():
            raise InputError(f"torch {torch.__version__} finds no CUDA device here. Use the device cpu.")

    def adjust(self, schedule: Schedule) -> Schedule:
        changes = {name: getattr(self, name) for name in ("steps", "check_every", "patience", "batch_size")}
        return replace(schedule, **{name: value for name, value in changes.items() if value})
