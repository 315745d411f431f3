"""An LSTM over many utterances a round, which reads each distinct prefix once.

A round's 31 utterances share their first symbol, and often much more. They form a tree, whose root holds an initial
state for each object. A node's recurrent product serves all its children, and a leaf needs none. The input products are
one table for the vocabulary. What is left is matrix products and two fused kernels, one of them the backward pass.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
import torch
from torch import Tensor

from cards_agents.rsa.text import PAD

UTTERANCES_PER_FOREST = 512  # keeps a level's arrays in the processor's cache
HALF, ONE = np.float32(0.5), np.float32(1)
kernel = numba.njit(cache=True, fastmath=True, error_model="numpy")


class Forest(NamedTuple):
    """Nodes are numbered by level: the roots, each depth of inner nodes, and last all the leaves."""

    parents: np.ndarray
    symbols: np.ndarray
    levels: np.ndarray  # level i is the nodes from levels[i] up to levels[i + 1]
    leaves: np.ndarray  # (rounds, utterances)


def final_states(tokens: Tensor, initial: Tensor, table: Tensor, recurrent: Tensor, reverse: bool) -> Tensor:
    """The last hidden states (n, u, k, size) after `tokens` (n, u, length), from `initial` (n, k, size).

    `table` (vocabulary, 4 size) is each symbol's input to the gates, with the biases. `recurrent` is (4 size, size).
    """
    return _TreeLstm.apply(tokens, initial, table, recurrent, reverse, torch.is_grad_enabled())


class _TreeLstm(torch.autograd.Function):
    @staticmethod
    def forward(  # type: ignore[override]
        ctx: Any, tokens: Tensor, initial: Tensor, table: Tensor, recurrent: Tensor, reverse: bool, training: bool
    ) -> Tensor:
        (k, size), finals = initial.shape[1:], []
        ctx.forests, ctx.recurrent, ctx.table_shape = [], recurrent.detach(), table.shape
        ctx.rounds = max(UTTERANCES_PER_FOREST // tokens.shape[1], 1)
        inputs, transposed = table.detach().numpy(), recurrent.T.contiguous()
        for rows, roots in zip(tokens.split(ctx.rounds), initial.split(ctx.rounds), strict=True):
            forest = Forest(*_grow(rows.contiguous().numpy(), reverse))
            levels = forest.levels.tolist()
            hidden, cell = np.empty((2, levels[-1], k, size), np.float32)
            gates, products = (
                np.empty((levels[-1], k, 4 * size), np.float32),
                np.empty((levels[-2], k, 4 * size), np.float32),
            )
            hidden[: len(roots)], cell[: len(roots)] = roots.numpy(), 0
            for before, start, stop in zip(levels, levels[1:], levels[2:], strict=False):
                torch.mm(_rows(hidden[before:start]), transposed, out=_rows(products[before:start]))
                _step(start, stop, forest.parents, forest.symbols, inputs, products, gates, cell, hidden)
            finals.append(hidden[forest.leaves])
            if training:
                ctx.forests.append((forest, gates, cell, hidden))
        return torch.from_numpy(np.concatenate(finals))

    @staticmethod
    def backward(ctx: Any, d_finals: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        d_table, d_recurrent, d_initial = torch.zeros(ctx.table_shape), torch.zeros_like(ctx.recurrent), []
        for (forest, gates, cell, hidden), d_final in zip(ctx.forests, d_finals.split(ctx.rounds), strict=True):
            levels = forest.levels.tolist()
            d_hidden, d_cell = np.zeros((2, *hidden.shape), np.float32)
            d_products = np.zeros((levels[-2], *gates.shape[1:]), np.float32)
            torch.from_numpy(d_hidden).index_add_(0, torch.from_numpy(forest.leaves).ravel(), d_final.flatten(0, 1))
            arrays = forest.parents, forest.symbols, gates, cell, d_hidden, d_cell, d_products, d_table.numpy()
            for before, start, stop in reversed(list(zip(levels, levels[1:], levels[2:], strict=False))):
                _step_back(start, stop, *arrays)
                torch.mm(_rows(d_products[before:start]), ctx.recurrent, out=_rows(d_hidden[before:start]))
            d_recurrent.addmm_(_rows(d_products).T, _rows(hidden[: levels[-2]]))
            d_initial.append(d_hidden[: levels[1]])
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
    """Fills `gates` (torch's order: input, forget, candidate, output), `cell` and `hidden` for one level."""
    size = cell.shape[2]
    scale = np.full(4 * size, HALF)  # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one loop serves all four gates
    scale[2 * size : 3 * size] = ONE
    for node in range(start, stop):
        heard = table[symbols[node]]
        for thing in range(cell.shape[1]):
            gate, product = gates[node, thing], products[parents[node], thing]
            for j in range(4 * size):
                gate[j] = _tanh((product[j] + heard[j]) * scale[j]) * scale[j] + (ONE - scale[j])
            i, f, g, o = gate[:size], gate[size : 2 * size], gate[2 * size : 3 * size], gate[3 * size :]
            before, c, h = cell[parents[node], thing], cell[node, thing], hidden[node, thing]
            for j in range(size):
                c[j] = f[j] * before[j] + i[j] * g[j]
            for j in range(size):
                h[j] = o[j] * _tanh(c[j])


@kernel
def _step_back(
    start: int,
    stop: int,
    parents: np.ndarray,
    symbols: np.ndarray,
    gates: np.ndarray,
    cell: np.ndarray,
    d_hidden: np.ndarray,
    d_cell: np.ndarray,
    d_products: np.ndarray,
    d_table: np.ndarray,
) -> None:
    """Adds one level's gradients to its parents' `d_cell` and `d_products`, and to `d_table`."""
    size = cell.shape[2]
    d_gate, squashed = np.empty(4 * size, np.float32), np.empty(size, np.float32)
    di, df, dg, do = d_gate[:size], d_gate[size : 2 * size], d_gate[2 * size : 3 * size], d_gate[3 * size :]
    for node in range(start, stop):
        parent, d_heard = parents[node], d_table[symbols[node]]
        for thing in range(cell.shape[1]):
            gate, c, before = gates[node, thing], cell[node, thing], cell[parent, thing]
            i, f, g, o = gate[:size], gate[size : 2 * size], gate[2 * size : 3 * size], gate[3 * size :]
            dh, dc, d_before = d_hidden[node, thing], d_cell[node, thing], d_cell[parent, thing]
            # One output a loop: with more, the compiler cannot rule out overlaps and gives up on vectors.
            for j in range(size):
                squashed[j] = _tanh(c[j])
            for j in range(size):
                dc[j] += dh[j] * o[j] * (ONE - squashed[j] * squashed[j])
            for j in range(size):
                d_before[j] += dc[j] * f[j]
            for j in range(size):
                di[j] = dc[j] * g[j] * i[j] * (ONE - i[j])
            for j in range(size):
                df[j] = dc[j] * before[j] * f[j] * (ONE - f[j])
            for j in range(size):
                dg[j] = dc[j] * i[j] * (ONE - g[j] * g[j])
            for j in range(size):
                do[j] = dh[j] * squashed[j] * o[j] * (ONE - o[j])
            d_product = d_products[parent, thing]
            for j in range(4 * size):
                d_product[j] += d_gate[j]
                d_heard[j] += d_gate[j]
