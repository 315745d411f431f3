"""What the networks share: they are built from a JSON description, and saved with it as safetensors."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from cards_agents.rsa.text import Vocabulary
from cards_env.errors import InputError
from cards_env.storage import atomic

FORMAT = 1
MAX_BYTES = 500_000_000


class Model(nn.Module):
    def __init__(self, **config: Any) -> None:
        super().__init__()
        self.config = config  # the arguments that build it again
        self.record: dict[str, Any] = {}  # how it was trained

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def arrays(self) -> list[np.ndarray]:
        """The weights, for a digest."""
        return [weight.cpu().numpy() for weight in self.state_dict().values()]

    def save(self, path: Path) -> None:
        write_tensors(path, self.state_dict(), model=type(self).__name__, config=self.config, record=self.record)

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, details = read_tensors(path)
        if details.get("model") != cls.__name__:
            raise InputError(f"The weights {path} are for {details.get('model')}, not {cls.__name__}.")
        try:
            with torch.random.fork_rng(devices=[]):  # the initial weights must not move the caller's random stream
                model = cls(**details["config"])
            model.load_state_dict(tensors)
            model.record = details["record"]
        except (LookupError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"The weights {path} are corrupt: {' '.join(str(error).split())[:200]}") from None
        return model.eval()


class Meaning(Model):
    """A meaning function. `forward(tokens (n, u, length), objects (n, k, cells, FEATURES))` is log L, (n, u, k)."""

    vocabulary: Vocabulary

    def practise(self, tokens: Tensor, objects: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """log L in training, where utterance 0 was said of `target`, and a penalty of its own to add to the loss."""
        return self(tokens, objects), objects.new_zeros(())


M = TypeVar("M", bound=Model)


def shared(cls: type[M], path: Path) -> M:
    """A model that is loaded once, however many agents use it."""
    return _load(cls, path.resolve(), path.stat().st_mtime_ns if path.exists() else 0)  # type: ignore[arg-type]


@lru_cache(maxsize=32)
def _load(cls: type[M], path: Path, modified: int) -> M:
    return cls.load(path)


def write_tensors(path: Path, tensors: dict[str, Tensor], **details: Any) -> None:
    copies = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    with atomic(path) as scratch:
        scratch.write_bytes(save(copies, {"details": json.dumps({"format": FORMAT, **details})}))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise InputError(f"The weights {path} have {size:,} bytes; the limit is {MAX_BYTES:,}.")
        with safe_open(path, "pt") as file:
            details = json.loads(file.metadata()["details"])
            version, names = details["format"], file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the weights {path}: {error.strerror or error}.") from None
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The weights {path} are corrupt: {error}.") from None
    if version != FORMAT:
        raise InputError(f"The weights {path} have format {version!r}; this release reads format {FORMAT}.")
    return tensors, details
