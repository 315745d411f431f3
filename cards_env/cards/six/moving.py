"""The deal, and a step: walking, looking, picking up, dropping and the win."""

from typing import NamedTuple

import numpy as np

from cards_env.cards.six.deck import CARDS, LOWEST
from cards_env.cards.six.game import (
    CLOCK,
    DOWN,
    DROP,
    EMPTY,
    FACE_UP,
    HELD,
    LEFT,
    MAP,
    MOVE_REWARD,
    PICK_UP,
    RIGHT,
    SEEN_AT,
    SQUARE,
    UNSEEN,
    UP,
    WALL,
    WIN,
)
from cards_env.cards.six.mazes import draw_maze
from cards_env.cards.six.state import NO_CARD, Frame, Player, State, Tally
from cards_env.cards.six.talking import speak
from cards_env.core.kernels import at, draw, fork, inlined, kernel, wide

MAZE, COINS, PLACES = 0, 1, 2  # where the counters of a deal's draws begin
RUN_STARTS = sum(1 << int(card) for card in LOWEST)


class Mazes(NamedTuple):
    """The numbers from which a deal draws its maze. With none, `is_open` is the one board of every deal."""

    first: int
    how_many: int
    is_open: np.ndarray  # (squares,)
    scratch: np.ndarray  # (2, squares)


@inlined
def _forget(seen: np.ndarray, square: int, now: int) -> None:
    """The map shows `now` on this square, and no longer the card that was seen there."""
    card = wide(seen[at(MAP + square)]) - FACE_UP
    if card >= 0:
        seen[at(SEEN_AT + 2 * card)] = seen[at(SEEN_AT + 2 * card + 1)] = 0
    seen[at(MAP + square)] = now


@inlined
def _glimpse(seen: np.ndarray, card_at: np.ndarray, square: int) -> None:
    """From afar, a card where one is remembered looks like that one."""
    shown, has_card = seen[at(MAP + square)], card_at[at(square)] != NO_CARD
    if shown < FACE_UP:
        seen[at(MAP + square)] = (shown != WALL) * (EMPTY + has_card)  # FACE_DOWN follows EMPTY
    elif not has_card:
        _forget(seen, square, EMPTY)


@inlined
def _no_longer_lies(seen: np.ndarray, card: int, columns: int) -> None:
    row = wide(seen[at(SEEN_AT + 2 * card)])
    if row:
        _forget(seen, (row - 1) * columns + wide(seen[at(SEEN_AT + 2 * card + 1)]) - 1, EMPTY)


@inlined
def _look_down(frame: Frame, player: Player, card_at: np.ndarray, i: int) -> None:
    """Reads the card on the player's own square, and says what it can do there."""
    seen, mask, square = player.seen[i], player.mask[i], wide(player.square[i])
    row, column, card = wide(seen[SQUARE]), wide(seen[SQUARE + 1]), wide(card_at[at(square)])
    if card != NO_CARD and seen[at(MAP + square)] != FACE_UP + card:
        _no_longer_lies(seen, card, frame.columns)
        _forget(seen, square, FACE_UP + card)
        seen[at(SEEN_AT + 2 * card)], seen[at(SEEN_AT + 2 * card + 1)] = row + 1, column + 1
    mask[UP] = row > 0 and seen[at(MAP + square - frame.columns)] != WALL
    mask[DOWN] = row < frame.rows - 1 and seen[at(MAP + square + frame.columns)] != WALL
    mask[LEFT] = column > 0 and seen[at(MAP + square - 1)] != WALL
    mask[RIGHT] = column < frame.columns - 1 and seen[at(MAP + square + 1)] != WALL
    rest, held = player.hand[i], 0
    while rest:
        rest, held = rest & (rest - 1), held + 1
    mask[PICK_UP] = (card != NO_CARD) & (held < frame.hand)
    for place in range(frame.hand):
        mask[at(DROP + place)] = (card == NO_CARD) & (place < held)


