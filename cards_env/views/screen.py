"""The render modes, for every view."""

from typing import Any

import numpy as np

from cards_env.errors import one_of
from cards_env.game import Rules

METADATA: dict[str, Any] = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 4}


class Screen:
    def __init__(self, rules: Rules, mode: str | None) -> None:
        one_of("render_mode", mode, [*METADATA["render_modes"], None])
        self.rules = rules
        self.mode = mode
        self.window: Any = None

    def render(self, index: int = 0) -> Any:
        if self.mode == "ansi":
            return self.rules.draw_text(index)
        if self.mode == "rgb_array":
            return np.array(self.rules.draw_picture(index))
        if self.mode == "human":
            self._show(index)
        return None

    def _show(self, index: int) -> None:
        """A window, or text in the terminal where matplotlib has no way to open one."""
        from matplotlib import pyplot

        if self.window is None:
            self.window = pyplot.figure(self.rules.game.name)
        if self.window.canvas.required_interactive_framework is None:
            print(self.rules.draw_text(index))
            return
        self.window.clear()
        axes = self.window.add_axes((0, 0, 1, 1))
        axes.imshow(self.rules.draw_picture(index))
        axes.set_axis_off()
        pyplot.pause(1 / METADATA["render_fps"])

    def close(self) -> None:
        if self.window is not None:
            from matplotlib import pyplot

            pyplot.close(self.window)
            self.window = None
