"""The reference player of SixCards."""

from pathlib import Path

import numpy as np

from cards_agents.six.deciding import play
from cards_agents.six.memory import MIND, new_maps, new_scratch
from cards_agents.six.style import Style, Tuning, read_style
from cards_env import BatchAgent, CannotPlay, Game
from cards_env.cards.six.deck import CARDS
from cards_env.cards.six.game import MAP, SPEAK, WALL, SixCardsGame
from cards_env.cards.six.messages import AT, FIRST_SQUARE, HOLD, SEARCHED
from cards_env.cards.six.state import Frame
from cards_env.files.storage import Arrays


class SixCardsPlayer(BatchAgent):
    """Keeps a collector's memory for each game."""

    game: SixCardsGame

    def __init__(self, game: Game, seat: str) -> None:
        if not isinstance(game, SixCardsGame):
            raise CannotPlay(f"{type(self).__name__} plays SixCards-v0, not {game.name}.")
        super().__init__(game, seat)
        self.frame = Frame.of(game)
        self.scratch = new_scratch(game.rows * game.columns)
        self.minds = np.zeros(0, MIND)

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        if len(fresh) != len(self.minds):
            self.minds, self.maps = np.zeros(len(fresh), MIND), new_maps(len(fresh), self.frame)
        self.minds.view(np.uint8).reshape(len(fresh), -1)[fresh] = 0


class Collector(SixCardsPlayer):
    """SixCards: shares out the search, says what is worth a move, asks, answers, and agrees on a run.

    `style` is a `Style`, or a TOML file of its values, as in the agent name `collector:FILE`.
    """

    def __init__(self, game: Game, seat: str, style: Style | Path | None = None, tuning: Tuning | None = None) -> None:
        super().__init__(game, seat)
        self.style = style if isinstance(style, Style) else Style() if style is None else read_style(style)
        self.manner = self.style.manner(game.seats.index(seat), tuning or Tuning())
        self.settings = repr(self.style)

    def act_batch(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        seen, actions = np.ascontiguousarray(observations["observation"], np.uint8), np.zeros((len(live), 3), np.int64)
        play(self.minds.view(np.recarray), self.maps, self.scratch, self.frame, self.manner, seen, live, actions)
        if self.style.mistakes:
            self._slip(actions, seen)
        return actions

    def _slip(self, actions: np.ndarray, seen: np.ndarray) -> None:
        """Some statements get a random card, or a random place of the same kind. It does not notice."""
        acts = actions[:, 0] - SPEAK
        for index in ((acts >= AT) & (acts <= SEARCHED)).nonzero()[0].tolist():
            if self.rng.random() >= self.style.mistakes:
                continue
            if acts[index] == HOLD or (acts[index] == AT and self.rng.random() < 0.5):
                actions[index, 1] = (actions[index, 1] + self.rng.integers(1, CARDS)) % CARDS
            elif actions[index, 2] < FIRST_SQUARE:
                actions[index, 2] = (actions[index, 2] + self.rng.integers(1, FIRST_SQUARE)) % FIRST_SQUARE
            else:
                actions[index, 2] = FIRST_SQUARE + self.rng.choice((seen[index, MAP:] != WALL).nonzero()[0])
