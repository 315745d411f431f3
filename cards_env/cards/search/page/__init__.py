"""The Cards games on the play page: the board, and a chat."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from cards_env.cards.language.formula import Formula
from cards_env.cards.search.game import CardsGame
from cards_env.files.storage import Arrays
from cards_env.views.page import Json, Page

ARROWS = {"ArrowUp": (-1, 0), "ArrowDown": (1, 0), "ArrowLeft": (0, -1), "ArrowRight": (0, 1)}
LEAST_AIM = 0.3  # the cosine between an arrow and the way to a place, below which that arrow would mislead


class CardsPage(Page):
    """Over regions. The browser deals in squares, so a region is its middle square."""

    screen = Path(__file__).parent
    preferred_options: ClassVar[Json] = {"english": True}
    is_maze = False
    game: CardsGame

    def __init__(self, game: CardsGame, seat: str) -> None:
        super().__init__(game, seat)
        self.visited: set[int] = set()
        self.card: int | None = None
        self.chat: list[Json] = []
        self.has_told = False  # a place, since finding the card
        self.moves = -1
        if game.english:
            game.understand("")  # prepares the reader now, and not while the person waits for a first answer

    def _locate(self, observation: Arrays) -> None:
        """Sets `here`, `visited` and `card`."""
        region, searched, found = (self.game.field(observation, name) for name in ("region", "searched", "found"))
        self.here = int(self.game.square_of[region.argmax()])
        self.visited = set(searched[self.game.world.region_of].nonzero()[0].tolist())
        self.card = int(self.game.square_of[found.argmax()]) if found.any() else None

    def _links(self) -> list[list[int]]:
        """From each square, the places that are one move away."""
        world = self.game.world
        return [self.game.square_of[row].tolist() for row in world.adjacent[world.region_of]]

    def _destinations(self) -> np.ndarray:
        """The square to which each action of travel leads."""
        return self.game.square_of

    def see(self, observation: Arrays, move: int | str | None, partner_spoke: bool) -> None:
        game, self.observation, self.moves = self.game, observation, self.moves + 1
        self._locate(observation)
        self.searched_in_vain = not self.is_maze and move == game.search and self.card != self.here
        if isinstance(move, str):
            self._add_line(move, mine=True)
        elif move is not None and move >= game.first_message:
            self._add_line(game.messages[move - game.first_message], mine=True)
        if heard := self.words.news(observation):
            self._add_line(heard if game.english else next(m for m in game.messages if m.words == heard), mine=False)

    def _add_line(self, said: str | Formula, mine: bool) -> None:
        """`where` is what the words alone would make a literal listener believe."""
        game = self.game
        if isinstance(said, str):
            text, evidence, tells = said, game.evidence(said), game.understand(said) is not None
            meaning = "; ".join(reading.words for reading in game.read(said))
        else:
            text, evidence, tells, meaning = said.words, game.evidence_of(said), True, said.words
        self.has_told |= mine and tells and self.card is not None
        belief = game.prior * evidence
        where = (belief / belief.sum()).round(4).tolist() if (evidence != 1).any() else None
        self.chat.append({"mine": mine, "move": self.moves, "text": text, "meaning": meaning or None, "where": where})

    def view(self) -> Json:
        game, board = self.game, self.game.world.board
        actions = self.observation["action_mask"][: game.search].nonzero()[0]
        squares = self._destinations()[actions]
        keys = keys_for(board.squares[squares] - board.squares[self.here])
        return {
            "maze": self.is_maze,
            "shape": board.is_open.shape,
            "squares": board.squares.tolist(),
            "regions": game.world.region_of.tolist(),
            "links": self._links(),
            "here": self.here,
            "visited": sorted(self.visited),
            "card": self.card,
            "told": self.has_told,
            "searchedInVain": self.searched_in_vain,
            "steps": list(zip(actions.tolist(), squares.tolist(), keys, strict=True)),
            "wait": game.search,
            "messages": [[message.words, game.first_message + n] for n, message in enumerate(game.messages)],
            "english": game.english,
            "chat": self.chat.copy(),
            "moves": self.moves,
            "limit": game.max_cycles,
        }

    def action(self, move: int | str) -> Any:
        return move

    def see_hidden(self, rules: Any, belief: list[float] | None) -> None:
        scene, mine = rules.scene(0), self.game.seats.index(self.seat)
        if self.frames:
            self.frames[-1]["belief"] = belief
        self.frames.append({"me": scene.players[mine], "partner": scene.players[1 - mine], "belief": belief})
        self.hidden_card = scene.card

    def ending(self) -> Json:
        return {"frames": self.frames, "card": self.hidden_card}


class MazePage(CardsPage):
    """Square by square."""

    is_maze = True

    def _locate(self, observation: Arrays) -> None:
        self.here = int(self.game.world.board.number[tuple(self.game.field(observation, "square"))])
        self.visited.add(self.here)
        if self.game.field(observation, "found")[1]:
            self.card = self.here

    def _links(self) -> list[list[int]]:
        return [row[row >= 0].tolist() for row in self.game.world.board.neighbours]

    def _destinations(self) -> np.ndarray:
        return self.game.world.board.neighbours[self.here]


def keys_for(ways: np.ndarray) -> list[str]:
    """A different key for each of these (rows down, columns right): an arrow if one fits, and otherwise a digit."""
    aim = ways / np.hypot(*ways.T)[:, None] @ np.array(list(ARROWS.values())).T  # (ways, arrows)
    fits = aim > LEAST_AIM
    pairs = zip(*linear_sum_assignment(fits * (len(ARROWS) + aim), maximize=True), strict=True)  # most arrows first
    arrows = {way: list(ARROWS)[arrow] for way, arrow in pairs if fits[way, arrow]}
    digits = iter("123456789")
    return [arrows.get(way) or next(digits, "") for way in range(len(ways))]
