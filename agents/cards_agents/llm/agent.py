"""A language model in a seat."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from cards_agents.llm.endpoint import Endpoint, Request
from cards_agents.llm.settings import read_settings
from cards_env import BatchAgent, Game, encode
from cards_env.drawing import data_url
from cards_env.storage import Arrays
from cards_env.views.text import TextView, text_view

log = logging.getLogger(__name__)


class LanguageModel(BatchAgent):
    """Any game: a language model behind the chat endpoint that you name.

    `unparsed` counts each game's replies that named no legal move. The model then does nothing for that move. Where
    every move might be a good one, as in a reference game, it has `forfeited`, and the runner scores a loss.
    """

    def __init__(self, game: Game, seat: str, checkpoint: Path | None = None) -> None:
        super().__init__(game, seat)
        self.chosen = chosen = read_settings(checkpoint)
        self.endpoint = Endpoint(chosen)
        self.rules = text_view(game, seat).rules()
        self.settings = (
            f"{chosen.model} at {chosen.url}, colors={chosen.colors}, temperature={chosen.temperature:g}, "
            f"max_tokens={chosen.max_tokens}"
        )
        self.views: list[TextView] = []
        self.has_warned = False

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        if len(fresh) != len(self.views):
            self.views = [text_view(self.game, self.seat, self.chosen.colors) for _ in fresh]
            self.unparsed, self.forfeited = np.zeros(len(fresh), int), np.zeros(len(fresh), bool)
        self.unparsed[fresh], self.forfeited[fresh] = 0, False
        for index in np.flatnonzero(fresh):
            self.views[index].reset()

    def act_batch(self, observations: Arrays, live: np.ndarray) -> list[Any]:
        space, seeds = self.game.action_space(self.seat), self.rng.integers(2**31, size=len(live))
        actions: list[Any] = [np.zeros(space.shape or (), space.dtype)[()] for _ in live]
        acting = live & (observations["my_turn"][:, 0] > 0) if "my_turn" in observations else live
        games = np.flatnonzero(acting).tolist()
        seen = {index: {key: array[index] for key, array in observations.items()} for index in games}
        requests = [self._request(self.views[index], seen[index], int(seeds[index])) for index in seen]
        for index, reply in zip(seen, self.endpoint.complete(requests), strict=True):
            action = self.views[index].read(reply, seen[index])
            if action is None:
                action = self._give_up(index, reply, seen[index])
            if action is not None:
                actions[index] = encode(action) if isinstance(action, str) and space.shape else action
        return actions

    def _request(self, view: TextView, observation: Arrays, seed: int) -> Request:
        content: Any = view.prompt(observation)
        if (picture := view.picture(observation)) is not None:
            content = [
                {"type": "text", "text": content},
                {"type": "image_url", "image_url": {"url": data_url(picture)}},
            ]
        request = {
            "model": self.chosen.model,
            "messages": [{"role": "system", "content": self.rules}, {"role": "user", "content": content}],
            "temperature": self.chosen.temperature,
            "max_completion_tokens": self.chosen.max_tokens,
        }
        # Sampled replies to one prompt must differ between episodes, and still be found in the cache on a rerun.
        return request | {"seed": seed} if self.chosen.temperature else request

    def _give_up(self, index: int, reply: str, observation: Arrays) -> Any:
        if not self.has_warned:
            self.has_warned = True
            log.warning("llm named no legal move in %.120r. Such replies are counted as unparsed.", reply)
        idle = self.views[index].idle(observation)
        self.unparsed[index] += 1
        self.forfeited[index] |= idle is None
        return idle
