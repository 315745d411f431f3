"""Feature extractors. Each works in any SB3 `MultiInputPolicy`, as its `features_extractor_class`."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from cards_agents.rl.words import SymbolReader, TextReader
from cards_env import Game
from cards_env.cards import CardsGame
from cards_env.core.registry import registered
from cards_env.reference.game import CELLS, MAX_OBJECTS, SPEAKER

Tensors = dict[str, torch.Tensor]
SIZE = 64  # of a word's vector
CELL = 32  # of a cell's
HARMONICS = 4  # of the hue
MOST_STEPS = 64  # an integer with a wider range is scaled, not spelled out


def is_text(box: Any) -> bool:
    return box.dtype == np.uint8 and bool((box.high == 255).all())


class CountsExtractor(BaseFeaturesExtractor):
    """Any game: a small integer x becomes the bits x ≥ 1, x ≥ 2, …, text a bag of words; other numbers are scaled."""

    entries: torch.Tensor
    floors: torch.Tensor
    scales: torch.Tensor
    limits: torch.Tensor
    extra_features = 0  # that a subclass appends

    def __init__(self, observation_space: spaces.Dict) -> None:
        boxes: dict[str, Any] = {key: box for key, box in observation_space.items() if key != "action_mask"}
        texts = [key for key, box in boxes.items() if is_text(box)]
        numbers = [key for key in boxes if key not in texts]
        # For each feature: its entry of the observation, where it is 0, its range, and its limits.
        columns: list[tuple[float, ...]] = []
        ranges = [
            (low, high, boxes[key].dtype.kind in "iu")
            for key in numbers
            for low, high in zip(boxes[key].low.ravel().tolist(), boxes[key].high.ravel().tolist(), strict=True)
        ]
        for entry, (low, high, whole) in enumerate(ranges):
            if whole and high - low <= MOST_STEPS:
                columns += [(entry, floor, 1, 0, 1) for floor in range(low, high)]
            else:
                floor, span = (low, high - low) if 0 < high - low < np.inf else (0, 1)
                columns.append((entry, floor, span, -np.inf, np.inf))
        super().__init__(observation_space, len(columns) + SIZE * len(texts) + self.extra_features)
        self.numbers = numbers
        self.readers = nn.ModuleDict({key: TextReader(SIZE) for key in texts})
        entries, floors, scales, *limits = torch.tensor(columns, dtype=torch.float32).T
        self.register_buffer("entries", entries.long(), persistent=False)
        self.register_buffer("floors", floors.contiguous(), persistent=False)
        self.register_buffer("scales", 1 / scales, persistent=False)
        self.register_buffer("limits", torch.stack(limits), persistent=False)

    def forward(self, observations: Tensors) -> torch.Tensor:
        flat = torch.cat([observations[key].flatten(1) for key in self.numbers], 1)
        features = flat.gather(1, self.entries.expand(len(flat), -1)).sub_(self.floors).mul_(self.scales)
        features.clamp_(*self.limits)
        for key, reader in self.readers.items():
            words = reader(observations[key])
            features = torch.cat([features, words.total(words.vectors, len(flat))], 1)
        return features


class CardsExtractor(CountsExtractor):
    """Cards-v0, given `game.fields`: the counts, and whether it has searched here, found the card here, or found it.

    From the counts alone a network must learn these for each region apart, and it settles for skipping the rare ones.
    """

    extra_features = 3

    def __init__(self, observation_space: spaces.Dict, fields: dict[str, slice]) -> None:
        super().__init__(observation_space)
        self.fields = [fields[name] for name in ("region", "searched", "found")]

    def forward(self, observations: Tensors) -> torch.Tensor:
        here, searched, found = (observations["observation"][:, field] for field in self.fields)
        facts = torch.stack([here * searched, here * found, found], 1).sum(2)
        return torch.cat([super().forward(observations), 2 * facts - 1], 1)


def _count_objects(observation_space: spaces.Dict) -> int:
    """A listener sees at least two, and two grids hold more colours than any round of single colours does."""
    if "target" in observation_space.spaces:
        return spaces.flatdim(observation_space["target"])
    colours = spaces.flatdim(observation_space["objects"]) // 3
    return colours if colours <= MAX_OBJECTS else colours // CELLS["grid"]


class Cells(nn.Module):
    """Describes each cell of each object by its colour, and by how that differs from the same cell of the others."""

    def __init__(self, observation_space: spaces.Dict) -> None:
        super().__init__()
        self.objects = _count_objects(observation_space)
        self.count = spaces.flatdim(observation_space["objects"]) // (3 * self.objects)
        self.layers = nn.Sequential(nn.Linear(2 * (2 * HARMONICS + 2), CELL), nn.ReLU(), nn.Linear(CELL, CELL))

    def inputs(self, objects: torch.Tensor) -> torch.Tensor:
        """(n, objects, cells, inputs)"""
        hue, saturation, lightness = objects.view(-1, self.objects, self.count, 3).split(1, -1)
        angles = hue * torch.arange(1, HARMONICS + 1, device=hue.device) * 2 * torch.pi
        chroma = saturation.sqrt()
        colour = torch.cat([chroma * angles.cos(), chroma * angles.sin(), 4 * saturation - 2, 4 * lightness - 2], -1)
        return torch.cat([colour, colour - colour.mean(1, keepdim=True)], -1)


class ListenerExtractor(BaseFeaturesExtractor):
    """A reference game's listener, on text or symbols: a score for each object, and how sure the best one is.

    Each word asks for a colour and points at some cells. An object's score sums, over the words, how well those cells
    answer. One network scores all the objects, so what it learns in one position holds in the others. In a dialog
    the scores add up over the description and the answers, and the number of questions left comes last.
    """

    def __init__(self, observation_space: spaces.Dict) -> None:
        asks = "questions_left" in observation_space.spaces
        super().__init__(observation_space, _count_objects(observation_space) + 1 + asks)
        self.asks = asks
        self.texts = [key for key in observation_space if key.startswith(("description", "answer"))] or ["message"]
        message = observation_space["message"]
        self.reader = TextReader(SIZE) if is_text(message) else SymbolReader(spaces.flatdim(message), SIZE)
        self.cells = Cells(observation_space)
        self.query = nn.Linear(SIZE, CELL)
        self.place = nn.Linear(SIZE, self.cells.count)
        self.topic = nn.Linear(SIZE, self.cells.count)  # "top left" holds for the whole message

    def forward(self, observations: Tensors) -> torch.Tensor:
        cells = self.cells.layers(self.cells.inputs(observations["objects"]))  # (n, objects, cells, CELL)
        scores = torch.stack([self._scores(observations[key], cells) for key in self.texts]).sum(0)
        sureness = scores.detach().softmax(1).amax(1, keepdim=True)
        left = [observations["questions_left"]] if self.asks else []
        return torch.cat([scores - scores.mean(1, keepdim=True), sureness, *left], 1)

    def _scores(self, messages: torch.Tensor, cells: torch.Tensor) -> torch.Tensor:
        words = self.reader(messages)
        topic = words.total(self.topic(words.vectors), len(cells))
        where = (self.place(words.vectors) + topic[words.message]).softmax(1)  # (words, cells)
        asked = words.total((where[:, :, None] * self.query(words.vectors)[:, None]).flatten(1), len(cells))
        return (cells.flatten(2) * asked[:, None]).sum(2)


class SpeakerExtractor(BaseFeaturesExtractor):
    """A reference game's speaker: the target's cells, whatever its position."""

    def __init__(self, observation_space: spaces.Dict) -> None:
        cells = Cells(observation_space)
        super().__init__(observation_space, cells.count * CELL)
        self.cells = cells

    def forward(self, observations: Tensors) -> torch.Tensor:
        target = (self.cells.inputs(observations["objects"]) * observations["target"][:, :, None, None]).sum(1)
        return self.cells.layers(target).flatten(1)


def cards_features(game: CardsGame, seat: str) -> dict[str, Any]:
    return {"features_extractor_class": CardsExtractor, "features_extractor_kwargs": {"fields": game.fields}}


def reference_features(game: Game, seat: str) -> dict[str, Any]:
    return {"features_extractor_class": SpeakerExtractor if seat == SPEAKER else ListenerExtractor}


def extractor_for(game: Game, seat: str) -> dict[str, Any]:
    """The extractor that the game's registration chooses for a seat, as entries of SB3's `policy_kwargs`."""
    choose = registered(game.name, "features")
    return choose(game, seat) if choose else {"features_extractor_class": CountsExtractor}
