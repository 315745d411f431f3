"""What the Cards agents share: a literal listener's belief, and play in both games from one plan over regions."""

from abc import abstractmethod

import numpy as np

from cards_agents.cards.walker import Walker
from cards_env import BatchAgent, CannotPlay, Game
from cards_env.cards import CardsGame, MazeGame
from cards_env.files.storage import Arrays

DOUBT = 0.01  # the least weight that talk leaves a region, against the best, so a liar cannot steer for ever
TINY = 1e-300  # evidence stops falling here, so that later messages can raise it again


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

    def hear(self, observations: Arrays) -> tuple[np.ndarray, np.ndarray]:
        """What reaches the agent of its partner's last move, as `CardsGame.hear` gives it."""
        return self.game.hear(observations)

    def listen(self, live: np.ndarray, spoke: np.ndarray, messages: np.ndarray, evidence: np.ndarray) -> None:
        """Gets, on every move, whether the partner said anything about a place, and what `CardsGame.hear` returns."""

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        if len(fresh) != len(self.beliefs):
            self.beliefs, self.evidence = np.zeros((2, len(fresh), self.game.regions))
            self.known = np.zeros((len(fresh), len(self.game.messages) + 1), bool)  # messages heard; last, other talk
        self.beliefs[fresh], self.evidence[fresh], self.known[fresh] = self.game.world.prior, 1, False
        if self.walker:
            self.walker.reset(fresh)

    def act_batch(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        heard, evidence = self.hear(observations)
        spoke = live & (evidence != 1).any(1)
        self.listen(live, spoke, heard, evidence)
        hearers = spoke.nonzero()[0]
        self.evidence[hearers] = _relative(self.evidence[hearers] * evidence[hearers]).clip(TINY)
        if not self.walker:
            return self.plan(observations, live)
        news = np.zeros(len(live), bool)
        news[hearers] = ~self.known[hearers, heard[hearers]]
        self.known[hearers, heard[hearers]] = True
        return self.walker.act(observations, live, news, self.plan)

    def literal_beliefs(self, observations: Arrays) -> np.ndarray:
        """Over (n, regions), taking every message at its word and as fresh evidence."""
        return self.beliefs_given(observations, self.evidence)

    def beliefs_given(self, observations: Arrays, evidence: np.ndarray) -> np.ndarray:
        """`evidence` is proportional to Pr(all that was heard | region), (n, regions)."""
        found = self.task.field(observations, "found") > 0
        possible = np.where(found.any(1, keepdims=True), found, self.task.field(observations, "searched") == 0)
        weights = possible * self.game.world.prior * (_relative(evidence) + DOUBT)
        return weights / weights.sum(1, keepdims=True)


def _relative(weights: np.ndarray) -> np.ndarray:
    return weights / weights.max(1, keepdims=True)
