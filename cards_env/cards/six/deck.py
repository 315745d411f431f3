"""The 52 cards, and the subjects that a message can have: a card, a run of six, or a suit."""

import numpy as np

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")  # the ace is low
SUITS = ("clubs", "diamonds", "hearts", "spades")
RUN_LENGTH = 6
RUNS_A_SUIT = len(RANKS) - RUN_LENGTH + 1
CARDS, RUNS = len(SUITS) * len(RANKS), len(SUITS) * RUNS_A_SUIT
FIRST_RUN, FIRST_SUIT, SUBJECTS = CARDS, CARDS + RUNS, CARDS + RUNS + len(SUITS)  # card c is subject c

LOWEST = np.array([suit * len(RANKS) + low for suit in range(len(SUITS)) for low in range(RUNS_A_SUIT)])  # by run
# For each subject, its cards are those from FIRST_CARD up to, and not including, END_CARD.
FIRST_CARD = np.concatenate([np.arange(CARDS), LOWEST, np.arange(0, CARDS, len(RANKS))])
END_CARD = FIRST_CARD + np.repeat([1, RUN_LENGTH, len(RANKS)], [CARDS, RUNS, len(SUITS)])


def card(rank: int, suit: int) -> int:
    """Ranks count from 0, for the ace."""
    return suit * len(RANKS) + rank


def run(lowest_rank: int, suit: int) -> int:
    """The subject that is the run from this rank up."""
    return FIRST_RUN + suit * RUNS_A_SUIT + lowest_rank


def subject_name(subject: int) -> str:
    """Such as "7H", "hearts 4 to 9" or "hearts"."""
    suit, lowest = divmod(int(FIRST_CARD[subject]), len(RANKS))
    if subject < FIRST_RUN:
        return RANKS[lowest] + SUITS[suit][0].upper()
    return SUITS[suit] + (f" {RANKS[lowest]} to {RANKS[lowest + RUN_LENGTH - 1]}" if subject < FIRST_SUIT else "")
