"""The people of the corpora."""

from cards_env import CannotPlay, Game
from cards_env.agents import Replay
from cards_env.reference import DialogGame, ReferenceGame


class Human(Replay):
    """Reference games on a corpus: what the person said or clicked, replayed."""

    def __init__(self, game: Game, seat: str) -> None:
        if not isinstance(game, ReferenceGame) or game.symbols:
            raise CannotPlay("human plays the reference games, on the text channel and with corpus=PATH.")
        if isinstance(game, DialogGame):
            raise CannotPlay(f"human cannot play {game.name}: recorded people can neither ask nor answer anew.")
        super().__init__(game, seat)
