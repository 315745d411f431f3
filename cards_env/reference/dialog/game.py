"""The public description of a dialog game, and the reading of its conversations."""

from typing import Any

import numpy as np
from gymnasium import spaces

from cards_env.core.spaces import SayOrDo
from cards_env.errors import real_number, whole_number
from cards_env.files.storage import Arrays
from cards_env.reference.game import LISTENER, MAX_COST, SPEAKER, ReferenceGame
from cards_env.text import WIDTH, decode

MAX_QUESTIONS = 9


class DialogGame(ReferenceGame):
    """The speaker describes the target. The listener picks an object, or first asks questions, which cost reward.

    Each seat's observation holds the whole conversation: its own words as it said them, and its partner's as it heard
    them. The methods that read an observation also take a batch of them, and then return a list or an array.
    """

    outcome = "reward"
    judged_by_description = True
    prose = "cards_env.reference.dialog.text_view:DialogTextView"

    def __init__(
        self, name: str, kind: str, objects: int, speaker_sees: str, questions: int, question_cost: float
    ) -> None:
        super().__init__(name, kind, objects=objects, speaker_sees=speaker_sees)
        self.questions = whole_number("questions", questions, 0, MAX_QUESTIONS)
        self.question_cost = real_number("question_cost", question_cost, 0, MAX_COST)
        self.max_cycles = 1 + self.questions
        numbers = range(1, self.max_cycles)
        self.text_fields = ["description", *(f"{part}_{n}" for n in numbers for part in ("question", "answer"))]
        talk = {field: spaces.Box(0, 255, (WIDTH,), np.uint8) for field in ["message", *self.text_fields]}
        talk["questions_left"] = spaces.Box(0, max(self.questions, 1), (1,), np.uint8)  # checkers refuse equal bounds
        talk["turns"] = spaces.Box(0, len(self.text_fields), (1,), np.uint8)  # how many of those texts have been said
        mask = {"action_mask": spaces.Box(0, 1, (self.objects + 1,), np.int8)}
        self.observation_spaces = {
            seat: spaces.Dict(dict(self.observation_spaces[seat]) | talk | more)
            for seat, more in [(SPEAKER, {}), (LISTENER, mask)]
        }
        self.action_spaces[LISTENER] = SayOrDo(self.objects)

    @property
    def identity(self) -> tuple[object, ...]:
        return self.objects, self.speaker_sees, self.questions

    def questions_left(self, observations: Arrays) -> np.ndarray:
        return observations["questions_left"][..., 0].astype(np.int64)

    def questions_asked(self, observations: Arrays) -> np.ndarray:
        """On the speaker's turn, 0 means that it should describe, and more that it should answer."""
        return self.questions - self.questions_left(observations)

    def descriptions(self, observations: Arrays) -> Any:
        """The speaker's first message."""
        return decode(observations["description"])

    def conversations(self, observations: Arrays) -> Any:
        """The texts so far: the description, and then questions and answers in turn. Silence is an empty text."""
        counts = observations["turns"][..., 0]
        columns = [decode(observations[field]) for field in self.text_fields]
        if counts.ndim == 0:
            return columns[:counts]
        return [list(texts[:count]) for count, texts in zip(counts.tolist(), zip(*columns, strict=True), strict=True)]

    def exchanges(self, observations: Arrays) -> Any:
        """The (question, answer) pairs that are complete."""
        return self._each(observations, lambda texts: list(zip(texts[1::2], texts[2::2], strict=False)))

    def latest_questions(self, observations: Arrays) -> Any:
        """The last question asked, or an empty text before the first."""
        return self._each(observations, lambda texts: ["", *texts[1::2]][-1])

    def _each(self, observations: Arrays, read: Any) -> Any:
        found = self.conversations(observations)
        return read(found) if observations["turns"].ndim == 1 else list(map(read, found))