@kernel
def deal(state: State, mazes: Mazes, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
    frame, status, squares = state.frame, state.status, mazes.scratch[0]
    for i in games:
        its_key, card_at = fork(key, numbers[i]), state.card_at[i]
        if mazes.how_many:
            draw_maze(mazes.first + draw(its_key, MAZE, mazes.how_many), mazes.is_open, mazes.scratch)
        count = 0
        for square in range(len(card_at)):
            card_at[square], squares[at(count)] = NO_CARD, square
            count += int(mazes.is_open[square])
        for seat in range(2):
            player = state.players[seat]
            player.square[i], player.hand[i] = squares[draw(its_key, PLACES + CARDS + seat, count)], 0
        for card in range(CARDS):  # the first places of a shuffle
            pick = card + draw(its_key, PLACES + card, count - card)
            square, squares[pick] = squares[pick], squares[card]
            card_at[square] = card
            state.where[i, 2 * card], state.where[i, 2 * card + 1] = (
                square // frame.columns + 1,
                square % frame.columns + 1,
            )
        for player in state.players:
            seen, (row, column) = player.seen[i], divmod(wide(player.square[i]), frame.columns)
            seen[:MAP], player.mask[i], player.said[i] = 0, 1, 0
            seen[SQUARE], seen[SQUARE + 1] = row, column
            for square in range(len(card_at)):
                seen[at(MAP + square)] = mazes.is_open[square] * UNSEEN
            for near_row in range(max(row - frame.sight, 0), min(row + frame.sight + 1, frame.rows)):
                reach = frame.sight - abs(near_row - row)
                for near_column in range(max(column - reach, 0), min(column + reach + 1, frame.columns)):
                    _glimpse(seen, card_at, near_row * frame.columns + near_column)
            _look_down(frame, player, card_at, i)
        state.coins[i], status.reward[i], status.moves[i] = fork(its_key, COINS), 0, 0
        status.success[i] = status.terminated[i] = status.truncated[i] = False


@inlined
def _walk(frame: Frame, player: Player, card_at: np.ndarray, i: int, move: int) -> None:
    """Only the far edge of the player's sight is new. It saw any change in the rest as that happened."""
    seen, down, right = player.seen[i], (move == DOWN) * 1 - (move == UP), (move == RIGHT) * 1 - (move == LEFT)
    row, column = wide(seen[SQUARE]) + down, wide(seen[SQUARE + 1]) + right
    here = row * frame.columns + column
    seen[SQUARE], seen[SQUARE + 1], player.square[i] = row, column, here
    for aside in range(-frame.sight, frame.sight + 1):
        ahead = frame.sight - abs(aside)
        far_row, far_column = row + down * ahead + right * aside, column + right * ahead + down * aside
        is_inside = (far_row >= 0) & (far_row < frame.rows) & (far_column >= 0) & (far_column < frame.columns)
        # Past the edge it looks at its own square again, which spares a branch that the processor cannot predict.
        _glimpse(seen, card_at, here + is_inside * (far_row * frame.columns + far_column - here))
    _look_down(frame, player, card_at, i)


@inlined
def _watch(frame: Frame, player: Player, card_at: np.ndarray, i: int, row: int, column: int) -> None:
    """A card has just been picked up or dropped on this square."""
    if abs(wide(player.seen[i, SQUARE]) - row) + abs(wide(player.seen[i, SQUARE + 1]) - column) <= frame.sight:
        _glimpse(player.seen[i], card_at, row * frame.columns + column)
        _look_down(frame, player, card_at, i)


@inlined
def _pick_up_or_drop(state: State, seat: int, player: Player, i: int, move: int) -> None:
    frame, card_at = state.frame, state.card_at[i]
    square, row, column = (
        wide(player.square[i]),
        wide(player.seen[i, SQUARE]),
        wide(player.seen[i, SQUARE + 1]),
    )
    if move == PICK_UP:
        card, card_at[square] = wide(card_at[square]), NO_CARD
        state.where[i, 2 * card], state.where[i, 2 * card + 1] = 0, 1 + seat
    else:
        card, lower = -1, move - DROP
        while lower >= 0:
            card += 1
            lower -= player.hand[i] >> card & 1
        card_at[square] = card
        state.where[i, 2 * card], state.where[i, 2 * card + 1] = row + 1, column + 1
    player.hand[i] ^= 1 << card
    player.seen[i, HELD + card] = move == PICK_UP
    _watch(frame, state.players[0], card_at, i, row, column)
    _watch(frame, state.players[1], card_at, i, row, column)


@inlined
def _permitted(player: Player, i: int) -> int:
    """The player's move, or -1 if it does nothing here. Talk is not a move here."""
    move = player.action[i, 0]
    is_physical = ((move >= 0) & (move <= RIGHT)) | (move == PICK_UP) | (move >= DROP)
    return (move + 1) * (is_physical & (player.mask[i, at(max(move, 0))] != 0)) - 1


@kernel
def step(state: State, tally: Tally, max_cycles: int, live: np.ndarray) -> None:
    frame, (one, other), status = state.frame, state.players, state.status
    for game in range(len(live)):
        i = at(game)
        state.stepped[i] = live[i]
        if not live[i]:
            continue
        speak(state, tally, 0, one, other, i)
        speak(state, tally, 1, other, one, i)
        first, second = _permitted(one, i), _permitted(other, i)
        if first >= PICK_UP and second >= PICK_UP and one.square[i] == other.square[i]:  # one card, or one empty square
            first, second = (first, -1) if draw(state.coins[i], wide(status.moves[i]), 2) else (-1, second)
        if 0 <= first <= RIGHT:
            _walk(frame, one, state.card_at[i], i, first)
        if 0 <= second <= RIGHT:
            _walk(frame, other, state.card_at[i], i, second)
        if first >= PICK_UP:
            _pick_up_or_drop(state, 0, one, i, first)
        if second >= PICK_UP:
            _pick_up_or_drop(state, 1, other, i, second)
        held = one.hand[i] | other.hand[i]
        three = held & held >> 1 & held >> 2
        won = (three & three >> 3 & RUN_STARTS) != 0
        status.moves[i] += 1
        one.seen[i, CLOCK] = other.seen[i, CLOCK] = min(255, int(255.0 * status.moves[i] / max_cycles + 1e-7))
        status.reward[i] = WIN if won else MOVE_REWARD
        status.success[i] = status.terminated[i] = won
        status.truncated[i] = (status.moves[i] >= max_cycles) & ~won
