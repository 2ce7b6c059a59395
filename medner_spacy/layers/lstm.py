"""A BiLSTM on a CPU, as Numba kernels for training and tagging alike.

Where the recurrence is block-diagonal, each block of each direction is a narrow LSTM of its own,
called a strand here. A dense recurrence has one strand a direction.

Sequences queue up in a few lanes, which advance together, so there is no padding. Each lane's
arithmetic is its own: a sequence gives the same bits in any batch. Gates are in torch's order.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..util.compiling import inlined, kernel
from ..util.simd import (
    SINGLES,
    aligned,
    aligned_empty,
    larger,
    load,
    multiply_add,
    padded,
    smaller,
    store,
)
from .product import multiply

# As many as keep their gates in the first-level cache.
LANES = 16
NO_ROW = -1
GATES = 4


class Plan(NamedTuple):
    """`tokens` is (steps, lanes), and -1 where a lane idles. `edges` marks sequences' bounds."""

    tokens: np.ndarray
    edges: np.ndarray


def plan_of(lengths: np.ndarray) -> Plan:
    return Plan(*_plan(lengths, (-lengths).argsort(), lengths.cumsum()))


@kernel
def _plan(lengths: np.ndarray, order: np.ndarray, ends: np.ndarray) -> tuple:
    total = ends[-1]
    tokens = np.empty((total // LANES + lengths[order[0]], LANES), np.int64)
    edges, loads = np.zeros(total + 1, np.bool_), np.zeros(LANES, np.int64)
    edges[0], n_steps = True, 0
    for sequence in order:
        edges[ends[sequence]], lane = True, 0
        for other in range(LANES):
            lane = other if loads[other] < loads[lane] else lane
        for token in range(ends[sequence] - lengths[sequence], ends[sequence]):
            tokens[loads[lane], lane] = token
            loads[lane] += 1
        n_steps = max(n_steps, loads[lane])
    for lane in range(LANES):
        for step in range(loads[lane], n_steps):
            tokens[step, lane] = -1
    return tokens[:n_steps], edges


class Strands(NamedTuple):
    """The weights as the kernels take them. Each gate is padded with zeros to whole vectors.

    input: (strands, inputs, gates * cells)
    hidden: (strands, cells, gates * cells)
    bias: (strands, 1, gates * cells)
    """

    input: np.ndarray
    hidden: np.ndarray
    bias: np.ndarray


def strands_of(ways: list[list[np.ndarray]]) -> Strands:
    W_input, W_hidden, b_input, b_hidden = map(np.stack, zip(*ways, strict=True))
    size = W_hidden.shape[-1]

    def arranged(weights: np.ndarray, depth: int) -> np.ndarray:
        by_gate = weights.reshape(2, GATES, -1, size, weights.shape[-1]).transpose(0, 2, 4, 1, 3)
        result = np.zeros((*by_gate.shape[:2], depth, GATES, padded(size)), np.float32)
        result[:, :, : weights.shape[-1], :, :size] = by_gate
        return result.reshape(-1, depth, GATES * padded(size))

    return Strands(
        arranged(W_input, W_input.shape[-1]),
        aligned(arranged(W_hidden, padded(size))),
        arranged((b_input + b_hidden)[..., None], 1),
    )


def _by_direction(arranged: np.ndarray, size: int) -> np.ndarray:
    """From the layout of `Strands` back to (2, gates * hidden, depth)."""
    depth = arranged.shape[1]
    by_gate = arranged.reshape(2, len(arranged) // 2, depth, GATES, -1)[..., :size]
    return np.ascontiguousarray(by_gate.transpose(0, 3, 1, 4, 2)).reshape(2, -1, depth)


@inlined
def _tanh(x: Any) -> Any:
    """Lambert's continued fraction. The error is under 1e-5."""
    x = smaller(6.3, larger(-6.3, x))
    s = x * x
    above = multiply_add(multiply_add(multiply_add(s + 990, s, 135135), s, 4729725), s, 34459425)
    below = multiply_add(multiply_add(multiply_add(45, s, 13860), s, 945945), s, 16216200)
    return x * above / multiply_add(below, s, 34459425)


@inlined
def _sigmoid(x: Any) -> Any:
    return multiply_add(_tanh(x * 0.5), 0.5, 0.5)


@kernel
def _sweep(
    table: np.ndarray,
    rows: np.ndarray,
    recurrent: np.ndarray,
    plan: Plan,
    reverse: int,
    outputs: np.ndarray,
    first_column: int,
    saved: np.ndarray,
) -> None:
    """Run one strand. Unless `saved` is empty, it receives each token's gates and cells."""
    size, width = recurrent.shape
    tokens, edges = plan
    z = np.zeros((LANES, width), np.float32)
    h, c = np.zeros((LANES, size), np.float32), np.zeros((LANES, size), np.float32)
    for count in range(len(tokens)):
        step, busy = len(tokens) - 1 - count if reverse else count, 0
        for lane in range(LANES):
            t = tokens[step, lane]
            if t >= 0:
                busy = lane + 1
                if edges[t + reverse]:
                    for j in range(0, size, SINGLES):
                        store(h, lane, j, 0)
                        store(c, lane, j, 0)
        multiply(h, recurrent, z, busy)
        for lane in range(busy):
            t = tokens[step, lane]
            if t < 0:
                continue
            for j in range(0, size, SINGLES):
                i, f = load(z, lane, j), load(z, lane, size + j)
                g, o = load(z, lane, 2 * size + j), load(z, lane, 3 * size + j)
                for column in range(rows.shape[1]):
                    row = rows[t, column]
                    if row == NO_ROW:
                        break
                    i, f = i + load(table, row, j), f + load(table, row, size + j)
                    g, o = g + load(table, row, 2 * size + j), o + load(table, row, 3 * size + j)
                i, f, g, o = _sigmoid(i), _sigmoid(f), _tanh(g), _sigmoid(o)
                cell = multiply_add(f, load(c, lane, j), i * g)
                output = o * _tanh(cell)
                if len(saved):
                    store(saved, t, j, i)
                    store(saved, t, size + j, f)
                    store(saved, t, 2 * size + j, g)
                    store(saved, t, 3 * size + j, o)
                    store(saved, t, 4 * size + j, load(c, lane, j))
                    store(saved, t, 5 * size + j, load(h, lane, j))
                store(c, lane, j, cell)
                store(h, lane, j, output)
                store(outputs, t, first_column + j, output)


@kernel
def _sweep_back(
    d_outputs: np.ndarray,
    first_column: int,
    recurrent: np.ndarray,
    plan: Plan,
    reverse: int,
    saved: np.ndarray,
    d_table: np.ndarray,
) -> None:
    """Fill `d_table` with the gradient by each token's input to one strand's gates."""
    width, size = recurrent.shape
    tokens, edges = plan
    dz = np.zeros((LANES, width), np.float32)
    dh, dc = np.zeros((LANES, size), np.float32), np.zeros((LANES, size), np.float32)
    for count in range(len(tokens)):
        step, busy = count if reverse else len(tokens) - 1 - count, 0
        for lane in range(LANES):
            t = tokens[step, lane]
            if t < 0:
                continue
            busy = lane + 1
            for j in range(0, size, SINGLES):
                if edges[t + 1 - reverse]:
                    store(dh, lane, j, 0)
                    store(dc, lane, j, 0)
                i, f = load(saved, t, j), load(saved, t, size + j)
                g, o = load(saved, t, 2 * size + j), load(saved, t, 3 * size + j)
                earlier_cell = load(saved, t, 4 * size + j)
                squashed = _tanh(multiply_add(f, earlier_cell, i * g))
                d_output = load(dh, lane, j) + load(d_outputs, t, first_column + j)
                d_cell = load(dc, lane, j) + d_output * o * (1 - squashed * squashed)
                store(dc, lane, j, d_cell * f)
                store(dz, lane, j, d_cell * g * i * (1 - i))
                store(dz, lane, size + j, d_cell * earlier_cell * f * (1 - f))
                store(dz, lane, 2 * size + j, d_cell * i * (1 - g * g))
                store(dz, lane, 3 * size + j, d_output * squashed * o * (1 - o))
            for j in range(0, width, SINGLES):
                store(d_table, t, j, load(dz, lane, j))
        multiply(dz, recurrent, dh, busy)


def sweeps(
    tables: np.ndarray, rows: np.ndarray, hidden: np.ndarray, plan: Plan, saved: np.ndarray
) -> np.ndarray:
    """Every strand's output side by side, with its padding.

    A token's input to a strand's gates is the sum of its `rows` of that strand's table, up to the
    first NO_ROW.
    """
    n_strands, size, _ = hidden.shape
    outputs = aligned_empty(len(rows), n_strands * size)
    _sweep_each(tables, rows, hidden, plan, saved, outputs)
    return outputs


@kernel
def _sweep_each(
    tables: np.ndarray,
    rows: np.ndarray,
    hidden: np.ndarray,
    plan: Plan,
    saved: np.ndarray,
    outputs: np.ndarray,
) -> None:
    n_strands, size, _ = hidden.shape
    for k in range(n_strands):
        _sweep(tables[k], rows, hidden[k], plan, 2 * k // n_strands, outputs, k * size, saved[k])


def both_ways(
    ways: list[list[np.ndarray]], inputs: np.ndarray, lengths: np.ndarray, is_train: bool
) -> tuple[np.ndarray, Callable]:
    """(tokens, inputs) to (tokens, 2 * hidden), for sequences laid end to end."""
    plan, strands, size = plan_of(lengths), strands_of(ways), ways[0][1].shape[1]
    n_strands, cells, width = strands.hidden.shape
    tables = inputs @ strands.input
    tables += strands.bias
    rows = np.arange(len(inputs), dtype=np.int32).reshape(-1, 1)
    saved = aligned_empty(n_strands, len(inputs) * is_train, width + 2 * cells)
    outputs = sweeps(tables, rows, strands.hidden, plan, saved)

    def backprop(d_flat: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        d_outputs = with_padding(d_flat, n_strands)
        transposed, d_tables = aligned(strands.hidden.swapaxes(1, 2)), np.empty_like(tables)
        d_inputs = np.zeros_like(inputs)
        for k, d_table in enumerate(d_tables):
            reverse = 2 * k // n_strands
            _sweep_back(d_outputs, k * cells, transposed[k], plan, reverse, saved[k], d_table)
            d_inputs += d_table @ strands.input[k].T
        earlier_outputs = saved[:, :, -cells:][:, :, :size]
        d_input = _by_direction(inputs.T @ d_tables, size)
        d_hidden = _by_direction(earlier_outputs.swapaxes(1, 2) @ d_tables, size)
        d_bias = _by_direction(np.ones((1, len(inputs)), np.float32) @ d_tables, size)[..., 0]
        by_direction = zip(d_input, d_hidden, d_bias, d_bias, strict=True)
        return d_inputs, [gradient for way in by_direction for gradient in way]

    return outputs.reshape(len(inputs), n_strands, -1)[..., :size].reshape(
        len(inputs), -1
    ), backprop


def with_padding(values: np.ndarray, n_strands: int) -> np.ndarray:
    """Rows that have a value for each cell, laid out as `sweeps` lays its outputs."""
    size = values.shape[1] // n_strands
    result = np.zeros((len(values), n_strands, padded(size)), np.float32)
    result[..., :size] = values.reshape(len(values), n_strands, size)
    return result.reshape(len(values), -1)
