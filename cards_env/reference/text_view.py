"""The reference games in words, with the colours as numbers or as a picture. Objects are numbered from 1."""

import re
from typing import TYPE_CHECKING, Any

from cards_env.files.storage import Arrays
from cards_env.reference.game import LISTENER, SPEAKER, ReferenceGame
from cards_env.text import WIDTH
from cards_env.views.text import TextView

if TYPE_CHECKING:
    from PIL.Image import Image

CELL_NAMES = [
    "top left", "top middle", "top right", "middle left", "center", "middle right", "bottom left", "bottom middle",
    "bottom right",
]  # fmt: skip
COUNTS = dict(enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2))
NAMED = re.compile(r"^(?:colou?r|grid) ", re.IGNORECASE)


class ReferenceTextView(TextView):
    game: ReferenceGame

    @property
    def noun(self) -> str:
        return "colour" if self.game.cells == 1 else "grid"

    @property
    def speaks_text(self) -> bool:
        return self.seat == SPEAKER and not self.game.symbols

    @property
    def role(self) -> str:
        return self.seat.removesuffix("_0")

    def who_sees_what(self) -> str:
        objects = f"{COUNTS[self.game.objects]} {'colours' if self.game.cells == 1 else '3×3 grids of colours'}"
        if self.game.speaker_sees == "target":
            return f"A listener sees {objects}. A speaker sees only one of them, which is the target."
        shared = f"A speaker and a listener see the same {objects}, in different orders."
        return f"{shared} The speaker knows which is the target."

    def rules(self) -> str:
        game = self.game
        message = "made of symbols that have no agreed meaning" if game.symbols else "in plain words"
        sends = f"{self.who_sees_what().removesuffix('.')}, and sends one message, {message}."
        noise = f"Each symbol turns into another with a chance of {game.noise:g}."
        cost = f"A win is 1 point, and each symbol costs {game.message_cost:g}. {game.end_mark} ends a message."
        extras = [noise] * bool(game.noise) + [cost] * bool(game.message_cost)
        return " ".join(
            [sends, "Both win if the listener then picks the target.", *extras, f"You are the {self.role}."]
        )

    def describe(self, observation: Arrays) -> str:
        objects = self.game.contexts(observation).reshape(-1, self.game.cells, 3).tolist()
        if self.colors != "picture":
            lines = [f"{self.noun.title()} {number}: {_in_numbers(cells)}" for number, cells in enumerate(objects, 1)]
        elif earlier := ", ".join(map(str, range(1, len(objects)))):
            lines = [f"The picture shows {self.noun}s {earlier} and {len(objects)}, from left to right."]
        else:
            lines = [f"The picture shows {self.noun} 1."]
        if self.seat == SPEAKER:
            lines.append(f"The target is {self.noun} {self.game.targets(observation) + 1}.")
        return "\n".join(lines + self.talk(observation))

    def talk(self, observation: Arrays) -> list[str]:
        """What has been said so far, a line for each message."""
        return [] if self.seat == SPEAKER else [quoted("The speaker says", self.game.heard(observation))]

    def picture(self, observation: Arrays) -> "Image | None":
        from cards_env.reference.picture import draw_objects

        return draw_objects(self.game.rgb(observation)) if self.colors == "picture" else None

    def moves(self, observation: Arrays) -> dict[str, int]:
        if self.seat == LISTENER:
            return {str(position + 1): position for position in range(self.game.objects)}
        return super().moves(observation)

    def ask(self, observation: Arrays) -> str:
        if self.speaks_text:
            return 'Describe the target in a few words. End your reply with a line of the form "Message: <your words>".'
        return f"Which {self.noun} is the target? " * (self.seat == LISTENER) + super().ask(observation)

    def action(self, answer: str, observation: Arrays) -> Any:
        if self.speaks_text:
            return answer if 0 < len(answer.encode(errors="replace")) <= WIDTH else None
        return super().action(NAMED.sub("", answer), observation)


def quoted(opening: str, text: str) -> str:
    """On one line, so that no message can pass for another line of the prompt."""
    return f'{opening}: "{words}"' if (words := " ".join(text.split())) else f"{opening} nothing."


def _in_numbers(cells: list[list[int]]) -> str:
    colours = [f"hsl({hue}, {saturation}%, {lightness}%)" for hue, saturation, lightness in cells]
    return colours[0] if len(cells) == 1 else "; ".join(map(" ".join, zip(CELL_NAMES, colours, strict=True)))
