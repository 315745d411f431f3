"""An LSTM over many utterances a round, which reads each distinct prefix once.

A round's 31 utterances share their first symbol, and often much more. They form a tree, whose root holds an initial
state for each object. A node's recurrent product serves all its children, and a leaf needs none. The input products are
one table for the vocabulary. What is left is matrix products and two fused kernels, one of them the backward pass.
That pass leaves out the readings that the loss is indifferent to, which at α = 8 are many.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
import torch
from torch import Tensor

from cards_agents.rsa.text import PAD

SIZE = 100  # of a hidden state. As a constant, it lets the compiler unroll the kernels
FORGET, CANDIDATE, OUTPUT = SIZE, 2 * SIZE, 3 * SIZE  # where each gate starts, after the input gate
UTTERANCES_PER_FOREST = 512  # keeps a level's arrays in the processor's cache
NEGLIGIBLE = 1e-6  # the share of the incoming gradient that those readings may have between them
HALF, ONE = np.float32(0.5), np.float32(1)
kernel = numba.njit(cache=True, fastmath=True, error_model="numpy")


class Forest(NamedTuple):
    """Nodes are numbered by level: the roots, each depth of inner nodes, and last all the leaves."""

    parents: np.ndarray
    symbols: np.ndarray
    levels: np.ndarray  # level i is the nodes from levels[i] up to levels[i + 1]
    leaves: np.ndarray  # (rounds, utterances)


def final_states(tokens: Tensor, initial: Tensor, table: Tensor, recurrent: Tensor, reverse: bool) -> Tensor:
    """The last hidden states (n, u, k, SIZE) after `tokens` (n, u, length), from `initial` (n, k, SIZE).

    `table` (vocabulary, 4 SIZE) is each symbol's input to the gates, with the biases. `recurrent` is (4 SIZE, SIZE).
    """
    return _TreeLstm.apply(tokens, initial, table, recurrent, reverse, torch.is_grad_enabled())


class _TreeLstm(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, tokens: Tensor, initial: Tensor, table: Tensor, recurrent: Tensor, reverse: bool, training: bool
    ) -> Tensor:
        k, finals = initial.shape[1], []
        ctx.forests, ctx.recurrent, ctx.table_shape = [], recurrent.detach(), table.shape
        ctx.rounds = max(UTTERANCES_PER_FOREST // tokens.shape[1], 1)
        inputs, transposed = table.detach().numpy(), recurrent.T.contiguous()
        for rows, roots in zip(tokens.split(ctx.rounds), initial.split(ctx.rounds), strict=True):
            forest = Forest(*_grow(rows.contiguous().numpy(), reverse))
            levels = forest.levels.tolist()
            hidden, cell = np.empty((2, levels[-1], k, SIZE), np.float32)
            gates = np.empty((levels[-1], k, 4 * SIZE), np.float32)
            products = np.empty((levels[-2], k, 4 * SIZE), np.float32)
            hidden[: len(roots)], cell[: len(roots)] = roots.numpy(), 0
            for before, start, stop in zip(levels, levels[1:], levels[2:], strict=False):
                torch.mm(_rows(hidden[before:start]), transposed, out=_rows(products[before:start]))
                _step(start, stop, forest.parents, forest.symbols, inputs, products, gates, cell, hidden)
            finals.append(hidden[forest.leaves])
            if training:
                ctx.forests.append((forest, gates, cell, hidden))
        return torch.from_numpy(np.concatenate(finals))

    @staticmethod
    def backward(ctx: Any, d_finals: Tensor) -> tuple[Tensor | None, ...]:
        d_table, d_recurrent, d_initial = torch.zeros(ctx.table_shape), torch.zeros_like(ctx.recurrent), []
        sizes = d_finals.abs().sum(dim=-1)
        ranked = sizes.flatten().sort().values
        kept = ~(sizes < ranked[(ranked.cumsum(0) < NEGLIGIBLE * ranked.sum()).sum()])
        # The forests take turns with one block, since fresh memory costs a page fault for every 4 kB.
        scratch = np.empty(6 * max(hidden.size for *_, hidden in ctx.forests), np.float32)
        parts = zip(ctx.forests, d_finals.split(ctx.rounds), kept.split(ctx.rounds), strict=True)
        for (forest, gates, cell, hidden), d_final, keep in parts:
            rows, slots = _prune(forest, keep.numpy())
            levels = rows.searchsorted(forest.levels * hidden.shape[1]).tolist()
            block = scratch[: (2 * len(rows) + 4 * levels[-2]) * SIZE]
            block.fill(0)
            d_hidden, d_cell = block[: 2 * len(rows) * SIZE].reshape(2, -1, SIZE)
            d_products = block[2 * len(rows) * SIZE :].reshape(-1, 4 * SIZE)
            by_hidden, by_products = torch.from_numpy(d_hidden), torch.from_numpy(d_products)
            by_hidden.index_add_(0, torch.from_numpy(slots[forest.leaves])[keep], d_final[keep])
            arrays = forest.parents, forest.symbols, gates, cell, d_hidden, d_cell, d_products, d_table.numpy()
            for before, start, stop in reversed(list(zip(levels, levels[1:], levels[2:], strict=False))):
                _step_back(rows[start:stop], slots, *arrays)
                torch.mm(by_products[before:start], ctx.recurrent, out=by_hidden[before:start])
            d_recurrent.addmm_(by_products.T, _rows(hidden).index_select(0, torch.from_numpy(rows[: levels[-2]])))
            d_initial.append(d_hidden[: levels[1]].reshape(len(keep), -1, SIZE).copy())
        return None, torch.from_numpy(np.concatenate(d_initial)), d_table, d_recurrent, None, None


def _rows(nodes: np.ndarray) -> Tensor:
    return torch.from_numpy(nodes.reshape(-1, nodes.shape[-1]))


@numba.njit(cache=True)
def _grow(tokens: np.ndarray, reverse: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The fields of a Forest with one tree a round. Every utterance has at least two symbols."""
    n, u, width = tokens.shape
    lengths, at = np.zeros((n, u), np.int64), np.empty((n, u), np.int64)  # `at` is the node that each has reached
    for row in range(n):
        for utterance in range(u):
            at[row, utterance] = row
            for place in range(width):
                lengths[row, utterance] += tokens[row, utterance, place] != PAD
    deepest = lengths.max()
    parents, symbols = np.empty(n + lengths.sum(), np.int64), np.empty(n + lengths.sum(), np.int64)
    levels, count = np.zeros(deepest + 2, np.int64), n
    for depth in range(deepest):
        levels[depth + 1] = count
        for row in range(n):
            first = count
            for utterance in range(u):
                last = lengths[row, utterance] - 1
                if depth >= last and depth != deepest - 1:
                    continue  # its last symbol waits for the level of the leaves
                place = min(depth, last)
                parent, symbol = at[row, utterance], tokens[row, utterance, last - place if reverse else place]
                node = first
                while node < count and (parents[node] != parent or symbols[node] != symbol):
                    node += 1
                parents[node], symbols[node], at[row, utterance] = parent, symbol, node
                count = max(count, node + 1)
    levels[-1] = count
    return parents, symbols, levels, at


