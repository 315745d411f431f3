"""What a partner's words and silences say about the card, when it is not known what kind of partner it is."""

import numpy as np

from cards_agents.cards.grice.wording import LONGEST

FELLOW, PLAIN, NOISY = 0.9, 0.09, 0.01  # prior chances: another GriceBot, a plain honest speaker, and anyone else
KEEPS_TALKING = 0.6  # how often those last two speak on a move, once they have begun
UNKNOWN_WORDS = -2  # talk that is none of the game's messages


class Hearing:
    """A fellow says nothing until it finds the card, and then its report for that region, once.

    So its silence rules out the regions that it has searched, the time of its first word points to the region that it
    has just searched, and a word that it leaves out rules out the regions whose report has that word.
    """

    def __init__(self, reports: np.ndarray, found_on: np.ndarray, messages: int) -> None:
        """`found_on` is Pr(a fellow finds the card on this move | region), (regions, moves); later moves are as its last."""
        self.reports, self.found_on, self.messages = reports.T, found_on.T, messages
        self.found_after = 1 - self.found_on.cumsum(0) + self.found_on[-1]
        self.moves = np.zeros(0, np.int64)

    def reset(self, fresh: np.ndarray) -> None:
        if len(fresh) != len(self.moves):
            self.moves, self.since = np.zeros((2, len(fresh)), np.int64)  # played in all; heard since its first word
            self.fellow, self.plain = np.zeros(
                (2, len(fresh), self.reports.shape[1])
            )  # Pr(kind, what was heard | region)
            self.noisy = np.zeros((len(fresh), 1))
        self.moves[fresh], self.since[fresh] = -1, 0

    def hear(self, live: np.ndarray, messages: np.ndarray, evidence: np.ndarray) -> None:
        """One move's message in each game, with its likelihood to a literal listener."""
        self.moves += live
        spoke = evidence[:, 0] != 1
        silent = (live & (self.since == 0)).nonzero()[0]
        last_search = np.clip(self.moves[silent] - 1, 0, len(self.found_on) - 1)
        timing = np.where(spoke[silent, None], self.found_on[last_search], self.found_after[last_search].clip(0))
        self.fellow[silent] = FELLOW * timing
        usual = timing.mean(1, keepdims=True) + 0.01  # others begin to talk when fellows do, but wherever the card is
        self.plain[silent], self.noisy[silent] = PLAIN * usual, NOISY * usual

        games = (live & (spoke | (self.since > 0))).nonzero()[0]
        spoke, since = spoke[games, None], self.since[games, None]
        heard = np.where(spoke & (messages[games, None] < 0), UNKNOWN_WORDS, messages[games, None])
        chance = np.where(since == 0, 1, np.where(spoke, KEEPS_TALKING, 1 - KEEPS_TALKING))
        at_random = chance / np.where(spoke, self.messages, 1)
        reported = self.reports[np.minimum(since[:, 0], LONGEST - 1)] == heard
        fellow = self.fellow[games] * np.where(since < LONGEST, reported, at_random)
        plain, noisy = self.plain[games] * chance * evidence[games], self.noisy[games] * at_random
        scale = (fellow + plain).max(1, keepdims=True) + noisy
        self.fellow[games], self.plain[games], self.noisy[games] = fellow / scale, plain / scale, noisy / scale
        self.since[games] += 1

    @property
    def likelihood(self) -> np.ndarray:
        return self.fellow + self.plain + self.noisy + 1e-12
