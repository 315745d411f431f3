"""The render modes, for every view."""

from typing import Any

import numpy as np

from cards_env.core.game import Rules
from cards_env.errors import one_of
from cards_env.views.text import text_view

METADATA: dict[str, Any] = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 4}
SPECTATOR = "spectator"


class Screen:
    """`view` is the seat whose knowledge is drawn, or "spectator" for the whole game."""

    def __init__(self, rules: Rules, mode: str | None, view: str) -> None:
        one_of("view", view, [SPECTATOR, *rules.game.seats])
        one_of("render_mode", mode, [*METADATA["render_modes"], None])
        self.rules = rules
        self.mode = mode
        self.view = view
        self.window: Any = None

    def render(self, index: int = 0) -> Any:
        if self.mode == "ansi":
            return self.text(index)
        if self.mode == "rgb_array":
            return self.picture(index)
        if self.mode == "human":
            self._show(index)
        return None

    def text(self, index: int) -> str:
        rules, seat = self.rules, self.view
        if seat == SPECTATOR:
            return rules.draw_text(index)
        seen = {key: array[index] for key, array in rules.observations[seat].items()}
        return rules.draw_seat_text(index, seat) or text_view(rules.game, seat).describe(seen)

    def picture(self, index: int) -> np.ndarray:
        from cards_env.drawing import text_picture

        if self.view == SPECTATOR:
            return np.array(self.rules.draw_picture(index))
        return np.array(self.rules.draw_seat_picture(index, self.view) or text_picture(self.text(index)))

    def _show(self, index: int) -> None:
        """A window, or text in the terminal where matplotlib has no way to open one."""
        from matplotlib import pyplot

        if self.window is None:
            self.window = pyplot.figure(self.rules.game.name)
        if self.window.canvas.required_interactive_framework is None:
            print(self.text(index))
            return
        self.window.clear()
        axes = self.window.add_axes((0, 0, 1, 1))
        axes.imshow(self.picture(index))
        axes.set_axis_off()
        pyplot.pause(1 / METADATA["render_fps"])

    def close(self) -> None:
        if self.window is not None:
            from matplotlib import pyplot

            pyplot.close(self.window)
            self.window = None
