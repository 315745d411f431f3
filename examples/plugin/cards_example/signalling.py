"""A whole game in plain NumPy: Lewis's signalling game. It gets every view, the runner and the play page."""

import numpy as np
from gymnasium import spaces

from cards_env import Game, Rules
from cards_env.errors import whole_number

SENDER, RECEIVER = "sender_0", "receiver_0"


class SignalGame(Game):
    """The sender sees a state and picks a signal. Both win if the receiver, from the signal, names the state."""

    seats = (SENDER, RECEIVER)
    turns = ((SENDER,), (RECEIVER,))
    max_cycles = 1
    outcome = "success"

    def __init__(self, name: str, states: int) -> None:
        self.name = name
        self.secrets = whole_number("states", states, 2, 100)
        seen = {"observation": spaces.Box(0, 1, (states,), np.uint8), "my_turn": spaces.Box(0, 1, (1,), np.uint8)}
        self.observation_spaces = {seat: spaces.Dict(seen) for seat in self.seats}  # type: ignore[arg-type]
        self.action_spaces = {seat: spaces.Discrete(states) for seat in self.seats}

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.secrets,)


class SignalRules(Rules):
    """An example plug-in: one state, one signal, one guess."""

    def __init__(self, name: str, num_envs: int, *, states: int = 4) -> None:
        super().__init__(SignalGame(name, states), num_envs)
        self.sender, self.receiver = self.observations[SENDER], self.observations[RECEIVER]
        self.one_hot = np.eye(states + 1, dtype=np.uint8)[:, 1:]  # row 0 is silence

    def deal(self, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
        for array in (*self.receiver.values(), *self.status):
            array[games] = 0
        for game in games:
            self.secret[game] = np.random.default_rng([key, numbers[game]]).integers(self.game.secrets)
        self.sender["observation"][games] = self.one_hot[1 + self.secret[games]]
        self.sender["my_turn"][games] = 1

    def step(self, live: np.ndarray) -> None:
        self.sent, guesses = (live & (seen["my_turn"][:, 0] > 0) for seen in (self.sender, self.receiver))
        self.sender["my_turn"][self.sent], self.receiver["my_turn"][self.sent] = 0, 1
        self.reward[guesses] = self.success[guesses] = (self.actions[RECEIVER] == self.secret)[guesses]
        self.terminated[guesses], self.moves[guesses], self.receiver["my_turn"][guesses] = True, 1, 0

    def spoken(self) -> dict[str, np.ndarray]:
        return {SENDER: 1 + self.actions[SENDER][:, None]}

    def overhear(self, seat: str, messages: np.ndarray) -> None:
        self.receiver["observation"][self.sent] = self.one_hot[messages[self.sent, 0]]

    def draw_text(self, index: int) -> str:
        guess = f", guess {self.actions[RECEIVER][index]}" if self.terminated[index] else ""
        return f"state {self.secret[index]}{guess}"
