"""Many games at once, both seats, arrays in and out. Every other view is built on this one."""

import secrets
from collections.abc import Callable, Mapping
from functools import cached_property
from operator import index as index_of
from typing import Any

import numpy as np
from gymnasium import spaces

from cards_env.errors import InputError, unknown
from cards_env.game import Rules
from cards_env.registry import make_rules
from cards_env.storage import Arrays
from cards_env.streams import stream_key

INTEGERS, BYTE = (np.integer, int), np.dtype(np.uint8)


class Batch:
    """Deals games by number, checks actions, and hands out copies of what the rules show.

    After `reset(seed)`, game i plays deal i, then deal i + num_envs, and so on. A deal depends on the seed and its
    number alone, so it is the same in every view and at every batch size.
    """

    def __init__(self, rules: Rules, autoreset: bool = True) -> None:
        self.rules = rules
        self.game = rules.game
        self.num_envs = rules.num_envs
        self.autoreset = autoreset
        self.seed: int | None = None
        self.deals = np.arange(self.num_envs)  # the number of each game's current deal
        self.live = np.zeros(self.num_envs, bool)
        self.turn = 0  # index into game.turns
        self._everyone = np.arange(self.num_envs)
        self._turns = [(movers, (movers, self.game.seats)) for movers in self.game.turns]  # and their usual keys
        self._stride = np.full(self.num_envs, self.num_envs)  # an array adds faster than a number
        self._choices = {  # for each seat, the bound on each number in an action
            seat: int(space.n) if isinstance(space, spaces.Discrete) else space.nvec
            for seat, space in self.game.action_spaces.items()
        }
        self._fewest = {seat: int(np.min(choices)) for seat, choices in self._choices.items()}
        self._any_bytes = {  # the shape of an action that may be any bytes, and so needs no more checking
            seat: space.shape if self._fewest[seat] >= 256 else None for seat, space in self.game.action_spaces.items()
        }
        _keep_freed_memory(sum(array.nbytes for seen in rules.observations.values() for array in seen.values()))

    def reset(self, seed: int | None = None, first_deal: int = 0) -> dict[str, Arrays]:
        """Starts every game afresh: at `first_deal` with a seed, and on its next deal without one."""
        self.start(seed, first_deal)
        return self.observe_all()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Arrays], Arrays, np.ndarray, np.ndarray, dict[str, Any]]:
        """Returns observations and rewards by seat, then `terminated`, `truncated` and `info`.

        `info` holds `success` and `moves`. A finished game starts again at once, and `info["final_obs"]` holds its
        last observations, one row for each finished game. Without `autoreset` it stays finished, and earns nothing.
        """
        rules = self.rules
        self.check_started()
        for seat in self.movers(actions):
            self.put(seat, actions[seat])
        rules.step(self.live)
        self.turn = (self.turn + 1) % len(self.game.turns)
        reward = rules.reward.copy() if self.autoreset else rules.reward * self.live
        terminated, truncated = rules.terminated.copy(), rules.truncated.copy()
        info: dict[str, Any] = {"success": rules.success.copy(), "moves": rules.moves.copy()}
        if self.autoreset:
            finished = (terminated | truncated).nonzero()[0]
            info["final_obs"] = {seat: self.observe_some(seat, finished) for seat in self.game.seats}
            self.redeal(finished)
        else:
            self.live = ~(terminated | truncated)
        rewards = {seat: reward.copy() for seat in self.game.seats}
        return self.observe_all(), rewards, terminated, truncated, info

    def start(self, seed: int | None = None, first_deal: int = 0) -> None:
        if seed is None and self.seed is not None:
            self.deals = self.deals + self._stride
        else:
            seed = secrets.randbits(63) if seed is None else seed
            self._key = stream_key(seed, "deal")
            self.seed = seed
            self.deals = self._everyone + first_deal
        self.rules.deal(self._everyone, self._key, self.deals)
        self.live.fill(True)
        self.turn = 0

    def redeal(self, games: np.ndarray) -> None:
        """Moves the games with these indices on to their next deals."""
        if len(games):
            self.deals[games] += self.num_envs
            self.rules.deal(games, self._key, self.deals)

    def check_started(self) -> None:
        if self.seed is None:
            raise InputError("Call reset() before step().")

    def movers(self, actions: Mapping[str, Any]) -> tuple[str, ...]:
        """The seats whose turn it is, once `actions` is known to hold them and no stranger."""
        movers, usual = self._turns[self.turn]
        if type(actions) is dict and tuple(actions) in usual:
            return movers
        if not isinstance(actions, Mapping):
            raise InputError(f"Actions come as a dict by seat ({', '.join(movers)}), not as {type(actions).__name__}.")
        for seat in actions:
            if seat not in self._choices:
                raise unknown(f"{self.game.name} seat", seat, self.game.seats)
        for seat in movers:
            if seat not in actions:
                raise InputError(f"No action for {seat}, whose turn it is.")
        return movers

    def put(self, seat: str, actions: Any) -> None:
        """Checks and stores one action for each game. A text among them is said as it is."""
        stored = self.rules.actions[seat]
        if isinstance(actions, list | tuple) and len(actions) == self.num_envs:
            for index, action in enumerate(actions):
                self.put_one(seat, action, index)
        else:
            stored[...] = self._checked(seat, actions, stored.shape)

    def put_one(self, seat: str, action: Any, index: int = 0) -> None:
        stored, choices = self.rules.actions[seat], self._choices[seat]
        if type(choices) is int and isinstance(action, INTEGERS) and 0 <= (number := index_of(action)) < choices:
            stored[index] = number
        elif type(action) is np.ndarray and action.dtype is BYTE and action.shape == self._any_bytes[seat]:
            stored[index] = action
        elif isinstance(action, str):
            self.rules.say(seat, index, action)
        else:
            stored[index] = self._checked(seat, action, stored.shape[1:])

    def _checked(self, seat: str, actions: Any, shape: tuple[int, ...]) -> np.ndarray:
        choices = self._choices[seat]
        try:
            array = np.asarray(actions)
        except ValueError:
            array = np.asarray(None)
        if array.dtype.kind not in "iu":
            fault = f"{actions!r:.80}, which is not made of integers"
        elif array.shape != shape:
            fault = f"shape {array.shape}, where {shape} was due"
        elif _may_be_outside(array, self._fewest[seat]) and ((array < 0) | (array >= choices)).any():
            fault = str(array[(array < 0) | (array >= choices)].flat[0])
        else:
            return array
        numbers = "an integer" if np.ndim(choices) == 0 else f"{np.size(choices)} integers"
        raise InputError(
            f"Bad action for {seat} in {self.game.name}: {fault}. "
            f"An action is {numbers} from 0 to {np.max(choices) - 1}."
        )

    def action_masks(self, seat: str) -> np.ndarray:
        """(n, choices) booleans, as MaskablePPO wants them. A seat with no mask may do anything."""
        if (mask := self.rules.observations[seat].get("action_mask")) is not None:
            return mask.astype(bool)
        return np.ones((self.num_envs, np.sum(self._choices[seat])), bool)

    def observe(self, seat: str) -> Arrays:
        return {key: array.copy() for key, array in self.rules.observations[seat].items()}

    def observe_all(self) -> dict[str, Arrays]:
        return {seat: self.observe(seat) for seat in self.game.seats}

    def observe_some(self, seat: str, games: np.ndarray) -> Arrays:
        return {key: array.take(games, axis=0) for key, array in self.rules.observations[seat].items()}

    def observe_one(self, seat: str, index: int = 0) -> Arrays:
        return {key: array[index].copy() for key, array in self.rules.observations[seat].items()}

    @cached_property
    def observers(self) -> tuple[Callable[[], Arrays], ...]:
        """For each seat, a function that gives `observe_one` of game 0, in half the time."""
        return tuple(_copier(self.rules.observations[seat]) for seat in self.game.seats)

    def __getstate__(self) -> dict[str, Any]:
        """In a copy, `observers` would go on reading the original's arrays."""
        return {name: value for name, value in vars(self).items() if name != "observers"}


