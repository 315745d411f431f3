"""Rules that are drawn from scenes. A scene is one moment of a game, as a spectator or one seat knows it."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

from cards_env.core.game import Rules
from cards_env.files.storage import Arrays

if TYPE_CHECKING:
    from PIL.Image import Image


class SceneRules(Rules):
    @abstractmethod
    def scene(self, index: int, seat: str | None = None) -> Any:
        """One game as `seat` knows it, or as a spectator does. The scene has a method `text`."""

    @abstractmethod
    def draw_scene(self, scene: Any, beliefs: Arrays) -> "Image": ...

    def draw_text(self, index: int) -> str:
        return self.scene(index).text()

    def draw_seat_text(self, index: int, seat: str) -> str:
        return self.scene(index, seat).text()

    def draw_picture(self, index: int, beliefs: Arrays | None = None) -> "Image":
        return self.draw_scene(self.scene(index), beliefs or {})

    def draw_seat_picture(self, index: int, seat: str) -> "Image":
        return self.draw_scene(self.scene(index, seat), {})
