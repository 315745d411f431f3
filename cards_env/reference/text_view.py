"""The reference games in words, with the colours as numbers or as a picture. Objects are numbered from 1."""

import re
from typing import TYPE_CHECKING, Any

from cards_env.files.storage import Arrays
from cards_env.reference.game import LISTENER, OBJECTS, SPEAKER, ReferenceGame
from cards_env.text import WIDTH
from cards_env.views.text import TextView

if TYPE_CHECKING:
    from PIL.Image import Image

CELL_NAMES = [
    "top left", "top middle", "top right", "middle left", "center", "middle right", "bottom left", "bottom middle",
    "bottom right",
]  # fmt: skip
NAMED = re.compile(r"^(?:colou?r|grid) ", re.IGNORECASE)


class ReferenceTextView(TextView):
    game: ReferenceGame

    @property
    def noun(self) -> str:
        return "colour" if self.game.cells == 1 else "grid"

    @property
    def speaks_text(self) -> bool:
        return self.seat == SPEAKER and not self.game.symbols

    def rules(self) -> str:
        objects = "three colours" if self.game.cells == 1 else "three 3×3 grids of colours"
        message = "made of symbols that have no agreed meaning" if self.game.symbols else "in plain words"
        return (
            f"A speaker and a listener see the same {objects}, in different orders. The speaker knows which is the "
            f"target, and sends one message, {message}. Both win if the listener then picks the target. "
            f"You are the {'speaker' if self.seat == SPEAKER else 'listener'}."
        )

    def describe(self, observation: Arrays) -> str:
        if self.colors == "picture":
            lines = [f"The picture shows {self.noun}s 1, 2 and 3, from left to right."]
        else:
            objects = self.game.contexts(observation).reshape(OBJECTS, -1, 3).tolist()
            lines = [f"{self.noun.title()} {number}: {_in_numbers(cells)}" for number, cells in enumerate(objects, 1)]
        if self.seat == SPEAKER:
            lines.append(f"The target is {self.noun} {self.game.targets(observation) + 1}.")
        elif heard := self.game.heard(observation):
            lines.append(f'The speaker says: "{heard}"')
        else:
            lines.append("The speaker says nothing.")
        return "\n".join(lines)

    def picture(self, observation: Arrays) -> "Image | None":
        from cards_env.reference.picture import draw_objects

        return draw_objects(self.game.rgb(observation)) if self.colors == "picture" else None

    def moves(self, observation: Arrays) -> dict[str, int]:
        if self.seat == LISTENER:
            return {str(position + 1): position for position in range(OBJECTS)}
        return super().moves(observation)

    def ask(self, observation: Arrays) -> str:
        if self.speaks_text:
            return 'Describe the target in a few words. End your reply with a line of the form "Message: <your words>".'
        return f"Which {self.noun} is the target? " * (self.seat == LISTENER) + super().ask(observation)

    def action(self, answer: str, observation: Arrays) -> Any:
        if self.speaks_text:
            return answer if 0 < len(answer.encode(errors="replace")) <= WIDTH else None
        return super().action(NAMED.sub("", answer), observation)


def _in_numbers(cells: list[list[int]]) -> str:
    colours = [f"hsl({hue}, {saturation}%, {lightness}%)" for hue, saturation, lightness in cells]
    return colours[0] if len(cells) == 1 else "; ".join(map(" ".join, zip(CELL_NAMES, colours, strict=True)))
