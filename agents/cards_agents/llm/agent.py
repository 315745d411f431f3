"""A language model in a seat."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from cards_agents.llm.chat import Reply, Request, chat_request
from cards_agents.llm.endpoint import Endpoint
from cards_agents.llm.settings import read_settings
from cards_env import BatchAgent, Game, encode
from cards_env.drawing import data_url
from cards_env.files.storage import Arrays
from cards_env.text import WIDTH
from cards_env.views.text import TextView, text_view

log = logging.getLogger(__name__)


class LanguageModel(BatchAgent):
    """Any game: a language model behind the chat endpoint that you name.

    `unparsed` counts each game's replies that were cut off or named no legal move. The model then does nothing for
    that move. Where every move might be a good one, as in a reference game, it has `forfeited`, and the runner scores
    a loss.
    """

    def __init__(self, game: Game, seat: str, checkpoint: Path | None = None) -> None:
        super().__init__(game, seat)
        self.chosen = chosen = read_settings(checkpoint)
        self.endpoint = Endpoint(chosen)
        self.rules = text_view(game, seat).rules()
        self.settings = str(chosen)
        self.views: list[TextView] = []
        self.warned_of: set[bool] = set()  # of replies that were cut off, and of those that were not

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        if len(fresh) != len(self.views):
            self.views = [text_view(self.game, self.seat, self.chosen.colors) for _ in fresh]
            self.unparsed, self.forfeited = np.zeros(len(fresh), int), np.zeros(len(fresh), bool)
        self.unparsed[fresh], self.forfeited[fresh] = 0, False
        for index in np.flatnonzero(fresh):
            self.views[index].reset()

    def act_batch(self, observations: Arrays, live: np.ndarray) -> list[Any]:
        space, seeds = self.game.action_space(self.seat), self.rng.integers(2**31, size=len(live)).tolist()
        actions: list[Any] = [np.zeros(space.shape or (), space.dtype)[()] for _ in live]
        acting = live & (observations["my_turn"][:, 0] > 0) if "my_turn" in observations else live
        games = np.flatnonzero(acting).tolist()
        seen = {index: {key: array[index] for key, array in observations.items()} for index in games}
        requests = [self._request(self.views[index], seen[index], seeds[index]) for index in seen]
        replies = self.endpoint.complete(requests, [seeds[index] for index in seen])
        for index, reply in zip(seen, replies, strict=True):
            action = self.views[index].read(reply.text, seen[index])
            if action is None:
                action = self._give_up(index, reply, seen[index])
            if action is not None:
                actions[index] = encode(action) if isinstance(action, str) and space.shape == (WIDTH,) else action
        return actions

    def recall_batch(self, observations: Arrays, actions: list[Any]) -> None:
        """Remembers a turn that has been played, without asking the model. None stands for an unparsed reply."""
        self.rng.integers(2**31, size=len(actions))  # that turn's seeds
        for index, (view, action) in enumerate(zip(self.views, actions, strict=True)):
            seen = {key: array[index] for key, array in observations.items()}
            view.prompt(seen)
            view.read(_answer_for(action, view.moves(seen)), seen)

    def _request(self, view: TextView, observation: Arrays, seed: int) -> Request:
        prompt, picture = view.prompt(observation), view.picture(observation)
        return chat_request(self.chosen, self.rules, prompt, None if picture is None else data_url(picture), seed)

    def _give_up(self, index: int, reply: Reply, observation: Arrays) -> Any:
        if reply.is_cut_off not in self.warned_of:
            self.warned_of.add(reply.is_cut_off)
            if reply.is_cut_off:
                problem = f"llm's reply was cut off at the token limit. Raise max_tokens from {self.chosen.max_tokens}"
            else:
                problem = f"llm named no legal move in a reply that ends {reply.text[-120:]!r}"
            log.warning("%s. Such replies are counted as unparsed.", problem)
        idle = self.views[index].idle(observation)
        self.unparsed[index] += 1
        self.forfeited[index] |= idle is None
        return idle


def _answer_for(action: Any, moves: dict[str, int]) -> str:
    """An answer that names this action."""
    if action is None:
        return ""
    if isinstance(action, str):
        return f"say {action}"
    return next((name for name, move in moves.items() if move == action), " ".join(map(str, np.ravel(action))))
