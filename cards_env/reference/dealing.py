"""Dealing a round: its objects, and the order in which each seat sees them."""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from cards_env.core.game import Status
from cards_env.core.kernels import at, draw, fork, inlined, kernel
from cards_env.reference.contexts import triple_pool
from cards_env.reference.game import HSL_RANGE, OBJECTS

ORDERS = np.array(list(permutations(range(OBJECTS))))  # the object shown at each position; object 0 is the target
POSITIONS = ORDERS.argsort(1)  # the position of each object
SCALE = 1 / np.array(HSL_RANGE, np.float32)
SPEAKER_ORDER, LISTENER_ORDER, CONDITION, CONTEXT = 0, 1, 3, 5  # the counters of a round's random draws
LIGHTNESS = 50


class Turn(NamedTuple):
    """What a step changes and reads, with a row for each round."""

    speakers: np.ndarray  # each seat's `my_turn`
    listeners: np.ndarray
    spoke: np.ndarray  # whether the speaker moved in the last step
    picked: np.ndarray
    status: Status


class State(NamedTuple):
    """A row for each round. The arrays from `speaker_objects` on are the seats' observations."""

    turn: Turn
    speaker_order: np.ndarray  # a row of ORDERS
    listener_order: np.ndarray
    condition: np.ndarray
    speaker_objects: np.ndarray
    target: np.ndarray
    listener_objects: np.ndarray
    message: np.ndarray


class Source(NamedTuple):
    """Where generated objects come from."""

    pool: np.ndarray  # empty where the objects come from a corpus, and are left to the caller
    condition: int  # -1 for an even mix
    triples: np.ndarray  # scratch, (games, cells)


@cache
def packed_pool(kind: str) -> np.ndarray:
    """The pool as (conditions, triples). Each object of a triple has 16 bits: 128 × hue + saturation."""
    pool = triple_pool(kind)
    colours = np.zeros((*pool.shape[:2], 4), "<u2")
    colours[..., :OBJECTS] = pool[..., 0].astype(np.uint16) << 7 | pool[..., 1]
    return colours.view("<i8")[..., 0]


@inlined
def _choose_triples(triples: np.ndarray, key: int, first: int, count: int, cells: int) -> None:
    """For each cell, 2 × a triple's index, + 1 if the objects differ there: in half of all grids everywhere."""
    to_vary = cells if cells == 1 else max(cells * draw(key, 0, 2), 1 + draw(key, 1, cells - 1))
    for cell in range(cells):
        varies = draw(key, 2 + 2 * cell, cells - cell) < to_vary  # picks a uniform subset of that size
        to_vary -= varies
        triples[cell] = 2 * (first + draw(key, 3 + 2 * cell, count)) + varies


@inlined
def _show(triples: np.ndarray, mine: int, yours: int, speakers: np.ndarray, listeners: np.ndarray, cells: int) -> None:
    for item in range(OBJECTS):
        to_speaker, to_listener = at(POSITIONS[at(mine), item] * cells * 3), at(POSITIONS[at(yours), item] * cells * 3)
        for cell in range(cells):
            colour, hue, saturation = triples[cell] >> 16 * item, at(3 * cell), at(3 * cell + 1)
            speakers[to_speaker + hue] = listeners[to_listener + hue] = np.float32(colour >> 7 & 511) * SCALE[0]
            speakers[to_speaker + saturation] = listeners[to_listener + saturation] = (
                np.float32(colour & 127) * SCALE[1]
            )


@kernel
def _generate(state: State, source: Source, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
    """Writes the objects' hue and saturation. Their lightness never changes."""
    pool, condition, triples = source
    (conditions, count), cells = pool.shape, triples.shape[1]
    for row, i in enumerate(games):
        its_key = fork(key, numbers[i])
        chosen = state.condition[i] = condition if condition >= 0 else draw(its_key, CONDITION, conditions)
        if cells == 1:  # a constant size lets the compiler unroll
            _choose_triples(triples[at(row)], fork(its_key, CONTEXT), chosen * count, count, 1)
        else:
            _choose_triples(triples[at(row)], fork(its_key, CONTEXT), chosen * count, count, 9)
    # Nearly every read of the pool misses the processor's cache. In a loop of their own, many are under way at once.
    for slot in range(len(games) * cells):
        choice = triples.flat[slot]
        triple = pool.flat[at(choice >> 1)]
        alike = (triple & 0xFFFF) * 0x1_0001_0001  # the target's colour for all three
        triples.flat[slot] = alike + (choice & 1) * (triple - alike)
    for row, game in enumerate(games):
        i = at(game)
        mine, yours = state.speaker_order[i], state.listener_order[i]
        if cells == 1:
            _show(triples[at(row)], mine, yours, state.speaker_objects[i], state.listener_objects[i], 1)
        else:
            _show(triples[at(row)], mine, yours, state.speaker_objects[i], state.listener_objects[i], 9)


@kernel
def deal(state: State, source: Source, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
    turn, status = state.turn, state.turn.status
    for game in games:
        i = at(game)
        its_key = fork(key, numbers[i])
        mine = state.speaker_order[i] = draw(its_key, SPEAKER_ORDER, len(ORDERS))
        yours = state.listener_order[i] = draw(its_key, LISTENER_ORDER, len(ORDERS))
        for position in range(OBJECTS):
            state.target[i, position] = ORDERS[at(mine), position] == 0
        for byte in range(state.message.shape[1]):
            state.message[i, byte] = 0
        status.secret[i] = POSITIONS[at(yours), 0]
        turn.speakers[i, 0], turn.listeners[i, 0] = 1, 0
        status.reward[i], status.success[i], status.terminated[i], status.moves[i] = 0, False, False, 0
    if source.pool.size:
        _generate(state, source, games, key, numbers)
