"""SixCards in words."""

from typing import Any

import numpy as np

from cards_env.cards.six.deck import CARDS, subject_name
from cards_env.cards.six.game import DROP, FACE_DOWN, FACE_UP, MOVE_REWARD, PICK_UP, WAIT, SixCardsGame
from cards_env.cards.six.messages import AREAS, FETCH, HOLD, WHERE, Message, place_name
from cards_env.cards.six.reading import read
from cards_env.cards.six.scene import map_text, square_of, subject_in, words_heard
from cards_env.files.storage import Arrays
from cards_env.text import is_cut
from cards_env.views.replies import without_marks
from cards_env.views.text import SAY, TextView

RULES = """\
You and a partner are in a maze, in which the 52 playing cards lie on different squares. You win together as soon as \
your two hands hold six consecutive cards of one suit, such as 4H 5H 6H in one hand and 7H 8H 9H in the other. Any \
split between the hands will do. The ace is low: A 2 3 4 5 6 7 8 9 10 J Q K. The suits are C (clubs), D (diamonds), \
H (hearts) and S (spades). Win in as few moves as you can: each costs {cost:g} of the prize of 1, and after {limit} \
you lose.
You both move at the same time. A move is one step (up, down, left or right), "wait", "pick up" for the card on your \
square, "drop" and a card of yours, or one message. A hand holds {hand} cards. You can drop a card only on a square \
that has none. If you both pick up or drop on one square at once, a coin decides who does.
You know the walls. You see where cards lie within {sight} squares of you (rows plus columns, through walls too), but \
a card's face only from its own square. You never see your partner or its hand, and you do not block each other. Your \
map shows each square as you last saw it, so your partner may have moved a card since.
Row 0 is at the top, and column 0 at the left. On the map, ### is a wall, ~ is a square that you have not seen, . is \
empty, ? is a card whose face you have not seen, and [@] is you.
A place is a square, such as "row 3, column 12", or one of these areas:
{areas}
To send a message, write "say" and then a sentence. {language} These are the kinds of message:
say 7H is at row 3, column 12
say I hold 7H
say I am at top left
say I have searched left
say where is 7H
say let us collect hearts 4 to 9
say I will fetch 7H
say yes
say no
"Where is" also takes a run or a suit, and "let us collect" a suit. To have searched a place is to have seen all its \
squares, and the face of each card there."""
ENGLISH = "Your partner gets your very words, and one sentence may say up to four things."
STRUCTURED = "Your partner gets only its meaning. A sentence that is not exactly one message is no legal move."


class SixCardsTextView(TextView):
    game: SixCardsGame

    def rules(self) -> str:
        game, areas = self.game, []
        for name, mask in zip(AREAS, game.areas, strict=True):
            if len(squares := np.argwhere(mask.reshape(game.rows, game.columns))):
                (top, left), (bottom, right) = squares.min(0), squares.max(0)
                areas.append(f"{name}: rows {top} to {bottom}, columns {left} to {right}")
        return RULES.format(
            cost=-MOVE_REWARD, limit=game.max_cycles, hand=game.hand, sight=game.sight, areas="\n".join(areas),
            language=ENGLISH if game.english else STRUCTURED,
        )  # fmt: skip

    def describe(self, observation: Arrays) -> str:
        game = self.game
        squares, (row, column) = game.map(observation), square_of(game, observation)
        on = f"on {subject_name(squares[row, column] - FACE_UP)}" if squares[row, column] >= FACE_UP else "with no card"
        hand = ", ".join(map(subject_name, game.cards_held(observation))) or "nothing"
        facts = {
            "Cards that you have seen": self._places(observation, "seen_at"),
            "Cards whose faces you have not seen, as (row, column)": [
                f"({row}, {column})" for row, column in np.argwhere(squares == FACE_DOWN).tolist()
            ],
            "Cards that your partner has reported": self._places(observation, "heard_at"),
            "Your partner has said that it holds": self._cards(observation, "heard", HOLD),
            "Your partner will fetch": self._cards(observation, "heard", FETCH),
            "Your partner has asked for": self._cards(observation, "heard", WHERE),
            "Your partner has searched": self._areas(observation, "searched_heard"),
            "Your partner last said that it was at": self._named(game.field(observation, "partner_at")),
            "Your partner's latest proposal": self._proposal(observation, "proposal_heard"),
            "Your latest proposal": self._proposal(observation, "proposal_said"),
            "Cards that you have spoken of": _card_names(game.field(observation, "said")),
            "You have said that you will fetch": self._cards(observation, "said", FETCH),
        }
        lines = [map_text(squares, {(row, column): "[@]"}), f"You are at row {row}, column {column}, {on}."]
        lines += [f"You hold {hand}.", *(f"{name}: {'; '.join(items)}." for name, items in facts.items() if items)]
        return "\n".join(lines)

    def _named(self, pair: np.ndarray) -> list[str]:
        return [] if (place := self.game.place(pair)) is None else [place_name(place, self.game.columns)]

    def _places(self, observation: Arrays, field: str) -> list[str]:
        pairs, held = self.game.field(observation, field).reshape(CARDS, 2), self.game.cards_held(observation)
        cards = (card for card in range(CARDS) if card not in held)
        return [f"{subject_name(card)} at {place}" for card in cards for place in self._named(pairs[card])]

    def _cards(self, observation: Arrays, field: str, act: int) -> list[str]:
        is_open = (self.game.field(observation, field) == act) & (self.game.field(observation, "held") == 0)
        return _card_names(is_open)

    def _areas(self, observation: Arrays, field: str) -> list[str]:
        return [AREAS[area] for area in self.game.field(observation, field).nonzero()[0]]

    def _proposal(self, observation: Arrays, field: str) -> list[str]:
        return [] if (subject := subject_in(self.game, observation, field)) is None else [subject_name(subject)]

    def moves(self, observation: Arrays) -> dict[str, int]:
        """Messages are not among them."""
        names = dict(enumerate(self.game.action_names()[: PICK_UP + 1]))
        names |= {DROP + k: f"drop {subject_name(card)}" for k, card in enumerate(self.game.cards_held(observation))}
        return {name: action for action, name in names.items() if observation["action_mask"][action]}

    def legal(self, observation: Arrays) -> str:
        return f'Legal moves: {", ".join(self.moves(observation))}, or "say" and then a sentence.'

    def news(self, observation: Arrays) -> str:
        return words_heard(self.game, observation)

    def meaning(self, text: str, observation: Arrays) -> list[Message]:
        """What the game reads in this seat's text, given the card and the suit that are being talked about."""
        card, suit = (number - 1 if number else None for number in self.game.field(observation, "topic").tolist())
        return read(text, self.game.rows, self.game.columns, card, suit)

    def action(self, answer: str, observation: Arrays) -> Any:
        if not (speech := SAY.fullmatch(answer)):
            return self.named_move(answer, observation)
        if not (text := without_marks(speech[1])) or is_cut(text):
            return None
        if self.game.english:
            return text
        messages = self.meaning(text, observation)
        return self.game.say(messages[0]) if len(messages) == 1 else None

    def idle(self, observation: Arrays) -> int:
        return WAIT


def _card_names(mask: np.ndarray) -> list[str]:
    return list(map(subject_name, mask.nonzero()[0].tolist()))
