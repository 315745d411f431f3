"""What a partner's words and silences say about the card, and about the kind of partner that it is."""

import numpy as np

from cards_agents.cards.grice.partners import Kinds

NOISY = 0.03  # the share of partners whose words mean nothing
KEEPS_TALKING = 0.6  # how often a partner other than GriceBot speaks on a move, once it has begun
UNTIMED = 0.5  # the chance that a plain speaker's first word is not timed by ListenerBot's search
OPENING = 4  # moves of a GriceBot's advice that are expected
SLIP = 0.01  # the weight, against a word of that opening, of a word that is not in it


class Hearing:
    """A partner who is honest says nothing of the card until it finds it.

    So its silence rules out the regions that it has searched, and the time of its first word points to the region that
    it has just searched. Another GriceBot's opening is known, and is heard as if drawn from a bag: which words it has,
    and how often, has a meaning, but their order has none. A word left out rules out the regions that call for it.
    """

    def __init__(self, likelihood: np.ndarray, words: np.ndarray, finds: list[np.ndarray], kinds: Kinds) -> None:
        """`words` are `Advice.words`. `finds` are `Timelines.finds` for GriceBot and for ListenerBot."""
        gricebot, listener = finds
        self.messages, self.all_words = len(likelihood), (likelihood * likelihood).sum(0)
        tokens = np.append(np.arange(self.messages), -1)
        self.openings = (words[..., :OPENING, None] == tokens).sum(2).transpose(1, 2, 0)  # (moves, words, regions)
        anywhere = np.broadcast_to((gricebot + listener).mean(0) / 2 + 0.005, gricebot.shape)
        plain = (1 - UNTIMED) * listener + UNTIMED * anywhere
        begins = [kinds.gricebot * gricebot, kinds.speaker * plain, NOISY * sum(kinds) * anywhere]
        self.begins = np.array(begins).transpose(2, 0, 1)
        self.waits = self.begins[::-1].cumsum(0)[::-1] - self.begins  # both are (moves, kinds, regions)
        self.waits[:, -1] += kinds.listener  # silence from ListenerBot says no more than noise does
        self.moves = np.zeros(0, np.int64)

    def reset(self, fresh: np.ndarray) -> None:
        if len(fresh) != len(self.moves):
            self.moves, self.since = np.zeros((2, len(fresh)), np.int64)  # played in all; heard since its first word
            self.counts = np.zeros((len(fresh), self.messages + 1), np.int64)  # of each word, and last of silence
            self.kinds = np.zeros((len(fresh), *self.begins.shape[1:]))  # Pr(kind, what was heard | region)
        self.moves[fresh], self.since[fresh], self.counts[fresh] = -1, 0, 0

    def hear(self, live: np.ndarray, spoke: np.ndarray, messages: np.ndarray, evidence: np.ndarray) -> None:
        """One move in each game: whether the partner said where the card is, and what `CardsGame.hear` returns."""
        self.moves += live
        silent = (live & (self.since == 0)).nonzero()[0]
        last_search = np.clip(self.moves[silent] - 1, 0, len(self.begins) - 1)
        self.kinds[silent] = np.where(spoke[silent, None, None], self.begins[last_search], self.waits[last_search])

        games = (live & (spoke | (self.since > 0))).nonzero()[0]
        spoke, since, heard = spoke[games, None], self.since[games, None], messages[games]
        found_on = np.clip(self.moves[games] - self.since[games] - 1, 0, len(self.openings) - 1)
        left = np.maximum(self.openings[found_on, heard] - self.counts[games, heard, None], 0)
        drawn = (left + SLIP) / (np.maximum(OPENING - since, 0) + SLIP * (self.messages + 1))
        is_other_talk = spoke & (heard[:, None] < 0)  # none of the game's messages
        gricebot, chance = np.where(is_other_talk, 0, drawn), np.where(spoke, KEEPS_TALKING, 1 - KEEPS_TALKING)
        plain = chance * np.where(spoke, evidence[games] * evidence[games] / self.all_words, 1)
        at_random = np.where(is_other_talk, plain.mean(1, keepdims=True), chance / np.where(spoke, self.messages, 1))
        kinds = self.kinds[games] * np.stack(np.broadcast_arrays(gricebot, plain, at_random), 1)
        self.kinds[games] = kinds / kinds.max((1, 2), keepdims=True)
        self.since[games] += 1
        self.counts[games, heard] += 1

    @property
    def likelihood(self) -> np.ndarray:
        return self.kinds.sum(1) + 1e-12
