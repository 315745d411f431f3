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
    speaker_order: np.ndarray  # each object's position, in four bits
    listener_order: np.ndarray
    condition: np.ndarray
    speaker_objects: np.ndarray
    target: np.ndarray
    listener_objects: np.ndarray
    message: np.ndarray


class Source(NamedTuple):
    """Where the objects come from."""

    pool: np.ndarray  # from `pack`. Empty where the objects come from a corpus, and are left to the caller
    sets: np.ndarray  # scratch, (rounds, cells × words)
    condition: int  # -1 for an even mix
    any_target: bool  # whether the target is drawn after the objects. Otherwise it is object 0
    most_varied: int  # grids differ in 1 to this many cells, uniformly. 0 is the paper's mix


def pack(pool: np.ndarray) -> np.ndarray:
    """HSL (conditions, sets, objects, 3) as (conditions, sets, words). A colour has 16 bits: 128 × hue + saturation."""
    objects = pool.shape[2]
    colours = np.zeros((*pool.shape[:2], -(-objects // 4) * 4), "<u2")
    colours[..., :objects] = pool[..., 0].astype(np.uint16) << 7 | pool[..., 1]
    return colours.view("<i8")


def positions(orders: np.ndarray, objects: int) -> np.ndarray:
    """(rounds, objects): where each object is shown."""
    return orders[:, None] >> 4 * np.arange(objects) & 15


@inlined
def _shuffle(key: int, counter: int, objects: int) -> int:
    """The order whose rank is `draw(key, counter, objects!)`. It is found digit by digit, which needs no division."""
    order, fraction, unplaced = 0, fork(key, counter) >> 31, 0x9876543210  # 32 bits; an object in every four bits
    for position in range(objects):
        fraction = (fraction & 0xFFFF_FFFF) * (objects - position)
        shift = 4 * (fraction >> 32)
        order |= position << 4 * (unplaced >> shift & 15)
        unplaced = unplaced & (1 << shift) - 1 | unplaced >> shift + 4 << shift
    return order


@inlined
def _choose_sets(sets: np.ndarray, key: int, first: int, count: int, cells: int, words: int, most_varied: int) -> None:
    """In each cell's first word: 2 × a set's index, + 1 if the objects differ there."""
    to_vary = 1 if cells == 1 else 1 + draw(key, 1, most_varied or cells - 1)
    if cells > 1 and not most_varied:  # half of the paper's grids differ in every cell
        to_vary = max(to_vary, cells * draw(key, 0, 2))
    for cell in range(cells):
        varies = draw(key, 2 + 2 * cell, cells - cell) < to_vary  # picks a uniform subset of that size
        to_vary -= varies
        sets[at(cell * words)] = 2 * (first + draw(key, 3 + 2 * cell, count)) + varies


@inlined
def _show(state: State, i: int, sets: np.ndarray, objects: int, cells: int, words: int) -> None:
    speakers, listeners = state.speaker_objects[i], state.listener_objects[i]
    mine, yours = state.speaker_order[i], state.listener_order[i]
    for item in range(objects):
        to_speaker, to_listener = at((mine >> 4 * item & 15) * cells * 3), at((yours >> 4 * item & 15) * cells * 3)
        for cell in range(cells):
            colour, hue, saturation = (
                sets[at(cell * words + (item >> 2))] >> 16 * (item & 3),
                at(3 * cell),
                at(3 * cell + 1),
            )
            speakers[to_speaker + hue] = listeners[to_listener + hue] = np.float32(colour >> 7 & 511) * SCALE[0]
            speakers[to_speaker + saturation] = listeners[to_listener + saturation] = (
                np.float32(colour & 127) * SCALE[1]
            )


@inlined
def _generate(state: State, source: Source, games: np.ndarray, objects: int, cells: int, words: int) -> None:
    """Writes the objects' hue and saturation. Their lightness never changes."""
    pool, sets, condition, _, most_varied = source
    conditions, count, _words = pool.shape
    for row, game in enumerate(games):
        key = state.keys[at(game)]
        chosen = state.condition[at(game)] = condition if condition >= 0 else draw(key, CONDITION, conditions)
        _choose_sets(sets[at(row)], fork(key, CONTEXT), chosen * count, count, cells, words, most_varied)
    # Nearly every read of the pool misses the processor's cache. In a loop of their own, many are under way at once.
    for slot in range(len(games) * cells):
        choice = sets.flat[slot * words]
        first = (choice >> 1) * words
        alike = (pool.flat[at(first)] & 0xFFFF) * 0x1_0001_0001_0001  # the first colour for all. It may overflow
        for word in range(words):
            sets.flat[slot * words + word] = alike ^ -(choice & 1) & (alike ^ pool.flat[at(first + word)])
    for row, game in enumerate(games):
        _show(state, at(game), sets[at(row)], objects, cells, words)


@inlined
def _begin(state: State, any_target: bool, games: np.ndarray, key: int, numbers: np.ndarray, objects: int) -> None:
    turn, status = state.turn, state.turn.status
    for game in games:
        i = at(game)
        its_key = state.keys[i] = fork(key, numbers[i])
        mine = state.speaker_order[i] = _shuffle(its_key, SPEAKER_ORDER, objects)
        yours = state.listener_order[i] = _shuffle(its_key, LISTENER_ORDER, objects)
        target = draw(its_key, TARGET, objects) if any_target else 0
        for position in range(objects):
            state.target[i, position] = mine >> 4 * target & 15 == position
        for byte in range(state.message.shape[1]):
            state.message[i, byte] = 0
        status.secret[i] = yours >> 4 * target & 15
        turn.speakers[i, 0], turn.listeners[i, 0] = 1, 0
        status.reward[i], status.success[i], status.terminated[i], status.moves[i] = 0, False, False, 0


@kernel
def deal(state: State, source: Source, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
    objects = state.target.shape[1]
    cells = state.listener_objects.shape[1] // (3 * objects)
    if objects == 3:  # constant sizes let the compiler unroll
        _begin(state, source.any_target, games, key, numbers, 3)
    else:
        _begin(state, source.any_target, games, key, numbers, objects)
    if source.pool.size and objects == 3 and cells == 1:
        _generate(state, source, games, 3, 1, 1)
    elif source.pool.size and objects == 3:
        _generate(state, source, games, 3, 9, 1)
    elif source.pool.size:
        _generate(state, source, games, objects, cells, source.pool.shape[2])
