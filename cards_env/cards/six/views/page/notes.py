"""What one player believes about each card. Where its eyes and its partner's words differ, the later one counts."""

from dataclasses import dataclass

import numpy as np

from cards_env.cards.six.deck import CARDS, END_CARD, FIRST_CARD, FIRST_RUN, subject_name
from cards_env.cards.six.game import EMPTY, FACE_DOWN, FACE_UP, SixCardsGame
from cards_env.cards.six.messages import AM_AT, AT, COLLECT, FETCH, FIRST_SQUARE, HOLD, NO, WHERE, YES, Message
from cards_env.cards.six.scene import square_of
from cards_env.files.storage import Arrays
from cards_env.views.page import Json

PLACE_HOLDS_FOR = 10  # moves, after which a partner that said where it was could be anywhere


@dataclass
class Note:
    state: str = "unknown"  # or "mine", "partner", "seen", "heard", or "gone" from where it was
    place: int | None = None  # of a card that is seen or heard
    fetcher: str | None = None  # "me" or "partner"
    told: bool = False  # whether the partner knows, from this player, where the card now is
    asked: bool = False  # by the partner, and not yet answered


class Notes:
    def __init__(self, game: SixCardsGame) -> None:
        self.game, self.cards = game, [Note() for _ in range(CARDS)]
        self.proposal: Json | None = None  # the latest
        self.partner_at: int | None = None  # as it has said, until that is too long ago
        self.moves_since = 0

    def take_in(self, message: Message, mine: bool) -> None:
        act, subject, place = message
        if act == COLLECT:
            self._propose(subject, mine)
        elif act in (YES, NO):
            if self.proposal and self.proposal["mine"] != mine and self.proposal["answer"] is None:
                self.proposal = self.proposal | {"answer": act == YES}
        elif act == AM_AT and not mine:
            self.partner_at, self.moves_since = place, 0
        elif act in (AT, HOLD, FETCH, WHERE) and subject < FIRST_RUN:
            self._about_card(self.cards[subject], act, place, mine)

    def _propose(self, subject: int, mine: bool) -> None:
        last = self.proposal
        if last and last["subject"] == subject:
            self.proposal = last | {"answer": True} if last["mine"] != mine else last
            return
        cards = list(range(FIRST_CARD[subject], END_CARD[subject]))
        self.proposal = {
            "subject": subject,
            "name": subject_name(subject),
            "cards": cards,
            "mine": mine,
            "answer": None,
        }
        for card, note in enumerate(self.cards):
            if card not in cards:
                note.fetcher, note.asked = None, False

    def _about_card(self, note: Note, act: int, place: int, mine: bool) -> None:
        if act == FETCH:
            note.fetcher = "me" if mine else "partner"
        elif act == WHERE:
            note.asked |= not mine
        elif mine:
            note.told, note.asked = True, False
        elif act == HOLD:
            note.state, note.place, note.fetcher, note.asked = "partner", None, None, False
        else:
            if note.state != "seen" or note.place is None or not self._includes(place, note.place):
                for other in self.cards:
                    if other.place == place >= FIRST_SQUARE:  # a square has one card
                        other.state, other.place = "gone", None
                note.state, note.place = "heard", place
            note.told, note.asked = True, False

    def _includes(self, place: int, square: int) -> bool:
        return place == square or (place < FIRST_SQUARE and bool(self.game.areas[place, square - FIRST_SQUARE]))

    def look(self, observation: Arrays) -> None:
        """Follows the messages of each move."""
        self.moves_since += 1
        if self.moves_since > PLACE_HOLDS_FOR:
            self.partner_at = None
        game, here = self.game, square_of(self.game, observation)
        squares, in_sight, held = game.map(observation), self._in_sight(observation), game.cards_held(observation)
        for card, note in enumerate(self.cards):
            if card in held:
                note.told &= note.state == "mine"
                note.state, note.place, note.fetcher = "mine", None, None
            elif squares[here] == FACE_UP + card:
                note.told &= note.place == game.square(*here)
                note.state, note.place = "seen", game.square(*here)
            elif note.place is not None and (square := note.place - FIRST_SQUARE) >= 0:
                is_empty = in_sight.flat[square] and squares.flat[square] <= EMPTY
                if is_empty or note.place == game.square(*here):
                    note.state, note.place = "gone", None

    def ground(self, observation: Arrays) -> list[int]:
        """The map without faces. A card that is out of sight, and has since been reported elsewhere, is left out."""
        squares, in_sight = self.game.map(observation).ravel().tolist(), self._in_sight(observation).ravel()
        for square, code in enumerate(squares):
            if code >= FACE_UP:
                has_moved = self.cards[code - FACE_UP].place != FIRST_SQUARE + square and not in_sight[square]
                squares[square] = EMPTY if has_moved else FACE_DOWN
        return squares

    def _in_sight(self, observation: Arrays) -> np.ndarray:
        (row, column), (down, across) = square_of(self.game, observation), np.indices(self.game.map(observation).shape)
        return np.asarray(abs(down - row) + abs(across - column) <= self.game.sight)
