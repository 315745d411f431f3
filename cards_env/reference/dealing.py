"""Dealing a round: its objects, and the order in which each seat sees them."""

from functools import cache
from itertools import permutations

import numpy as np

from cards_env.kernels import at, draw, fork, inlined, kernel
from cards_env.reference.contexts import triple_pool
from cards_env.reference.game import HSL_RANGE, OBJECTS

ORDERS = np.array(list(permutations(range(OBJECTS))))  # the object shown at each position; object 0 is the target
POSITIONS = ORDERS.argsort(1)  # the position of each object
SCALE = np.tile(1 / np.array(HSL_RANGE, np.float32), 9)
# What the rules keep about each round. The first four are also the counters of its random draws.
SPEAKER_ORDER, LISTENER_ORDER, NOISE, CONDITION, ROUND = range(5)
CONTEXT = 5  # the counter of the context's own stream
LIGHTNESS = 50


@cache
def packed_pool(kind: str) -> np.ndarray:
    """The pool with each colour as 128 × hue + saturation. At a third of the size, it stays in the processor's cache."""
    pool = triple_pool(kind).astype(np.uint16)
    return pool[..., 0] << 7 | pool[..., 1]


@inlined
def _generate(context: np.ndarray, pool: np.ndarray, key: int, cells: int) -> None:
    """Half of all grids differ in every cell, and the rest in 1 to 8."""
    to_vary = cells if cells == 1 else max(cells * draw(key, 0, 2), 1 + draw(key, 1, cells - 1))
    for cell in range(cells):
        varies = draw(key, 2 + 2 * cell, cells - cell) < to_vary  # picks a uniform subset of that size
        to_vary -= varies
        triple = at(draw(key, 3 + 2 * cell, len(pool)))
        for item in range(OBJECTS):
            colour = pool[triple, at(item * varies)]
            context[item, 3 * cell], context[item, 3 * cell + 1] = colour >> 7, colour & 127


@kernel
def generate(
    games: np.ndarray,
    key: int,
    numbers: np.ndarray,
    pool: np.ndarray,  # (conditions, triples, objects)
    condition: int,  # -1 for an even mix
    rounds: np.ndarray,
    contexts: np.ndarray,  # (games, objects, cells × HSL), whose lightness is already set
) -> None:
    for game in games:
        i = at(game)
        deal = fork(key, numbers[i])
        chosen = rounds[i, CONDITION] = condition if condition >= 0 else draw(deal, CONDITION, len(pool))
        if contexts.shape[2] == 3:  # a constant size lets the compiler unroll
            _generate(contexts[i], pool[at(chosen)], fork(deal, CONTEXT), 1)
        else:
            _generate(contexts[i], pool[at(chosen)], fork(deal, CONTEXT), 9)


@inlined
def _show(context: np.ndarray, order: int, objects: np.ndarray, size: int) -> None:
    for position in range(OBJECTS):
        item = context[at(ORDERS[at(order), position])]
        for part in range(size):
            objects[at(position * size + part)] = item[part] * SCALE[part]


@kernel
def lay_out(
    games: np.ndarray,
    key: int,
    numbers: np.ndarray,
    contexts: np.ndarray,
    rounds: np.ndarray,
    speaker_objects: np.ndarray,
    speaker_target: np.ndarray,
    speaker_turn: np.ndarray,
    listener_objects: np.ndarray,
    listener_message: np.ndarray,
    listener_turn: np.ndarray,
    secret: np.ndarray,
    reward: np.ndarray,
    success: np.ndarray,
    terminated: np.ndarray,
    moves: np.ndarray,
) -> None:
    """Starts the rounds whose `contexts` are ready."""
    for game in games:
        i = at(game)
        deal = fork(key, numbers[i])
        mine, yours = draw(deal, SPEAKER_ORDER, len(ORDERS)), draw(deal, LISTENER_ORDER, len(ORDERS))
        rounds[i, SPEAKER_ORDER], rounds[i, LISTENER_ORDER], rounds[i, NOISE] = mine, yours, fork(deal, NOISE)
        if contexts.shape[2] == 3:
            _show(contexts[i], mine, speaker_objects[i], 3)
            _show(contexts[i], yours, listener_objects[i], 3)
        else:
            _show(contexts[i], mine, speaker_objects[i], 27)
            _show(contexts[i], yours, listener_objects[i], 27)
        for position in range(OBJECTS):
            speaker_target[i, position] = ORDERS[at(mine), position] == 0
        for byte in range(listener_message.shape[1]):
            listener_message[i, byte] = 0
        secret[i] = POSITIONS[at(yours), 0]
        speaker_turn[i, 0], listener_turn[i, 0] = 1, 0
        reward[i], success[i], terminated[i], moves[i] = 0, False, False, 0
