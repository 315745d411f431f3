"""Random numbers for torch code that takes no generator, without the one that all threads of a process share."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

DRAWING = {
    *(torch.bernoulli, torch.multinomial, torch.normal, torch.rand, torch.randint, torch.randn, torch.randperm),
    *(torch.Tensor.bernoulli_, torch.Tensor.multinomial, torch.Tensor.normal_, torch.Tensor.uniform_),
}


class OwnGenerator(TorchFunctionMode):
    """In this `with` block, and in this thread only, torch draws from a new generator with this seed.

    That covers the initial weights of `torch.nn` and samples of categorical distributions, but not dropout.
    """

    def __init__(self, seed: int = 0, device: str | torch.device = "cpu") -> None:
        super().__init__()
        self.generator = torch.Generator(device).manual_seed(seed)

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if (func in DRAWING or "generator" in kwargs) and kwargs.get("generator") is None:
            kwargs = kwargs | {"generator": self.generator}
        return func(*args, **kwargs)