def _copier(arrays: Arrays) -> Callable[[], Arrays]:
    copies = [(key, array[0].copy) for key, array in arrays.items()]
    if len(copies) != 3:
        return lambda: {key: copy() for key, copy in copies}
    (a, copy_a), (b, copy_b), (c, copy_c) = copies  # the commonest size: written out, it saves a tenth of a round
    return lambda: {a: copy_a(), b: copy_b(), c: copy_c()}


def _keep_freed_memory(step_bytes: int) -> None:
    """Without this, glibc returns each step's freed copies to the system, and the next step pays for every page again.

    Freeing one block of up to 32 MiB raises the size below which it keeps them (mallopt(3), M_MMAP_THRESHOLD).
    """
    np.empty(min(4 * step_bytes, 31 * 2**20), np.uint8)


def _may_be_outside(array: np.ndarray, bound: int) -> bool:
    """Whether some integer is negative or reaches `bound`, in one pass: without its sign, a negative one is huge."""
    if array.dtype.kind == "i":
        array = array.astype(np.int64, copy=False).view(np.uint64)
    return 256**array.itemsize > bound and array.item(array.argmax()) >= bound  # `max` costs more to call


def make_batch(game: str, num_envs: int = 1, autoreset: bool = True, **options: Any) -> Batch:
    """`num_envs` games that step together. `options` are the game's."""
    return Batch(make_rules(game, num_envs, **options), autoreset)