@numba.njit(cache=True)
def _prune(forest: Forest, keep: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The roots, and the states that lead to a leaf in `keep` (rounds, utterances, k), as indices of (nodes, k).

    Also each state's place among them, (nodes, k).
    """
    n, u, k = keep.shape
    needed = np.zeros((forest.levels[-1], k), np.int64)
    needed[:n] = 1
    for row, utterance, thing in np.ndindex(n, u, k):
        node = forest.leaves[row, utterance]
        while keep[row, utterance, thing] and not needed[node, thing]:
            needed[node, thing], node = 1, forest.parents[node]
    return np.flatnonzero(needed), (needed.cumsum() - 1).reshape(needed.shape)


@kernel
def _tanh(x: Any) -> Any:
    """Within 4e-7: the continued fraction for tanh(x / 2), then the double-angle formula. It vectorises."""
    half = min(max(x * HALF, np.float32(-4.5)), np.float32(4.5))
    y = half * half
    p = half * (np.float32(135135) + y * (np.float32(17325) + y * (np.float32(378) + y)))
    q = np.float32(135135) + y * (np.float32(62370) + y * (np.float32(3150) + y * np.float32(28)))
    return (p + p) * q / (p * p + q * q)


@kernel
def _step(
    start: int,
    stop: int,
    parents: np.ndarray,
    symbols: np.ndarray,
    table: np.ndarray,
    products: np.ndarray,
    gates: np.ndarray,
    cell: np.ndarray,
    hidden: np.ndarray,
) -> None:
    """Fills `gates`, `cell` and `hidden` for one level."""
    scale = np.full(4 * SIZE, HALF)  # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one loop serves all four gates
    scale[CANDIDATE:OUTPUT] = ONE
    for node in range(start, stop):
        parent, symbol = parents[node], symbols[node]
        for k in range(cell.shape[1]):
            for j in range(4 * SIZE):
                total = products[parent, k, j] + table[symbol, j]
                gates[node, k, j] = _tanh(total * scale[j]) * scale[j] + (ONE - scale[j])
            for j in range(SIZE):
                cell[node, k, j] = (
                    gates[node, k, FORGET + j] * cell[parent, k, j] + gates[node, k, j] * gates[node, k, CANDIDATE + j]
                )
            for j in range(SIZE):
                hidden[node, k, j] = gates[node, k, OUTPUT + j] * _tanh(cell[node, k, j])


@kernel
def _step_back(
    rows: np.ndarray,
    slots: np.ndarray,
    parents: np.ndarray,
    symbols: np.ndarray,
    gates: np.ndarray,
    cell: np.ndarray,
    d_hidden: np.ndarray,
    d_cell: np.ndarray,
    d_products: np.ndarray,
    d_table: np.ndarray,
) -> None:
    """Adds the gradients of one level's `rows` to their parents' `d_cell` and `d_products`, and to `d_table`."""
    d_gate, dc = np.empty(4 * SIZE, np.float32), np.empty(SIZE, np.float32)
    for row in rows:
        node, k = divmod(row, cell.shape[1])
        parent, symbol = parents[node], symbols[node]
        here, above = slots[node, k], slots[parent, k]
        # Few outputs a loop: with more, the compiler cannot rule out overlaps and gives up on vectors.
        for j in range(SIZE):
            o, squashed = gates[node, k, OUTPUT + j], _tanh(cell[node, k, j])
            dc[j] = d_cell[here, j] + d_hidden[here, j] * o * (ONE - squashed * squashed)
            d_gate[OUTPUT + j] = d_hidden[here, j] * squashed * o * (ONE - o)
        for j in range(SIZE):
            i, f, g = gates[node, k, j], gates[node, k, FORGET + j], gates[node, k, CANDIDATE + j]
            d_gate[j] = dc[j] * g * i * (ONE - i)
            d_gate[FORGET + j] = dc[j] * cell[parent, k, j] * f * (ONE - f)
            d_gate[CANDIDATE + j] = dc[j] * i * (ONE - g * g)
        for j in range(SIZE):
            d_cell[above, j] += dc[j] * gates[node, k, FORGET + j]
        for j in range(4 * SIZE):
            d_products[above, j] += d_gate[j]
            d_table[symbol, j] += d_gate[j]
