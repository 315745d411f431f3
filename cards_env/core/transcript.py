"""What one seat said in a batch of games. Each distinct message is kept once, so long games take little memory."""

import numpy as np

SILENCE = 0


class Transcript:
    """Messages are numbered from 1, in the order in which they first come. `example` is a batch of `Rules.spoken`."""

    def __init__(self, example: np.ndarray) -> None:
        self.turns = np.zeros(len(example), np.int64)  # how many the seat has had in each game
        self._said = np.zeros((8, len(example)), np.int32)
        self._kind, self._width = example.dtype, example.shape[1]
        self._as_bytes = np.dtype(f"S{self._width * example.itemsize}")  # which leaves out a message's final zeros
        self._numbers, self._messages = {b"": SILENCE}, [b""]

    @property
    def said(self) -> np.ndarray:
        """(turns, games): the number of the message on each of the seat's turns."""
        return self._said[: self.turns.max()]

    def add(self, messages: np.ndarray, games: np.ndarray) -> np.ndarray:
        """Takes down a turn in the games with these indices, and returns the numbers of their messages."""
        rows = np.ascontiguousarray(messages[games], self._kind).view(self._as_bytes).ravel().tolist()
        for row in dict.fromkeys(rows):
            if row not in self._numbers:
                self._numbers[row] = len(self._messages)
                self._messages.append(row)
        numbers = np.fromiter(map(self._numbers.__getitem__, rows), np.int32, len(rows))
        if self.turns.max() == len(self._said):
            self._said = np.vstack([self._said, np.zeros_like(self._said)])
        self._said[self.turns[games], games] = numbers
        self.turns[games] += 1
        return numbers

    def rows(self, numbers: np.ndarray) -> np.ndarray:
        """The messages with these numbers, as rows of `Rules.spoken`."""
        messages = list(map(self._messages.__getitem__, numbers.tolist()))
        return np.array(messages, self._as_bytes).view(self._kind).reshape(-1, self._width)
