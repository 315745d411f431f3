"""One moment of a round, as a spectator or one seat knows it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scene:
    """What the viewer does not know is None."""

    rgb: np.ndarray  # uint8 (objects, rows, columns, 3)
    target: int | None
    heard: str | None
    picked: int | None

    def caption(self, position: int) -> str:
        return ", ".join(["target"] * (position == self.target) + ["picked"] * (position == self.picked))

    def text(self) -> str:
        block = " " * (15 // self.rgb.shape[1])
        rows = [
            "   ".join("".join(f"\x1b[48;2;{r};{g};{b}m{block}" for r, g, b in cells) + "\x1b[0m" for cells in row)
            for row in self.rgb.swapaxes(0, 1)
        ]
        captions = " ".join(f"{position} {self.caption(position):<15}" for position in range(len(self.rgb)))
        return "\n".join([*rows, captions.rstrip(), *[f"heard: {self.heard!r}"] * (self.heard is not None)])
