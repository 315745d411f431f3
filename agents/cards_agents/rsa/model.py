"""What the networks share: they are built from a JSON description, and saved with it as safetensors."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from cards_agents.rsa.text import Vocabulary
from cards_env.errors import InputError
from cards_env.files.storage import atomic

FORMAT = 1
MAX_BYTES = 500_000_000
Layer = TypeVar("Layer", bound=nn.Module)


class Model(nn.Module):
    """It draws its first weights and its noise in training from its own generator, and never from torch's."""

    def __init__(self, seed: int, **config: Any) -> None:
        super().__init__()
        self.generator = torch.Generator().manual_seed(seed)
        self.config = config  # the arguments that build it again
        self.record: dict[str, Any] = {}  # how it was trained

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def arrays(self) -> list[np.ndarray]:
        """The weights, for a digest."""
        return [weight.cpu().numpy() for weight in self.state_dict().values()]

    def linear(self, inputs: int, outputs: int, bias: bool = True) -> nn.Linear:
        return self._initialized(nn.Linear(inputs, outputs, bias, device="meta"), inputs**-0.5)

    def recurrent(self, size: int, bidirectional: bool = False, hidden: int | None = None) -> nn.LSTM:
        layer = nn.LSTM(size, hidden or size, batch_first=True, bidirectional=bidirectional, device="meta")
        return self._initialized(layer, size**-0.5)

    def word_vectors(self, words: int, size: int) -> nn.Embedding:
        first = self.normal(words, size)  # the library draws these too, so each seed still gives its published run
        return nn.Embedding.from_pretrained(first.normal_(0, 0.01, generator=self.generator), freeze=False)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator, device=self.generator.device)

    def _initialized(self, layer: Layer, bound: float) -> Layer:
        """The library's usual first weights, for a layer that was made without any."""
        shapes = {name: weight.shape for name, weight in layer.named_parameters()}
        first = {name: torch.empty(shapes[name]).uniform_(-bound, bound, generator=self.generator) for name in shapes}
        layer.load_state_dict(first, assign=True)
        return layer

    def save(self, path: Path) -> None:
        write_tensors(path, self.state_dict(), model=type(self).__name__, config=self.config, record=self.record)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.from_bytes(_read_bytes(path), path)

    @classmethod
    def from_bytes(cls, content: bytes, path: Path) -> Self:
        tensors, details = _parse(content, path)
        if details.get("model") != cls.__name__:
            raise InputError(f"The weights {path} are for {details.get('model')}, not {cls.__name__}.")
        try:
            model = cls(**details["config"])
            model.load_state_dict(tensors)
            model.record = details["record"]
        except (LookupError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"The weights {path} are corrupt: {' '.join(str(error).split())[:200]}") from None
        return model.eval()


class Meaning(Model):
    """A meaning function. `forward(tokens (n, u, length), objects (n, k, cells, FEATURES))` is log L, (n, u, k)."""

    vocabulary: Vocabulary

    def forward_training(self, tokens: Tensor, objects: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """log L in training, where utterance 0 was said of `target`, and a penalty of its own to add to the loss."""
        return self(tokens, objects), objects.new_zeros(())


M = TypeVar("M", bound=Model)


def load_cached(cls: type[M], path: Path) -> M:
    """The model that the file now holds. Agents and threads share it, so nothing may change it."""
    return _build(cls, _read_bytes(path), path)  # type: ignore[arg-type]


@lru_cache(maxsize=32)
def _build(cls: type[M], content: bytes, path: Path) -> M:
    return cls.from_bytes(content, path)


def write_tensors(path: Path, tensors: dict[str, Tensor], **details: Any) -> None:
    copies = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    with atomic(path) as scratch:
        scratch.write_bytes(save(copies, {"details": json.dumps({"format": FORMAT, **details})}))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    return _parse(_read_bytes(path), path)


def _read_bytes(path: Path) -> bytes:
    """The file is not mapped, since Windows cannot replace a file that is."""
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise InputError(f"The weights {path} have {size:,} bytes; the limit is {MAX_BYTES:,}.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the weights {path}: {error.strerror}.") from None


def _parse(content: bytes, path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        tensors = load(content)
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])  # the format starts with its length
        details = json.loads(header["__metadata__"]["details"])
        version = details["format"]
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The weights {path} are corrupt: {error}.") from None
    if version != FORMAT:
        raise InputError(f"The weights {path} have format {version!r}; this release reads format {FORMAT}.")
    return tensors, details
