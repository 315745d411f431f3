"""What a game is made of: a public description for the agents, and rules over a batch of hidden states."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from cards_env.errors import InputError, one_of
from cards_env.storage import Arrays, digest

if TYPE_CHECKING:
    from PIL.Image import Image

CHANNELS = ("open", "muted", "scrambled")
MAX_CYCLES = 1_000_000
HIGHER_IS_BETTER = {"success": True, "moves": False, "reward": True}  # the outcomes that a game may be judged by


class Game:
    """All that an agent may know before play. It holds no rounds, corpus path or seed."""

    name: str  # such as "Cards-v0"
    seats: tuple[str, ...]
    turns: tuple[tuple[str, ...], ...]  # who moves at each step, cyclically; a game ends only with a cycle
    max_cycles: int
    secrets: int  # how many values the thing to be communicated can take
    prose: str | None = None  # `module:Class` of its own `TextView`
    observation_spaces: dict[str, spaces.Dict]  # each a Dict of Boxes
    action_spaces: dict[str, spaces.Discrete | spaces.MultiDiscrete]

    def observation_space(self, seat: str) -> spaces.Dict:
        return self.observation_spaces[self.check_seat(seat)]

    def action_space(self, seat: str) -> spaces.Discrete | spaces.MultiDiscrete:
        return self.action_spaces[self.check_seat(seat)]

    def check_seat(self, seat: str) -> str:
        one_of(f"{self.name} seat", seat, self.seats)
        return seat

    def partner_of(self, seat: str) -> str:
        return self.seats[1 - self.seats.index(self.check_seat(seat))]

    @property
    def one_turn_each(self) -> bool:
        """Whether no seat ever moves twice in an episode."""
        return self.max_cycles == 1

    @property
    def outcome(self) -> str:
        """What teams are compared by: "success", "moves" (a loss counts as the limit) or "reward"."""
        return "success" if self.one_turn_each else "moves"

    @property
    def prior(self) -> np.ndarray:
        """How likely each value of the secret is before play."""
        return np.full(self.secrets, 1 / self.secrets)

    @property
    def state_space(self) -> spaces.Box:
        """The space of `Rules.state`."""
        boxes: list[Any] = [box for seen in self.observation_spaces.values() for box in seen.values()]
        boxes.append(spaces.Box(0, 1, (self.secrets,)))
        low, high = (np.concatenate([getattr(box, end).ravel() for box in boxes]) for end in ("low", "high"))
        return spaces.Box(low.astype(np.float32), high.astype(np.float32))

    @property
    def identity(self) -> tuple[object, ...]:
        """What a trained policy depends on, beside the game's name."""
        return ()

    @property
    def fingerprint(self) -> str:
        return digest(self.name, *self.identity)


class Rules(ABC):
    """The hidden state of `num_envs` games for two seats, in plain arrays, and the kernels that change it.

    A subclass takes `(name, num_envs, channel)` and its options as keyword-only arguments. It reads `actions`, and
    writes the other arrays in place. Views copy what they hand out.
    """

    def __init__(self, game: Game, num_envs: int, channel: str) -> None:
        one_of("channel", channel, CHANNELS)
        self.game = game
        self.num_envs = num_envs
        self.channel = channel
        self.max_cycles = game.max_cycles
        self.num_deals: int | None = None  # set by a game that has only so many, such as the rounds of a corpus
        self.observations: dict[str, Arrays] = {
            seat: {key: np.zeros((num_envs, *(box.shape or ())), box.dtype) for key, box in space.items()}
            for seat, space in game.observation_spaces.items()
        }
        self.actions: Arrays = {
            seat: np.zeros((num_envs, *(space.shape or ())), space.dtype) for seat, space in game.action_spaces.items()
        }
        self.reward = np.zeros(num_envs, np.float32)  # shared by the team
        self.success = np.zeros(num_envs, np.bool_)
        self.terminated = np.zeros(num_envs, np.bool_)
        self.truncated = np.zeros(num_envs, np.bool_)
        self.moves = np.zeros(num_envs, np.int32)  # whole cycles of turns played
        self.secret = np.zeros(num_envs, np.int32)  # the card's region, the target's position

    @abstractmethod
    def deal(self, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
        """Starts the games with these indices afresh. Game i depends on `key` and `numbers[i]` alone."""

    @abstractmethod
    def step(self, live: np.ndarray) -> None:
        """Plays `actions` in the games where `live` is true, and leaves the others as they are."""

    @abstractmethod
    def spoken(self) -> Arrays:
        """For each seat that can speak, what it said on the last step, as an integer row a game; zeros are silence."""

    @abstractmethod
    def overhear(self, seat: str, messages: np.ndarray) -> None:
        """After a step on a muted channel, lets the partner of `seat` hear rows of `spoken` from other games."""

    @abstractmethod
    def draw_text(self, index: int) -> str: ...

    @abstractmethod
    def draw_picture(self, index: int, beliefs: Arrays | None = None) -> "Image":
        """One game. `beliefs` holds, for some seats, a distribution over the secret, which a picture may show."""

    def say(self, seat: str, index: int, text: str) -> None:
        """Takes free text as this seat's action in one game."""
        raise InputError(f"{seat} cannot send text in this game. Its actions are {self.game.action_space(seat)}.")

    def words(self, seat: str, messages: np.ndarray) -> list[str]:
        """Rows of `spoken`, as a person would read them."""
        return [" ".join(str(symbol - 1) for symbol in row if symbol) for row in messages.tolist()]

    def literal(self, seat: str, games: np.ndarray, messages: np.ndarray) -> np.ndarray | None:
        """Pr(message | secret) to a literal listener, up to a factor, for rows of `spoken` said in these games.

        The shape is (messages, secrets). None means that messages have no meaning until a team gives them one.
        """
        return None

    def default_partner(self, seat: str) -> str:
        """The agent that fills `seat` in a single-seat view where none is named."""
        return "random"

    def recorded_actions(self, seat: str) -> np.ndarray:
        """What people did in this seat in the current deals."""
        raise InputError(f"{self.game.name} has no recorded human play.")

    def labels(self) -> Arrays:
        """Columns that describe the current deals, for a run's rows. `source` groups deals that are not independent."""
        return {}

    def state(self, index: int) -> np.ndarray:
        """Every seat's observation and the secret, flat, for a centralised critic."""
        parts: list[Any] = [array[index].ravel() for seen in self.observations.values() for array in seen.values()]
        return np.concatenate([*parts, np.arange(self.game.secrets) == self.secret[index]], dtype=np.float32)
