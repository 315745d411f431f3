"""SixCards on the play page: the maze, a table of what is known of each card, and a chat."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from cards_env.cards.six.deck import CARDS
from cards_env.cards.six.game import DROP, FACE_UP, PICK_UP, SPEAK, SixCardsGame
from cards_env.cards.six.messages import AREAS, COLLECT, MOST_IN_A_TEXT, WHERE, Message
from cards_env.cards.six.scene import square_of
from cards_env.cards.six.views.page.notes import Notes
from cards_env.cards.six.views.text_view import SixCardsTextView
from cards_env.errors import InputError
from cards_env.files.storage import Arrays
from cards_env.views.page import Json, Page


class SixCardsPage(Page):
    """The browser sends a message as text, and any other move as its number. A square is row × columns + column."""

    screen = Path(__file__).parent
    preferred_options: ClassVar[Json] = {"english": True}
    game: SixCardsGame
    words: SixCardsTextView

    def __init__(self, game: SixCardsGame, seat: str) -> None:
        super().__init__(game, seat)
        self.notes, self.moves = Notes(game), -1
        self.chat: list[Json] = []
        self.missed = False  # whether the partner has just got in first, to pick up or to drop

    def see(self, observation: Arrays, move: int | str | None, partner_spoke: bool) -> None:
        self.moves += 1
        self.missed = (
            isinstance(move, int)
            and (move == PICK_UP or move >= DROP)
            and bool(self.observation["action_mask"][move])
            and self.game.cards_held(observation) == self.game.cards_held(self.observation)
        )
        if isinstance(move, str):
            self._add_line(move, self.words.meaning(move, self.observation)[:MOST_IN_A_TEXT], mine=True)
        self.observation = observation
        if heard := self.words.news(observation):
            self._add_line(heard, self.game.just_heard(observation), mine=False)
        self.notes.look(observation)

    def _add_line(self, text: str, messages: list[Message], mine: bool) -> None:
        for message in messages:
            self.notes.take_in(message, mine)
        line = {"mine": mine, "move": self.moves, "text": text, "acts": list(map(self.game.words, messages))}
        self.chat.append(line | {"wantsAnswer": not mine and any(each.act in (WHERE, COLLECT) for each in messages)})

    def view(self) -> Json:
        game, seen = self.game, self.observation
        return {
            "rows": game.rows,
            "columns": game.columns,
            "areas": [[name, mask.nonzero()[0].tolist()] for name, mask in zip(AREAS, game.areas, strict=True)],
            "ground": self.notes.ground(seen),
            "here": self._number(square_of(game, seen)),
            "cards": list(map(asdict, self.notes.cards)),
            "proposal": self.notes.proposal,
            "partnerAt": self.notes.partner_at,
            "searched": [AREAS[area] for area in game.field(seen, "searched_heard").nonzero()[0]],
            "actions": self.words.moves(seen),
            "missed": self.missed,
            "chat": self.chat.copy(),
            "moves": self.moves,
            "limit": game.max_cycles,
            "hand": game.hand,
            "sight": game.sight,
            "english": game.english,
        }

    def _number(self, square: tuple[int, int]) -> int:
        return square[0] * self.game.columns + square[1]

    def action(self, move: int | str) -> Any:
        if not isinstance(move, str):
            if SPEAK < move < DROP:
                raise InputError("Send a message as text.")
            return move
        if (action := self.words.action(f"say {move}", self.observation)) is None and not self.game.english:
            raise InputError("Without English, a text must be exactly one message, such as “I hold 7H”.")
        return move if self.game.english else action

    def see_hidden(self, rules: Any, belief: list[float] | None) -> None:
        scene, order = rules.scene(0), 1 if self.seat == self.game.seats[0] else -1
        squares, lying = scene.map.ravel(), np.full(CARDS, -1)
        lying[squares[squares >= FACE_UP] - FACE_UP] = np.flatnonzero(squares >= FACE_UP)
        players = list(map(self._number, scene.players))[::order]
        frame = {"players": players, "hands": scene.hands[::order], "lying": lying.tolist()}
        self.frames.append(frame | {"proposal": self.notes.proposal})
