"""What a partner's words and silences say about the card, when it is not known what kind of partner it is."""

import numpy as np

from cards_agents.cards.grice.wording import LONGEST

GRICEBOT, PLAIN, NOISY = 0.6, 0.38, 0.02  # prior chances: another GriceBot, a plain honest speaker, and anyone else
KEEPS_TALKING = 0.6  # how often those last two speak on a move, once they have begun
UNTIMED = 0.5  # the chance that a plain speaker's first word is not timed by ListenerBot's search
RATIONALITY = 2  # how strongly it prefers the words that fit best
UNKNOWN_WORDS = -2  # talk that is none of the game's messages


class Hearing:
    """Another GriceBot says nothing until it finds the card, and then its report for that region, once.

    So its silence rules out the regions that it has searched, the time of its first word points to the region that it
    has just searched, and a word that it leaves out rules out the regions whose report has that word.
    """

    def __init__(self, likelihood: np.ndarray, reports: np.ndarray, gricebot: np.ndarray, listener: np.ndarray) -> None:
        """`gricebot` and `listener` are Pr(such a searcher finds the card on this move | region), (regions, moves)."""
        self.reports, self.messages = reports.T, len(likelihood)
        self.all_words = (likelihood**RATIONALITY).sum(0)
        anywhere = np.broadcast_to((gricebot + listener).mean(0) / 2 + 0.005, gricebot.shape)
        plain = (1 - UNTIMED) * listener + UNTIMED * anywhere
        self.begins = np.array([GRICEBOT * gricebot, PLAIN * plain, NOISY * anywhere]).transpose(2, 0, 1)
        self.waits = self.begins[::-1].cumsum(0)[::-1] - self.begins  # both are (moves, kinds, regions)
        self.moves = np.zeros(0, np.int64)

    def reset(self, fresh: np.ndarray) -> None:
        if len(fresh) != len(self.moves):
            self.moves, self.since = np.zeros((2, len(fresh)), np.int64)  # played in all; heard since its first word
            self.kinds = np.zeros((len(fresh), *self.begins.shape[1:]))  # Pr(kind, what was heard | region)
        self.moves[fresh], self.since[fresh] = -1, 0

    def hear(self, live: np.ndarray, spoke: np.ndarray, messages: np.ndarray, evidence: np.ndarray) -> None:
        """One move's message in each game, with its likelihood to a literal listener."""
        self.moves += live
        silent = (live & (self.since == 0)).nonzero()[0]
        last_search = np.clip(self.moves[silent] - 1, 0, len(self.begins) - 1)
        self.kinds[silent] = np.where(spoke[silent, None, None], self.begins[last_search], self.waits[last_search])

        games = (live & (spoke | (self.since > 0))).nonzero()[0]
        spoke, since = spoke[games, None], self.since[games, None]
        heard = np.where(spoke & (messages[games, None] < 0), UNKNOWN_WORDS, messages[games, None])
        chance = np.where(since == 0, 1, np.where(spoke, KEEPS_TALKING, 1 - KEEPS_TALKING))
        at_random = chance / np.where(spoke, self.messages, 1)
        gricebot = np.where(since < LONGEST, self.reports[np.minimum(since[:, 0], LONGEST - 1)] == heard, at_random)
        plain = chance * np.where(spoke, evidence[games] ** RATIONALITY / self.all_words, 1)
        kinds = self.kinds[games] * np.stack(np.broadcast_arrays(gricebot, plain, at_random), 1)
        self.kinds[games] = kinds / kinds.max((1, 2), keepdims=True)
        self.since[games] += 1

    @property
    def likelihood(self) -> np.ndarray:
        return self.kinds.sum(1) + 1e-12

    def may_be_gricebot(self, games: np.ndarray, cards: np.ndarray) -> np.ndarray:
        return self.kinds[games, 0, cards] > 0
