"""The public description of SixCards: its actions, and how to read an observation."""

from typing import Any

import numpy as np
from gymnasium import spaces

from cards_env.cards.board import Board
from cards_env.cards.six.deck import CARDS, RUN_LENGTH, SUBJECTS, SUITS
from cards_env.cards.six.messages import ACTS, AREAS, FIRST_SQUARE, MOST_IN_A_TEXT, Message, area_masks, message_words
from cards_env.core.game import MAX_CYCLES, Game
from cards_env.core.spaces import Factored
from cards_env.errors import one_of, whole_number
from cards_env.files.storage import Arrays
from cards_env.text import WIDTH

SEATS = ("player_0", "player_1")
WIN, MOVE_REWARD = 1.0, -0.002
MOST_SIGHT = 500

# The first number of an action. SPEAK + act says a message, and DROP + k drops the k-th lowest card in the hand.
UP, DOWN, LEFT, RIGHT, WAIT, PICK_UP = range(6)
SPEAK = PICK_UP
DROP = SPEAK + len(ACTS)

WALL, UNSEEN, EMPTY, FACE_DOWN, FACE_UP = range(5)  # on a player's map; card c is FACE_UP + c

# Where each field of an observation begins. A place is two numbers: 1 + its row and 1 + its column, or else 0 and
# 1 + its area. A card or a subject is 1 + its number. Zeros stand for none.
SQUARE, CLOCK, PROPOSAL_HEARD, PROPOSAL_SAID, TOPIC, TOPIC_SUIT, PARTNER_AT, JUST_HEARD = 0, 2, 3, 4, 5, 6, 7, 9
SEARCHED_HEARD = JUST_HEARD + 4 * MOST_IN_A_TEXT
SEARCHED_SAID = SEARCHED_HEARD + len(AREAS)
HELD, SEEN_AT, HEARD, HEARD_AT, SAID, MAP = (SEARCHED_SAID + len(AREAS) + n * CARDS for n in (0, 1, 3, 4, 6, 7))


class SixCardsGame(Game):
    """Two players explore a maze, and win when their hands hold six consecutive cards of one suit."""

    seats = SEATS
    turns = (SEATS,)
    outcome = "moves"
    prose = "cards_env.cards.six.views.text_view:SixCardsTextView"
    talk_shares = (
        ("true", "true", "statements"),
        ("new to the hearer", "new", "statements"),
        ("about the run collected", "relevant", "reports"),
        ("questions answered", "answered", "questions"),
    )

    def __init__(
        self,
        name: str,
        shape: tuple[int, int],
        board: Board | None,
        mazes: str,
        hand: int,
        sight: int,
        english: bool,
        max_cycles: int,
    ) -> None:
        one_of("english", english, (False, True))
        self.name, self.board, self.mazes, self.english = name, board, mazes, bool(english)
        self.rows, self.columns = rows, columns = shape
        self.hand = whole_number("hand", hand, RUN_LENGTH // 2, RUN_LENGTH)
        self.sight = whole_number("sight", sight, 0, MOST_SIGHT)
        self.max_cycles = whole_number("max_cycles", max_cycles, 1, MAX_CYCLES)
        self.areas = area_masks(rows, columns)

        place = [rows, max(columns, len(AREAS))]
        highs = {
            "square": [rows - 1, columns - 1],
            "clock": [255],
            "proposal_heard": [SUBJECTS],
            "proposal_said": [SUBJECTS],
            "topic": [CARDS, len(SUITS)],
            "partner_at": place,
            "just_heard": [len(ACTS) - 1, SUBJECTS, *place] * MOST_IN_A_TEXT,
            "searched_heard": [1] * len(AREAS),
            "searched_said": [1] * len(AREAS),
            "held": [1] * CARDS,
            "seen_at": place * CARDS,
            "heard": [len(ACTS) - 1] * CARDS,
            "heard_at": place * CARDS,
            "said": [len(ACTS) - 1] * CARDS,
            "map": [FACE_UP + CARDS - 1] * (rows * columns),
        }
        ends = np.cumsum([len(high) for high in highs.values()]).tolist()
        self.fields = {name: slice(end - len(high), end) for (name, high), end in zip(highs.items(), ends, strict=True)}
        boxes: dict[str, Any] = {
            "observation": spaces.Box(
                0, np.maximum(np.concatenate(list(highs.values())), 1).astype(np.uint8), dtype=np.uint8
            ),
            "action_mask": spaces.Box(0, 1, (DROP + self.hand,), np.int8),
        }
        if english:
            boxes["message"] = spaces.Box(0, 255, (WIDTH,), np.uint8)
        self.observation_spaces = {seat: spaces.Dict(boxes) for seat in SEATS}
        choices = [DROP + self.hand, SUBJECTS, FIRST_SQUARE + rows * columns]
        self.action_spaces = {seat: Factored(choices) for seat in SEATS}
        # Where each card lies, as a place, or else 0 and 1 + the seat that holds it.
        self.hidden_space = spaces.Box(0, np.array(place * CARDS, np.uint8), dtype=np.uint8)

    @property
    def identity(self) -> tuple[object, ...]:
        """The walls are in the observation, so a policy plays any maze of the same frame."""
        return self.rows, self.columns, self.hand, self.sight, self.english

    def field(self, observations: Arrays, name: str) -> np.ndarray:
        return observations["observation"][..., self.fields[name]]

    def map(self, observations: Arrays) -> np.ndarray:
        """(..., rows, columns): WALL, UNSEEN, EMPTY, FACE_DOWN, or FACE_UP + a card, as each square was last seen."""
        flat = self.field(observations, "map")
        return flat.reshape(*flat.shape[:-1], self.rows, self.columns)

    def cards_held(self, observation: Arrays) -> list[int]:
        """Lowest first, which is the order of the actions that drop them."""
        return np.flatnonzero(self.field(observation, "held")).tolist()

    def square(self, row: int, column: int) -> int:
        """The place that is this square."""
        row, column = whole_number("row", row, 0, self.rows - 1), whole_number("column", column, 0, self.columns - 1)
        return FIRST_SQUARE + row * self.columns + column

    def place(self, pair: np.ndarray) -> int | None:
        """The place that two numbers of an observation stand for."""
        row, column = pair.tolist()
        return self.square(row - 1, column - 1) if row else column - 1 if column else None

    def say(self, message: Message) -> np.ndarray:
        """The action that sends this message."""
        return np.array([SPEAK + message.act, message.subject, message.place])

    def just_heard(self, observation: Arrays) -> list[Message]:
        """What the partner said on the last move. In English, it is what the game has read in the text."""
        rows = self.field(observation, "just_heard").reshape(-1, 4)
        return [Message(int(row[0]), max(int(row[1]) - 1, 0), self.place(row[2:]) or 0) for row in rows if row[0]]

    def words(self, message: Message) -> str:
        return message_words(message, self.columns)

    def action_names(self) -> list[str]:
        """For each value of an action's first number."""
        drops = [f"drop {place + 1}" for place in range(self.hand)]
        return ["up", "down", "left", "right", "wait", "pick up", *(f"say {act}" for act in ACTS[1:]), *drops]
