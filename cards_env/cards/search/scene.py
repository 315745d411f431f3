"""One moment of a Cards game, as a spectator or one player knows it."""

from dataclasses import dataclass

import numpy as np

from cards_env.cards.search.game import SEATS
from cards_env.cards.world import World


@dataclass(frozen=True)
class Scene:
    """Places are squares, or None where the viewer does not know them. A region is drawn on its middle square."""

    world: World
    players: list[int | None]
    card: int | None
    found: list[bool]
    speech: list[str]
    status: str

    def text(self) -> str:
        board, region_of = self.world.board, self.world.region_of
        grid = np.where(board.is_open, ".", "#")
        marks = "A**" if self.players[0] == self.players[1] else "A01"
        for mark, square in zip(marks, [self.card, *self.players], strict=True):
            if square is not None:
                grid[tuple(board.squares[square])] = mark
        lines = [
            f"{seat}: {'unseen' if square is None else f'region {region_of[square]}'}"
            f"{', found the card' * found}{f', says {said!r}' * bool(said)}"
            for seat, square, found, said in zip(SEATS, self.players, self.found, self.speech, strict=True)
        ]
        card = "the card is not found" if self.card is None else f"the card is in region {region_of[self.card]}"
        return "\n".join([*map("".join, grid), f"{self.status}; {card}", *lines])
