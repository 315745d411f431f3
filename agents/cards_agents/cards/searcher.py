"""What the Cards agents share: a literal listener's belief, and play in both games from one plan over regions."""

from abc import abstractmethod
from typing import Any

import numpy as np

from cards_agents.cards.walker import Walker
from cards_env import BatchAgent, CannotPlay, Game
from cards_env.cards import CardsGame, MazeGame
from cards_env.files.storage import Arrays

DOUBT = 0.01  # the least weight that talk leaves a region, against the best, so a liar cannot steer for ever
TINY = 1e-300  # evidence stops falling here, so that later messages can raise it again
ALL = slice(None)


class Searcher(BatchAgent):
    game: CardsGame
    most_regions: int

    def __init__(self, game: Game, seat: str) -> None:
        game = self.playable(game)
        super().__init__(game, seat)
        self.task = game.region_game if isinstance(game, MazeGame) else game  # what `plan` plays
        self.walker = Walker(game) if isinstance(game, MazeGame) else None
        self.beliefs = np.zeros((0, game.regions))  # over the card's region, as of each game's last plan

    @classmethod
    def playable(cls, game: Game) -> CardsGame:
        if not isinstance(game, CardsGame):
            raise CannotPlay(f"{cls.__name__} plays Cards-v0 and CardsMaze-v0, not {game.name}.")
        if game.regions > cls.most_regions:
            raise CannotPlay(f"{cls.__name__} plans over at most {cls.most_regions} regions, not {game.regions}.")
        return game

    @abstractmethod
    def plan(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        """Actions in Cards-v0 for its observations, whose messages have already been heard."""

    def hear(self, observations: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What reaches the agent of its partner's last move, as `CardsGame.hear_apart` gives it."""
        return self.game.hear_apart(observations)

    def listen(self, live: np.ndarray, spoke: np.ndarray, messages: np.ndarray, evidence: np.ndarray) -> None:
        """Gets, on every move, whether the partner said where the card is, in which message, and its likelihood."""

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        if len(fresh) != len(self.beliefs):
            self.beliefs, self.evidence, self.denied = np.zeros((3, len(fresh), self.game.regions))
            self.known = np.zeros((len(fresh), len(self.game.messages) + 1), bool)  # messages heard; last, other talk
        self.beliefs[fresh], self.evidence[fresh], self.known[fresh] = self.game.world.prior, 1, False
        self.denied[fresh] = 1
        if self.walker:
            self.walker.reset(fresh)

    def act_batch(self, observations: Arrays, live: np.ndarray) -> Any:
        heard, evidence, denied = self.hear(observations)
        news = live & (denied < self.denied).any(1)
        self.denied[news] = np.minimum(self.denied[news], denied[news])  # a search reported twice counts once
        spoke = live & (evidence != 1).any(1)
        self.listen(live, spoke, heard, evidence)
        hearers = spoke.nonzero()[0]
        self.evidence[hearers] = _relative(self.evidence[hearers] * evidence[hearers]).clip(TINY)
        if self.walker:
            news[hearers] |= ~self.known[hearers, heard[hearers]] | (heard[hearers] < 0)
            self.known[hearers, heard[hearers]] = True
        return self.decide(observations, live, news)

    def decide(self, observations: Arrays, live: np.ndarray, news: np.ndarray) -> Any:
        """Actions, once the partner is heard. In the maze, `news` breaks into a sweep: it is all talk but repeats."""
        return self.walker.act(observations, live, news, self.plan) if self.walker else self.plan(observations, live)

    def literal_beliefs(self, observations: Arrays) -> np.ndarray:
        """Over (n, regions), taking every message at its word and as fresh evidence."""
        return self.beliefs_given(observations, self.evidence)

    def beliefs_given(self, observations: Arrays, evidence: np.ndarray, games: np.ndarray | slice = ALL) -> np.ndarray:
        """`evidence` is proportional to Pr(where the card was said to be | region), with a row for each of `games`."""
        found = self.task.field(observations, "found") > 0
        possible = np.where(found.any(1, keepdims=True), found, self.task.field(observations, "searched") == 0)
        weights = possible * self.game.world.prior * self.denied[games] * (_relative(evidence) + DOUBT)
        return weights / weights.sum(1, keepdims=True)


def _relative(weights: np.ndarray) -> np.ndarray:
    return weights / weights.max(1, keepdims=True)
