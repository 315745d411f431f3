"""The public description of a reference game, and the reading of its observations."""

from math import isqrt
from typing import Any

import numpy as np
from gymnasium import spaces

from cards_env.core.game import Game
from cards_env.errors import InputError, whole_number
from cards_env.files.storage import Arrays
from cards_env.reference.colors import hsl_to_rgb
from cards_env.text import WIDTH, decode

SPEAKER, LISTENER = "speaker_0", "listener_0"
OBJECTS = 3
CELLS = {"color": 1, "grid": 9}
HSL_RANGE = (360, 100, 100)


class ReferenceGame(Game):
    """The speaker sees the objects and the target, and sends a message. The listener sees the objects and picks."""

    seats = (SPEAKER, LISTENER)
    turns = ((SPEAKER,), (LISTENER,))
    max_cycles = 1
    outcome = "success"
    secrets: int = OBJECTS
    prose = "cards_env.reference.text_view:ReferenceTextView"

    def __init__(self, name: str, kind: str, symbols: int | None = None, message_length: int | None = None) -> None:
        self.name = name
        self.kind = kind
        self.cells = CELLS[kind]
        speech: spaces.Discrete | spaces.MultiDiscrete
        if symbols is None:
            if message_length is not None:
                raise InputError(f"message_length goes with symbols=K. A text message has up to {WIDTH} bytes.")
            self.symbols, self.message_length = None, WIDTH
            speech = spaces.MultiDiscrete(np.full(WIDTH, 256))
            message = spaces.Box(0, 255, (WIDTH,), np.uint8)
        else:
            self.symbols = symbols = whole_number("symbols", symbols, 1, 4096)
            length = whole_number("message_length", 1 if message_length is None else message_length, 1, 64)
            self.message_length = length
            speech = spaces.Discrete(symbols) if length == 1 else spaces.MultiDiscrete(np.full(length, symbols))
            message = spaces.Box(0, 1, (length * symbols,), np.uint8)  # one-hot, so that silence is all zeros
        both: dict[str, Any] = {
            "objects": spaces.Box(0, 1, (OBJECTS * self.cells * 3,), np.float32),
            "my_turn": spaces.Box(0, 1, (1,), np.uint8),
        }
        self.observation_spaces = {
            SPEAKER: spaces.Dict(both | {"target": spaces.Box(0, 1, (OBJECTS,), np.uint8)}),
            LISTENER: spaces.Dict(both | {"message": message}),
        }
        self.action_spaces = {SPEAKER: speech, LISTENER: spaces.Discrete(OBJECTS)}

    @property
    def identity(self) -> tuple[object, ...]:
        return self.symbols, self.message_length

    def contexts(self, observations: Arrays) -> np.ndarray:
        """The objects in this seat's order, as HSL integers: (..., 3, 3) for colours, (..., 3, 9, 3) for grids."""
        scaled = observations["objects"]
        shape = (OBJECTS, 3) if self.cells == 1 else (OBJECTS, self.cells, 3)
        return np.rint(scaled.reshape(*scaled.shape[:-1], *shape) * np.array(HSL_RANGE, np.float32)).astype(np.int16)

    def targets(self, observations: Arrays) -> np.ndarray:
        """The target's position in the speaker's order."""
        return observations["target"].argmax(-1)

    def texts(self, observations: Arrays) -> Any:
        """What the listener has heard: a text, or a list of them for a batch."""
        return decode(observations["message"])

    def heard(self, observation: Arrays) -> str:
        """What the listener of one round has heard, on one line: a text, or the numbers of symbols."""
        if self.symbols:
            return " ".join(map(str, observation["message"].nonzero()[0] % self.symbols))
        return " ".join(self.texts(observation).split())

    def rgb(self, observation: Arrays) -> np.ndarray:
        """The objects of one round, as uint8 (objects, rows, columns, 3)."""
        side = isqrt(self.cells)
        return np.rint(255 * hsl_to_rgb(self.contexts(observation))).astype(np.uint8).reshape(OBJECTS, side, side, 3)
