"""One moment of a round, as a spectator or one seat knows it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scene:
    """What the viewer does not know is None."""

    rgb: np.ndarray  # uint8 (objects, rows, columns, 3)
    target: int | None
    heard: str | None
    picked: int | None
    talk: Sequence[str] = ()  # in a dialog: the speaker's and the listener's texts in turn
    most_turns: int = 0  # that `talk` can come to have

    def lines(self) -> list[tuple[str, str]]:
        """Each turn of the talk, as who spoke and the words on one line."""
        return [(("speaker", "listener")[turn % 2], " ".join(text.split())) for turn, text in enumerate(self.talk)]

    def caption(self, position: int) -> str:
        return ", ".join(["target"] * (position == self.target) + ["picked"] * (position == self.picked))

    def text(self) -> str:
        block = " " * (15 // self.rgb.shape[1])
        rows = [
            "   ".join("".join(f"\x1b[48;2;{r};{g};{b}m{block}" for r, g, b in cells) + "\x1b[0m" for cells in row)
            for row in self.rgb.swapaxes(0, 1)
        ]
        captions = " ".join(f"{position} {self.caption(position):<15}" for position in range(len(self.rgb)))
        heard = [] if self.heard is None else [("heard", self.heard)]
        return "\n".join([*rows, captions.rstrip(), *(f"{who}: {text!r}" for who, text in heard + self.lines())])
