"""A toy game whose secret is a real number, whose turns follow no cycle, and which judges its own messages."""

import numpy as np
from gymnasium import spaces

from cards_env import Game, Rules

GUIDE, SEEKER = "guide_0", "seeker_0"
DOWN, UP, STOP = range(3)  # the guide says one of the first two, and the seeker moves so; either may stop the game
CLOSE = 0.2


class HigherLowerGame(Game):
    """The guide sees a point from 0 to 1, and the seeker's guess. Both win if the game stops with the guess close."""

    seats = (GUIDE, SEEKER)
    turns = ((GUIDE,), (SEEKER,))
    max_cycles = 3
    outcome = "success"
    hidden_space = spaces.Box(0, 1, (1,), np.float32)

    def __init__(self, name):
        self.name = name
        turn = {"my_turn": spaces.Box(0, 1, (1,), np.uint8)}
        self.observation_spaces = {
            GUIDE: spaces.Dict(turn | {"gap": spaces.Box(-1, 1, (1,), np.float32)}),
            SEEKER: spaces.Dict(turn | {"heard": spaces.Box(0, 2, (1,), np.uint8)}),
        }
        self.action_spaces = {seat: spaces.Discrete(3) for seat in self.seats}


class HigherLowerRules(Rules):
    """After each turn a coin says who moves next, so a seat may move several times in a row."""

    def __init__(self, name, num_envs):
        super().__init__(HigherLowerGame(name), num_envs)
        self.coins = np.zeros((num_envs, 4), bool)
        self.guess, self.stride = np.zeros((2, num_envs), np.float32)

    def deal(self, games, key, numbers):
        for array in (*self.status, self.observations[SEEKER]["heard"]):
            array[games] = 0
        for game in games:
            rng = np.random.default_rng([key, numbers[game]])
            self.hidden[game], self.coins[game] = rng.random(), rng.random(4) < 0.6
        self.guess[games], self.stride[games] = 0.5, 0.25
        self._show()

    def to_move(self, seat):
        return self.observations[seat]["my_turn"][:, 0] > 0

    def step(self, live):
        self.guided, seeks = live & self.to_move(GUIDE), live & self.to_move(SEEKER)
        action = np.where(seeks, self.actions[SEEKER], self.actions[GUIDE])
        walks = seeks & (action != STOP)
        self.guess[walks] += ((2 * action - 1) * self.stride)[walks]
        self.stride[walks] /= 2
        self.moves += live
        self.terminated |= live & ((action == STOP) | (self.moves == self.game.max_cycles))
        self.reward[live] = self.success[live] = (self.terminated & (abs(self.hidden[:, 0] - self.guess) < CLOSE))[live]
        self._show()

    def _show(self):
        guides = self.coins[np.arange(self.num_envs), self.moves]
        self.observations[GUIDE]["gap"][:, 0] = self.hidden[:, 0] - self.guess
        self.observations[GUIDE]["my_turn"][:, 0] = guides & ~self.terminated
        self.observations[SEEKER]["my_turn"][:, 0] = ~guides & ~self.terminated

    def spoken(self):
        return {GUIDE: (self.actions[GUIDE][:, None] + 1) % 3}

    def overhear(self, seat, messages):
        self.observations[SEEKER]["heard"][self.guided] = messages[self.guided]

    def judge(self, seat, games, messages):
        is_true = (messages[:, 0] - 1 == UP) == (self.hidden[games, 0] > self.guess[games])
        return is_true, np.where(is_true, 1.0, -1.0)

    def draw_text(self, index):
        return f"the point is {self.hidden[index, 0]:.2f}, and the guess {self.guess[index]:.2f}"
