"""The floor: the strongest player that we have that neither speaks nor listens."""

from cards_agents.six.solo import SixCardsSolo
from cards_env import Agent, CannotPlay, Game

PLAYERS = (SixCardsSolo,)  # each refuses the games that are not its own


def solo(game: Game, seat: str) -> Agent:
    """SixCards: the strongest player that neither speaks nor listens."""
    for player in PLAYERS:
        try:
            return player(game, seat)
        except CannotPlay:
            continue
    raise CannotPlay(f"solo cannot play {seat} in {game.name}.")
