"""One agent's name for several games, each of which has its own player."""

from collections.abc import Callable, Iterable

from cards_env import Agent, CannotPlay, Game


def first_that_plays(name: str, players: Iterable[Callable[[Game, str], Agent]], game: Game, seat: str) -> Agent:
    """Each of `players` refuses the games that are not its own. If all refuse, the error has their reasons."""
    reasons = []
    for player in players:
        try:
            return player(game, seat)
        except CannotPlay as refusal:
            reasons.append(str(refusal))
    raise CannotPlay(f"{name} cannot play {seat} in {game.name}. {' '.join(reasons)}")
