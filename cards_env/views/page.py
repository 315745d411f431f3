"""A game's part of the play page. `cards-bench play` serves it, and knows no game itself."""

from pathlib import Path
from typing import Any, ClassVar

from cards_env.core.game import Game, Rules
from cards_env.core.registry import registered
from cards_env.core.spaces import SayOrDo
from cards_env.errors import InputError
from cards_env.files.storage import Arrays
from cards_env.text import decode, is_text
from cards_env.views.text import text_view

Json = dict[str, Any]


class Page:
    """One seat in one episode. This class serves any game, through its text view; a game may register a subclass.

    The browser gets `view` during the game, and `ending` once it is over. So only `ending` may tell of hidden state.
    """

    screen = Path(__file__).with_name("plain_screen")  # holds screen.html, screen.css and screen.js
    preferred_options: ClassVar[Json] = {}  # the game's options that suit a person, if the partner accepts them

    def __init__(self, game: Game, seat: str) -> None:
        self.game, self.seat, self.words = game, seat, text_view(game, seat, "picture")
        self.history: list[Json] = []
        self.frames: list[Any] = []

    @classmethod
    def suits(cls, game: Game) -> bool:
        """Whether this page can show the game with its options. If not, the plain page does."""
        return True

    def see(self, observation: Arrays, move: int | str | None, partner_spoke: bool) -> None:
        """Takes in the seat's observation at the deal and after each step, with its move in that step, if any."""
        if move is not None:
            names = {action: name for name, action in self.words.moves(self.observation).items()}
            self.history.append({"mine": True, "text": move if isinstance(move, str) else names.get(move, str(move))})
        self.observation: Arrays = observation
        if partner_spoke and (heard := self.words.news(observation) or self._texts()):
            self.history.append({"mine": False, "text": heard})

    def _texts(self) -> str:
        boxes = self.game.observation_space(self.seat)
        return " ".join(decode(field) for key, field in self.observation.items() if is_text(boxes[key])).strip()

    @property
    def _may_speak(self) -> bool:
        """Whether typed text is a message. Otherwise it names a move."""
        return isinstance(self.game.action_space(self.seat), SayOrDo)

    def view(self) -> Json:
        from cards_env.drawing import data_url

        seen, words = self.observation, self.words
        picture = words.picture(seen)
        return {
            "rules": words.rules(),
            "text": words.describe(seen),
            "picture": picture and data_url(picture),
            "moves": list(words.moves(seen).items()),
            "legal": None if self._may_speak else words.legal(seen),
            "history": self.history.copy(),
        }

    def action(self, move: int | str) -> Any:
        """A move from the browser, as the rules take it."""
        if not isinstance(move, str) or self._may_speak:
            return move
        if (action := self.words.action(move, self.observation)) is None:
            raise InputError(f"That is no move. {self.words.legal(self.observation)}")
        return action

    def see_hidden(self, rules: Rules, belief: list[float] | None) -> None:
        """Follows each `see`. `rules` holds this one game, and `belief` is the partner's when it chose that step."""
        from cards_env.drawing import data_url

        self.frames.append(data_url(rules.draw_picture(0)))

    def ending(self) -> Json:
        return {"frames": self.frames}

    def export(self, rules: Rules, game_id: str, number: int) -> Json | None:
        """A game that was played to its end, in the form that `write_exports` takes. None leaves it out."""
        return None

    @classmethod
    def write_exports(cls, folder: Path, exports: list[Json]) -> None:
        """Writes the game's own files, such as a corpus, into the folder of a person's games."""


def page_class(game: Game) -> type[Page]:
    own = registered(game.name, "page")
    return own if own and own.suits(game) else Page
