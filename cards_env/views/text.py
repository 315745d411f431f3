"""A seat in words, for a language model: the rules, what is seen, the legal moves, and the reading of a reply."""

import pkgutil
import re
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from cards_env.core.game import Game
from cards_env.core.spaces import SayOrDo
from cards_env.errors import one_of
from cards_env.files.storage import Arrays
from cards_env.text import decode, is_cut, is_text
from cards_env.views.replies import MARKS, answer_in

if TYPE_CHECKING:
    from PIL.Image import Image

COLORS = ("numbers", "picture")
MOVES_RECALLED, MESSAGES_RECALLED = 12, 20
SAY = re.compile(r"say\b:?(.+)", re.IGNORECASE)


class TextView:
    """One seat in one episode. This class serves any game, in bare numbers; a game names a subclass as its `prose`."""

    def __init__(self, game: Game, seat: str, colors: str = "numbers") -> None:
        one_of("colors", colors, COLORS)
        self.game, self.seat, self.colors = game, game.check_seat(seat), colors
        self.reset()

    def reset(self) -> None:
        """Forgets the episode so far."""
        self.played: list[str] = []
        self.heard: list[str] = []

    def rules(self) -> str:
        return f"You are {self.seat} in the cooperative game {self.game.name}. {type(self.game).__doc__ or ''}".strip()

    def describe(self, observation: Arrays) -> str:
        boxes = self.game.observation_space(self.seat)
        return "\n".join(
            f'{key}: "{" ".join(decode(value).split())}"' if is_text(boxes[key]) else f"{key}: {value.tolist()}"
            for key, value in zip(observation, map(np.asarray, observation.values()), strict=True)
        )

    def moves(self, observation: Arrays) -> dict[str, int]:
        """The legal moves by name, each with its action. Free text is not among them."""
        space = self.game.action_space(self.seat)
        count = space.n if isinstance(space, spaces.Discrete) else space.choices if isinstance(space, SayOrDo) else 0
        legal = observation.get("action_mask", np.ones(count))[:count]
        return {str(action): action for action in np.flatnonzero(legal).tolist()}

    def legal(self, observation: Arrays) -> str:
        space = self.game.action_space(self.seat)
        if isinstance(space, SayOrDo):
            moves = ", ".join(self.moves(observation))
            return f'Legal moves: {moves + ", or " * bool(moves)}"say" and then your own words.'
        if isinstance(space, spaces.Discrete):
            return f"Legal moves: {', '.join(self.moves(observation))}."
        return f"A move is {len(space.nvec)} numbers from 0 to {space.nvec.min() - 1}, with spaces between."

    def ask(self, observation: Arrays) -> str:
        """The legal moves, and the form of the reply."""
        return f'{self.legal(observation)}\nEnd your reply with a line of the form "Move: <your move>".'

    def picture(self, observation: Arrays) -> "Image | None":
        """What goes with the words, if anything."""
        return None

    def news(self, observation: Arrays) -> str:
        """What the partner has just said, in a game that lasts long enough to need reminding."""
        return ""

    def action(self, answer: str, observation: Arrays) -> Any:
        """The action that `answer` names, or None."""
        space, plain = self.game.action_space(self.seat), _plain(answer)
        if isinstance(space, SayOrDo) and (speech := SAY.fullmatch(answer)):
            return None if is_cut(text := speech[1].strip(MARKS)) else text or None
        if isinstance(space, spaces.Discrete | SayOrDo):
            return self.named_move(answer, observation)
        if re.fullmatch(r"[0-9]{1,9}( [0-9]{1,9})*", plain):
            numbers = np.array(plain.split(), np.int64)
            return numbers if space.contains(numbers) else None
        return None

    def named_move(self, answer: str, observation: Arrays) -> int | None:
        """The one of `moves` that has this name, in any letter case."""
        return {name.casefold(): action for name, action in self.moves(observation).items()}.get(_plain(answer))

    def idle(self, observation: Arrays) -> Any:
        """An action that does nothing at all, or None if every action might be a good one."""
        return None

    def prompt(self, observation: Arrays) -> str:
        """The turn's text, without the rules. Call it once a turn, since it also remembers what is heard."""
        if news := self.news(observation):
            self.heard.append(f'"{news}" (after move {len(self.played)})')
        parts = [self.describe(observation)]
        if self.heard:
            parts.append(f"Your partner has said: {'; '.join(self.heard[-MESSAGES_RECALLED:])}.")
        if self.played:
            parts.append(f"Moves so far: {len(self.played)}. Your latest: {'; '.join(self.played[-MOVES_RECALLED:])}.")
        return "\n".join([*parts, self.ask(observation)])

    def read(self, reply: str, observation: Arrays) -> Any:
        """The action that a reply's answer names, or None. Nothing is guessed from the rest of the reply."""
        answer = answer_in(reply)
        action = self.action(answer, observation)
        self.played.append("(no legal move)" if action is None else answer)
        return action


def _plain(answer: str) -> str:
    return " ".join(answer.casefold().split()).strip(MARKS + ".!")


def text_view(game: Game, seat: str, colors: str = "numbers") -> TextView:
    """The game's text view for one seat. `colors` is "numbers" or "picture"."""
    return (pkgutil.resolve_name(game.prose) if game.prose else TextView)(game, seat, colors)
