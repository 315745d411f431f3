"""SixCards for an RL policy. Every deal has a new maze, so places are given as seen from the player."""

from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from cards_env.cards.six.deck import CARDS, SUBJECTS
from cards_env.cards.six.game import FACE_UP, SixCardsGame
from cards_env.cards.six.messages import ACTS, AREAS, AT, FETCH, HOLD, WHERE

REACH = 4  # squares of the map that are shown on each side of the player
ABOUT_A_CARD = (AT, HOLD, WHERE, FETCH)


class SixCardsExtractor(BaseFeaturesExtractor):
    """The map around the player, the way to each card, and what has been said. It reads messages, not their words."""

    def __init__(self, observation_space: spaces.Dict, fields: dict[str, slice], shape: tuple[int, int]) -> None:
        super().__init__(observation_space, _features(torch.zeros(1, fields["map"].stop), fields, shape).shape[1])
        self.fields, self.shape = fields, shape

    def forward(self, observations: dict[str, torch.Tensor]) -> torch.Tensor:
        return _features(observations["observation"], self.fields, self.shape)


def _features(observation: torch.Tensor, fields: dict[str, slice], shape: tuple[int, int]) -> torch.Tensor:
    seen = {name: observation[:, field] for name, field in fields.items()}
    here, count, squares = seen["square"], len(seen["square"]), seen["map"].unflatten(1, shape)
    rows, columns = (here.long()[:, :, None] + torch.arange(2 * REACH + 1, device=here.device)).unbind(1)
    games = torch.arange(count, device=here.device)[:, None, None]
    near = nn.functional.pad(squares, [REACH] * 4)[games, rows[:, :, None], columns[:, None]]  # walls outside
    size = here.new_tensor(shape)
    places = torch.cat([seen["seen_at"], seen["heard_at"], seen["partner_at"]], 1).unflatten(1, (-1, 2))
    is_square = places[:, :, :1] > 0
    parts = [
        _one_of(near.clamp(max=FACE_UP), range(FACE_UP + 1)),
        _one_of(near[:, REACH, REACH], range(FACE_UP, FACE_UP + CARDS)),
        is_square,
        is_square * (places - 1 - here[:, None]) / size,
        ~is_square * places[:, :, 1:] / len(AREAS),
        _one_of(torch.cat([seen["heard"], seen["said"]], 1), ABOUT_A_CARD),
        _one_of(torch.cat([seen["proposal_heard"], seen["proposal_said"]], 1), range(1 + CARDS, 1 + SUBJECTS)),
        _one_of(seen["just_heard"][:, 0], range(1, len(ACTS))),
        *(seen[name] for name in ("held", "searched_heard", "searched_said")),
        here / size,
        seen["clock"] / 255,
    ]
    return torch.cat([part.flatten(1).float() for part in parts], 1)


def _one_of(values: torch.Tensor, choices: range | tuple[int, ...]) -> torch.Tensor:
    return values[..., None] == values.new_tensor(choices)


def six_cards_features(game: SixCardsGame, seat: str) -> dict[str, Any]:
    arguments = {"fields": game.fields, "shape": (game.rows, game.columns)}
    return {"features_extractor_class": SixCardsExtractor, "features_extractor_kwargs": arguments}
