"""The Cards games in words."""

from typing import Any

import numpy as np

from cards_env.cards.language.formula import PAPER_MESSAGES
from cards_env.cards.search.game import CardsGame, MazeGame
from cards_env.files.storage import Arrays
from cards_env.text import WIDTH, decode
from cards_env.views.replies import without_marks
from cards_env.views.text import SAY, TextView

LARGEST_MAP = 4000  # squares, walls included
GOAL = (
    "You and a partner are looking for one card, the Ace of Spades, in a maze. You move at the same time and cannot "
    "see each other. You win together when {win}. Win in as few moves as you can: after {limit} you lose. Saying "
    "something takes a move, and can tell your partner where the card is."
)


class CardsTextView(TextView):
    game: CardsGame

    def rules(self) -> str:
        win = "each of you has found the card by searching its region, and both of you are in that region"
        goal = GOAL.format(win=win, limit=self.game.max_cycles)
        return "\n".join([goal, "The card is on a random square.", *self._places()])

    def _places(self) -> list[str]:
        """Each region with the directions that are true of it, and then where each other message is true."""
        truth = dict(zip(self.game.messages, self.game.truth, strict=True))
        lines = []
        for region in range(self.game.regions):
            directions = ", ".join(message.words for message in PAPER_MESSAGES if truth[message][region])
            lines.append(f"Region {region}: {directions or 'no direction fits'}; {self._extent(region)}.")
        others = [message for message in truth if message not in PAPER_MESSAGES]
        return lines + [f'"{message.words}" is true of these regions: {_listed(truth[message])}.' for message in others]

    def _extent(self, region: int) -> str:
        return f"{self.game.world.sizes[region]} squares; next to {_listed(self.game.world.adjacent[region])}"

    def describe(self, observation: Arrays) -> str:
        here, searched, found = (self.game.field(observation, name) for name in ("region", "searched", "found"))
        card = f"You found the card in region {found.argmax()}." if found.any() else "You have not found the card."
        return f"You are in region {here.argmax()}. Regions that you have searched: {_listed(searched)}. {card}"

    def moves(self, observation: Arrays) -> dict[str, int]:
        names = self.game.action_names()
        return {names[action]: action for action in np.flatnonzero(observation["action_mask"]).tolist()}

    def ask(self, observation: Arrays) -> str:
        return 'You may also "say" any short sentence.\n' * self.game.english + super().ask(observation)

    def news(self, observation: Arrays) -> str:
        if self.game.english:
            return " ".join(decode(observation["message"]).split())
        just_heard = self.game.field(observation, "just_heard")
        return self.game.messages[just_heard.argmax()].words if just_heard.any() else ""

    def action(self, answer: str, observation: Arrays) -> Any:
        if not (speech := SAY.fullmatch(answer)):
            return super().action(answer, observation)
        text = without_marks(speech[1])
        if self.game.english:
            return text if 0 < len(text.encode(errors="replace")) <= WIDTH else None
        return super().action(f"say {text}", observation)

    def idle(self, observation: Arrays) -> int:
        """Travel to where the player already is. Unlike waiting, it searches nothing."""
        return int(self.game.field(observation, "region").argmax())


class MazeTextView(CardsTextView):
    game: MazeGame

    def reset(self) -> None:
        super().reset()
        self.visited = np.zeros(self.game.world.board.is_open.shape, bool)

    def rules(self) -> str:
        goal = GOAL.format(win="both of you stand on its square", limit=self.game.max_cycles)
        sight = "You see the card only when you step on it. Row 0 is at the top, and column 0 at the left."
        return "\n".join([f"{goal} {sight}", *self._places()])

    def _extent(self, region: int) -> str:
        squares = self.game.world.board.squares[self.game.world.region_of == region]
        (top, left), (bottom, right) = squares.min(0), squares.max(0)
        return f"within rows {top} to {bottom} and columns {left} to {right}"

    def describe(self, observation: Arrays) -> str:
        (row, column), (has_seen, is_on) = (self.game.field(observation, name) for name in ("square", "found"))
        self.visited[row, column] = True
        card = "You are on the card." if is_on else "You have left the card." if has_seen else "You have not found it."
        region = self.game.field(observation, "region").argmax()
        where = f"You are at row {row}, column {column}, in region {region}. {card}"
        if self.visited.size > LARGEST_MAP:
            return where
        marks = np.where(self.visited, "o", np.where(self.game.world.board.is_open, ".", "#"))
        marks[row, column] = "@"
        return "\n".join([*map("".join, marks), f"# is a wall, o is where you have been, and @ is you. {where}"])

    def idle(self, observation: Arrays) -> int:
        return self.game.search


def _listed(mask: np.ndarray) -> str:
    return ", ".join(map(str, np.flatnonzero(mask))) or "none"
