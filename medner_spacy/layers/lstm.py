"""One direction of an LSTM on a CPU, as Numba kernels for training and tagging alike.

Sequences queue up in a few lanes, which advance together, so there is no padding. Each lane's
arithmetic is its own: a sequence gives the same bits in any batch. Gates are in torch's order.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..util.compiling import inlined, kernel

# As many as keep their gates in the first-level cache.
LANES = 16
NO_ROW = -1
CACHE_LINE = 64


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


def aligned(weights: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line. NumPy's may not, which slows a product by a third."""
    spare = np.empty(weights.nbytes + CACHE_LINE, np.uint8)
    copy = np.ndarray(weights.shape, weights.dtype, spare, -spare.ctypes.data % CACHE_LINE)
    copy[...] = weights
    return copy


@inlined
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, which vectorises. The error is under 1e-5."""
    f = np.float32
    x = f(6.3) if x > f(6.3) else x
    x = f(-6.3) if x < f(-6.3) else x
    s = x * x
    above = (((s + f(990)) * s + f(135135)) * s + f(4729725)) * s + f(34459425)
    below = (((f(45) * s + f(13860)) * s + f(945945)) * s + f(16216200)) * s + f(34459425)
    return x * above / below


@kernel
def add_product(left: np.ndarray, right: np.ndarray, out: np.ndarray, n_rows: int) -> None:
    """out += left @ right on the first rows, taken in pairs.

    At these sizes it keeps up with BLAS, and it needs neither the GIL nor a thread pool. Time any
    change: written with a counter of pairs, the inner loop does not vectorise.
    """
    depth, width = right.shape
    for block in range(depth // 4):
        k = 4 * block
        for i in range(0, n_rows, 2):
            a0, a1, a2, a3 = left[i, k], left[i, k + 1], left[i, k + 2], left[i, k + 3]
            b0, b1 = left[i + 1, k], left[i + 1, k + 1]
            b2, b3 = left[i + 1, k + 2], left[i + 1, k + 3]
            for j in range(width):
                w0, w1, w2, w3 = right[k, j], right[k + 1, j], right[k + 2, j], right[k + 3, j]
                out[i, j] += a0 * w0 + a1 * w1 + a2 * w2 + a3 * w3
                out[i + 1, j] += b0 * w0 + b1 * w1 + b2 * w2 + b3 * w3
    for k in range(depth - depth % 4, depth):
        for i in range(n_rows):
            for j in range(width):
                out[i, j] += left[i, k] * right[k, j]


@kernel
def sweep(
    table: np.ndarray,
    rows: np.ndarray,
    recurrent: np.ndarray,
    plan: Plan,
    reverse: int,
    outputs: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
) -> None:
    """Fill `outputs[:, reverse]`, and `gates` and `cells` unless they are empty.

    A token's input to the gates is the sum of its `rows` of `table`, up to the first NO_ROW.
    """
    size, width = recurrent.shape
    tokens, edges = plan
    z = np.zeros((LANES, width), np.float32)
    h, c = np.zeros((LANES, size), np.float32), np.zeros((LANES, size), np.float32)
    # A sigmoid is a tanh at half the scale.
    scale = np.empty(width, np.float32)
    for j in range(width):
        scale[j] = 1.0 if j // size == 2 else 0.5
    for count in range(len(tokens)):
        step, busy = len(tokens) - 1 - count if reverse else count, 0
        for lane in range(LANES):
            t = tokens[step, lane]
            if t < 0:
                continue
            busy = lane + 1
            if edges[t + reverse]:
                for j in range(size):
                    h[lane, j] = c[lane, j] = 0.0
            row = np.uint32(rows[t, 0])
            for j in range(width):
                z[lane, j] = table[row, j]
            for column in range(1, rows.shape[1]):
                if rows[t, column] == NO_ROW:
                    break
                row = np.uint32(rows[t, column])
                for j in range(width):
                    z[lane, j] += table[row, j]
        add_product(h, recurrent, z, busy)
        for lane in range(busy):
            if tokens[step, lane] < 0:
                continue
            t = np.uint64(tokens[step, lane])
            for j in range(width):
                z[lane, j] = _tanh(z[lane, j] * scale[j]) * scale[j] + (np.float32(1) - scale[j])
            for j in range(size):
                c[lane, j] = z[lane, size + j] * c[lane, j] + z[lane, j] * z[lane, 2 * size + j]
            for j in range(size):
                h[lane, j] = z[lane, 3 * size + j] * _tanh(c[lane, j])
            for j in range(size):
                outputs[t, reverse, j] = h[lane, j]
            if len(gates):
                for j in range(width):
                    gates[t, j] = z[lane, j]
                for j in range(size):
                    cells[t, j] = c[lane, j]


@kernel
def _sweep_back(
    d_outputs: np.ndarray,
    recurrent: np.ndarray,
    plan: Plan,
    reverse: int,
    gates: np.ndarray,
    cells: np.ndarray,
    earlier_cells: np.ndarray,
    d_inputs: np.ndarray,
) -> None:
    """Fill `d_inputs` with the gradient by each token's input to the gates."""
    width, size = recurrent.shape
    tokens, edges = plan
    one = np.float32(1)
    dz = np.zeros((LANES, width), np.float32)
    dh, dc = np.zeros((LANES, size), np.float32), np.zeros((LANES, size), np.float32)
    for count in range(len(tokens)):
        step, busy = count if reverse else len(tokens) - 1 - count, 0
        for lane in range(LANES):
            if tokens[step, lane] < 0:
                continue
            t, busy = np.uint64(tokens[step, lane]), lane + 1
            if edges[tokens[step, lane] + 1 - reverse]:
                for j in range(size):
                    dh[lane, j] = dc[lane, j] = 0.0
            for j in range(size):
                squashed, d_output = _tanh(cells[t, j]), dh[lane, j] + d_outputs[t, reverse, j]
                dc[lane, j] += d_output * gates[t, 3 * size + j] * (one - squashed * squashed)
                dh[lane, j] = d_output * squashed
            for j in range(size):
                i, g = gates[t, j], gates[t, 2 * size + j]
                dz[lane, j] = dc[lane, j] * g * i * (one - i)
                dz[lane, 2 * size + j] = dc[lane, j] * i * (one - g * g)
            for j in range(size):
                f, o = gates[t, size + j], gates[t, 3 * size + j]
                dz[lane, size + j] = dc[lane, j] * earlier_cells[t, j] * f * (one - f)
                dz[lane, 3 * size + j] = dh[lane, j] * o * (one - o)
            for j in range(size):
                dc[lane, j] *= gates[t, size + j]
                dh[lane, j] = 0.0
            for j in range(width):
                d_inputs[t, j] = dz[lane, j]
        add_product(dz, recurrent, dh, busy)


