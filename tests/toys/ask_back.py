"""A toy game in which the listener may ask back, in free text, before it picks."""

import numpy as np
from gymnasium import spaces

from cards_env import Game, Rules, SayOrDo, decode

SPEAKER, LISTENER = "speaker_0", "listener_0"
NUMBERS, QUESTIONS, QUESTION_COST = 5, 2, 0.1


class AskBackGame(Game):
    """The speaker knows a number. The listener picks it, or first asks up to two questions, which cost 0.1 each."""

    seats = (SPEAKER, LISTENER)
    turns = ((SPEAKER,), (LISTENER,))
    max_cycles = 1 + QUESTIONS
    secrets = NUMBERS
    outcome = "reward"

    def __init__(self, name):
        self.name = name
        both = {"message": spaces.Box(0, 255, (512,), np.uint8), "my_turn": spaces.Box(0, 1, (1,), np.uint8)}
        self.observation_spaces = {
            SPEAKER: spaces.Dict(both | {"number": spaces.Box(0, NUMBERS - 1, (1,), np.uint8)}),
            LISTENER: spaces.Dict(both),
        }
        self.action_spaces = {SPEAKER: SayOrDo(0), LISTENER: SayOrDo(NUMBERS)}


class AskBackRules(Rules):
    """One number, and two questions."""

    def __init__(self, name, num_envs):
        super().__init__(AskBackGame(name), num_envs)

    def deal(self, games, key, numbers):
        for array in (*self.observations[SPEAKER].values(), *self.observations[LISTENER].values(), *self.status):
            array[games] = 0
        self.secret[games] = [np.random.default_rng([key, numbers[game]]).integers(NUMBERS) for game in games]
        self.observations[SPEAKER]["number"][games, 0] = self.secret[games]
        self.observations[SPEAKER]["my_turn"][games] = 1

    def to_move(self, seat):
        return self.observations[seat]["my_turn"][:, 0] > 0

    def step(self, live):
        self.moved = {seat: live & self.to_move(seat) for seat in self.game.seats}
        speaks, listens, choice = self.moved[SPEAKER], self.moved[LISTENER], self.actions[LISTENER][:, 0]
        self.moves += listens
        asks = listens & (choice == NUMBERS) & (self.moves <= QUESTIONS)
        self.terminated |= listens & ~asks
        self.success |= listens & (choice == self.secret)
        self.reward[live] = (self.success - QUESTION_COST * asks)[live]
        self.observations[SPEAKER]["my_turn"][live, 0] = asks[live]
        self.observations[LISTENER]["my_turn"][live, 0] = speaks[live]

    def spoken(self):
        return {seat: space.said(self.actions[seat]) for seat, space in self.game.action_spaces.items()}

    def overhear(self, seat, messages):
        self.observations[self.game.partner_of(seat)]["message"][self.moved[seat]] = messages[self.moved[seat]]

    def draw_text(self, index):
        heard = [f"{seat} heard {decode(seen['message'][index])!r:.40}" for seat, seen in self.observations.items()]
        return "\n".join([f"the number is {self.secret[index]}", *heard])
