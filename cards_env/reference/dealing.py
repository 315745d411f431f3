"""Dealing a round: its objects, its target, and the order in which each seat sees the objects."""

from typing import NamedTuple

import numpy as np

from cards_env.core.game import Status
from cards_env.core.kernels import at, draw, fork, inlined, kernel
from cards_env.reference.game import HSL_RANGE

SCALE = 1 / np.array(HSL_RANGE, np.float32)
SPEAKER_ORDER, LISTENER_ORDER, CONDITION, CONTEXT, TARGET, NOISE = 0, 1, 3, 5, 6, 7  # the counters of a round's draws
LIGHTNESS = 50


class Turn(NamedTuple):
    """What a step changes and reads, with a row for each round."""

    speakers: np.ndarray  # each seat's `my_turn`
    listeners: np.ndarray
    spoke: np.ndarray  # whether the speaker moved in the last step
    status: Status


class State(NamedTuple):
    """A row for each round. The arrays from `speaker_objects` on are what the seats see."""

    turn: Turn
    keys: np.ndarray  # of the round's random draws
    speaker_positions: np.ndarray  # (rounds, objects): where this seat sees each object
    listener_positions: np.ndarray
    condition: np.ndarray
    speaker_objects: np.ndarray
    target: np.ndarray
    listener_objects: np.ndarray
    message: np.ndarray


class Source(NamedTuple):
    """Where the objects come from."""

    pool: np.ndarray  # from `pack`. Empty where the objects come from a corpus, and are left to the caller
    condition: int = -1  # -1 for an even mix
    any_target: bool = False  # whether the target is drawn after the objects. Otherwise it is object 0
    most_varied: int = 0  # grids differ in 1 to this many cells, uniformly. 0 is the paper's mix


class Scratch(NamedTuple):
    sets: np.ndarray  # (rounds × cells,): 2 × a set's index in the pool, + 1 if the objects differ in that cell
    colours: np.ndarray  # (rounds × cells × objects,)


def pack(pool: np.ndarray) -> np.ndarray:
    """HSL (conditions, sets, objects, 3) with each colour in 16 bits: 128 × hue + saturation."""
    return np.ascontiguousarray(pool[..., 0] * np.int32(128) + pool[..., 1], np.uint16)


@inlined
def _shuffle(positions: np.ndarray, key: int, counter: int, objects: int) -> None:
    """Takes the order whose rank is `draw(key, counter, objects!)`, digit by digit, which needs no division."""
    fraction, unplaced = fork(key, counter) >> 31, 0x9876543210  # 32 bits; an object in every four bits
    for position in range(objects):
        fraction = (fraction & 0xFFFF_FFFF) * (objects - position)
        shift = 4 * (fraction >> 32)
        positions[at(unplaced >> shift & 15)] = position
        unplaced = unplaced & (1 << shift) - 1 | unplaced >> shift + 4 << shift


@inlined
def _choose_sets(sets: np.ndarray, key: int, first: int, count: int, cells: int, most_varied: int) -> None:
    """In the paper's mix, half of the grids differ in every cell."""
    to_vary = 1 if cells == 1 else 1 + draw(key, 1, most_varied or cells - 1)
    if cells > 1 and not most_varied:
        to_vary = max(to_vary, cells * draw(key, 0, 2))
    for cell in range(cells):
        varies = draw(key, 2 + 2 * cell, cells - cell) < to_vary  # picks a uniform subset of that size
        to_vary -= varies
        sets[at(cell)] = 2 * (first + draw(key, 3 + 2 * cell, count)) + varies


@inlined
def _show(state: State, i: int, colours: np.ndarray, objects: int, cells: int) -> None:
    speakers, listeners = state.speaker_objects[i], state.listener_objects[i]
    for item in range(objects):
        to_speaker = at(state.speaker_positions[i, item] * cells * 3)
        to_listener = at(state.listener_positions[i, item] * cells * 3)
        for cell in range(cells):
            colour, hue, saturation = colours[at(cell * objects + item)], at(3 * cell), at(3 * cell + 1)
            speakers[to_speaker + hue] = listeners[to_listener + hue] = np.float32(colour >> 7) * SCALE[0]
            speakers[to_speaker + saturation] = listeners[to_listener + saturation] = (
                np.float32(colour & 127) * SCALE[1]
            )


@inlined
def _generate(state: State, source: Source, scratch: Scratch, games: np.ndarray, objects: int, cells: int) -> None:
    """Writes the objects' hue and saturation. Their lightness never changes."""
    (conditions, count, _), (sets, colours) = source.pool.shape, scratch
    for row, game in enumerate(games):
        key = state.keys[at(game)]
        chosen = source.condition if source.condition >= 0 else draw(key, CONDITION, conditions)
        state.condition[at(game)] = chosen
        _choose_sets(sets[row * cells :], fork(key, CONTEXT), chosen * count, count, cells, source.most_varied)
    # Nearly every read of the pool misses the processor's cache. In a loop of their own, many are under way at once.
    for slot in range(len(games) * cells):
        first, varies = (sets[slot] >> 1) * objects, sets[slot] & 1
        for item in range(objects):
            colours[at(slot * objects + item)] = source.pool.flat[at(first + item * varies)]
    for row, game in enumerate(games):
        _show(state, at(game), colours[row * cells * objects :], objects, cells)


@inlined
def _begin(state: State, any_target: bool, games: np.ndarray, key: int, numbers: np.ndarray, objects: int) -> None:
    turn, status = state.turn, state.turn.status
    for game in games:
        i = at(game)
        its_key = state.keys[i] = fork(key, numbers[i])
        _shuffle(state.speaker_positions[i], its_key, SPEAKER_ORDER, objects)
        _shuffle(state.listener_positions[i], its_key, LISTENER_ORDER, objects)
        target = at(draw(its_key, TARGET, objects) if any_target else 0)
        for position in range(objects):
            state.target[i, position] = state.speaker_positions[i, target] == position
        for byte in range(state.message.shape[1]):
            state.message[i, byte] = 0
        status.secret[i] = state.listener_positions[i, target]
        turn.speakers[i, 0], turn.listeners[i, 0] = 1, 0
        status.reward[i], status.success[i], status.terminated[i], status.moves[i] = 0, False, False, 0


@kernel
def deal(state: State, source: Source, scratch: Scratch, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
    objects = state.target.shape[1]
    cells = state.listener_objects.shape[1] // (3 * objects)
    if objects == 3:  # constant sizes let the compiler unroll
        _begin(state, source.any_target, games, key, numbers, 3)
    else:
        _begin(state, source.any_target, games, key, numbers, objects)
    if source.pool.size and objects == 3 and cells == 1:
        _generate(state, source, scratch, games, 3, 1)
    elif source.pool.size and objects == 3:
        _generate(state, source, scratch, games, 3, 9)
    elif source.pool.size:
        _generate(state, source, scratch, games, objects, cells)