def both_ways(
    ways: list[list[np.ndarray]], inputs: np.ndarray, lengths: np.ndarray, is_train: bool
) -> tuple[np.ndarray, Callable]:
    """(tokens, inputs) to (tokens, 2 * hidden), for sequences laid end to end."""
    plan, (width, size) = plan_of(lengths), ways[0][1].shape
    rows = np.arange(len(inputs), dtype=np.int32)[:, None].copy()
    outputs = np.empty((len(inputs), 2, size), np.float32)
    gates = np.empty((2, len(inputs) * is_train, width), np.float32)
    cells = np.empty((2, len(inputs) * is_train, size), np.float32)
    for reverse, (W_input, W_hidden, b_input, b_hidden) in enumerate(ways):
        table = inputs @ W_input.T
        table += b_input + b_hidden
        saved = gates[reverse], cells[reverse]
        sweep(table, rows, aligned(W_hidden.T), plan, reverse, outputs, *saved)

    def backprop(d_flat: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        d_outputs = np.ascontiguousarray(d_flat).reshape(outputs.shape)
        d_inputs, d_table, d_weights = np.zeros_like(inputs), np.empty_like(gates[0]), []
        for reverse, (W_input, W_hidden, _, _) in enumerate(ways):
            saved = gates[reverse], cells[reverse], _earlier(cells[reverse], plan, reverse)
            _sweep_back(d_outputs, aligned(W_hidden), plan, reverse, *saved, d_table)
            d_inputs += d_table @ W_input
            d_hidden = d_table.T @ _earlier(outputs[:, reverse], plan, reverse)
            d_weights += [d_table.T @ inputs, d_hidden, *[d_table.sum(axis=0)] * 2]
        return d_inputs, d_weights

    return outputs.reshape(len(inputs), -1), backprop


def _earlier(states: np.ndarray, plan: Plan, reverse: int) -> np.ndarray:
    """The state that each token started from."""
    earlier = np.roll(states, -1 if reverse else 1, axis=0)
    earlier[plan.edges[1:] if reverse else plan.edges[:-1]] = 0.0
    return np.ascontiguousarray(earlier)
