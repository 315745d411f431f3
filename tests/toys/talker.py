"""A SixCards player whose talk can be counted by hand."""

from cards_env.cards.six.game import WAIT
from cards_env.cards.six.messages import AM_AT, HOLD, WHERE, YES, Message


class Talker:
    """Says where it is twice, claims a card that it lacks, and asks for one. It says yes to each question it hears."""

    def __init__(self, game, seat):
        self.game = game

    def reset(self, rng):
        self.moves = 0

    def act(self, observation):
        game, self.moves = self.game, self.moves + 1
        here = Message(AM_AT, 0, game.square(*game.field(observation, "square").tolist()))
        script = {1: here, 2: here, 3: Message(HOLD, 7), 4: Message(WHERE, 9)}
        if self.moves in script:
            return game.say(script[self.moves])
        return game.say(Message(YES)) if Message(WHERE, 9) in game.just_heard(observation) else WAIT
