"""Forward and backward sums on rescaled probabilities: fast, and exact wherever they answer.

`weights` is exp(moves). The forward pass gives up, and returns NaN, before any product can
underflow: the three bounds below multiply to about 1e-281.
"""

import math

import numpy as np

from ..util.compiling import inlined, kernel
from ..util.simd import DOUBLES, filled, larger, largest_of, load, multiply_add, store, sum_of
from .moves import Moves

MAX_MOVE_SCORE = 100.0
MAX_EMISSION_GAP = 200.0
MIN_SHARE = 1e-150
# Positions whose factors are worked out together, where none need be kept.
CHUNK = 32


@inlined
def _exp(x: float) -> float:
    """A series for exp(x / 1024), squared ten times. Unlike `math.exp`, it vectorises.

    The relative error is 1e-12 at -20, and 3e-6 at -200.
    """
    r = x * (1 / 1024)
    y = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    for _ in range(10):
        y *= y
    return y


@kernel
def _fill_factors(
    emissions: np.ndarray,
    permitted: np.ndarray,
    sharpness: float,
    factors: np.ndarray,
    tops: np.ndarray,
) -> bool:
    """exp(score - its position's top score), or 0 where not permitted. False at too wide a gap."""
    (length, n_tags), width = emissions.shape, factors.shape[1]
    for t in range(length):
        store(factors, t, width - DOUBLES, -np.inf)
        for j in range(n_tags):
            score = emissions[t, j] * sharpness
            factors[t, j] = score if permitted[t, j] else -np.inf
    for t in range(length):
        top = filled(-np.inf)
        for j in range(0, width, DOUBLES):
            top = larger(load(factors, t, j), top)
        tops[t] = largest_of(top)
        for j in range(0, width, DOUBLES):
            store(factors, t, j, load(factors, t, j) - tops[t])
    flat, too_far = factors.ravel(), 0
    for k in range(length * width):
        counts, factor = flat[k] != -np.inf, _exp(flat[k])
        too_far += counts & (not flat[k] >= -MAX_EMISSION_GAP)
        flat[k] = factor if counts else 0.0
    return too_far == 0


@inlined
def _advance(values: np.ndarray, row: int, weights: Moves, out: np.ndarray) -> None:
    """out[0] = values[row] @ weights"""
    for vector in range(len(weights.bounds) - 1):
        total = filled(0.0)
        for k in range(weights.bounds[vector], weights.bounds[vector + 1]):
            total = multiply_add(values[row, weights.sources[k]], load(weights.values, k, 0), total)
        store(out, 0, vector * DOUBLES, total)


@inlined
def _dot(left: np.ndarray, right: np.ndarray, row: int) -> float:
    """left[0] @ right[row]"""
    total = filled(0.0)
    for j in range(0, left.shape[1], DOUBLES):
        total = multiply_add(load(left, 0, j), load(right, row, j), total)
    return sum_of(total)


@kernel
def _none_too_small(alphas: np.ndarray) -> bool:
    flat, too_small = alphas.ravel(), 0
    for k in range(len(flat)):
        too_small += (flat[k] > 0.0) & (flat[k] < MIN_SHARE)
    return too_small == 0


@kernel
def forward(
    emissions: np.ndarray,
    permitted: np.ndarray,
    sharpness: float,
    weights: Moves,
    reverse: bool,
    alphas: np.ndarray,
    factors: np.ndarray,
    path: np.ndarray,
    on_path: np.ndarray,
) -> float:
    """Return log Z of one sequence.

    `alphas` and `factors` receive a row for each position. If they have fewer, those are reused.
    Given a `path`, `on_path` receives the log forward sum of its tag at each position.
    """
    size, width = alphas.shape
    incoming, tops, n_chunks = weights.starts.copy(), np.empty(size), -(-len(emissions) // size)
    log_scale, row = 0.0, 0
    for chunk in range(n_chunks):
        first = size * (n_chunks - 1 - chunk if reverse else chunk)
        count, own = min(size, len(emissions) - first), slice(first, first + size)
        if not _fill_factors(emissions[own], permitted[own], sharpness, factors, tops):
            return np.nan
        for step in range(count):
            row = count - 1 - step if reverse else step
            total = _dot(incoming, factors, row)
            inverse = 1.0 / total
            for j in range(0, width, DOUBLES):
                factor = load(factors, row, j) * inverse
                store(factors, row, j, factor)
                store(alphas, row, j, load(incoming, 0, j) * factor)
            _advance(alphas, row, weights, incoming)
            log_scale += tops[row] + math.log(total)
            if len(path):
                on_path[first + row] = log_scale + np.log(alphas[row, path[first + row]])
        if not _none_too_small(alphas[:count]):
            return np.nan
    return log_scale + np.log(_dot(weights.ends, alphas, row))


@kernel
def backward(
    reversed_weights: Moves,
    alphas: np.ndarray,
    factors: np.ndarray,
    marginals: np.ndarray,
    flows: Moves,
) -> None:
    """Fill `marginals`, and add to `flows`, which times the weights is the moves' counts."""
    length, n_tags = marginals.shape
    total = _dot(reversed_weights.starts, alphas, length - 1)
    beta, ahead = reversed_weights.starts.copy(), np.zeros(flows.starts.shape)
    for j in range(n_tags):
        beta[0, j] /= total
        flows.ends[0, j] += alphas[length - 1, j] / total
    for t in range(length - 1, -1, -1):
        for j in range(n_tags):
            # The sum ahead of a tag that no path reaches is unbounded, and is never needed.
            reached = beta[0, j] if alphas[t, j] > 0.0 else 0.0
            marginals[t, j] = alphas[t, j] * reached
            ahead[0, j] = factors[t, j] * reached
        if t == 0:
            break
        _advance(ahead, 0, reversed_weights, beta)
        for vector in range(len(flows.bounds) - 1):
            onward = load(ahead, 0, vector * DOUBLES)
            for k in range(flows.bounds[vector], flows.bounds[vector + 1]):
                share = alphas[t - 1, flows.sources[k]]
                store(flows.values, k, 0, multiply_add(share, onward, load(flows.values, k, 0)))
    for j in range(n_tags):
        flows.starts[0, j] += ahead[0, j]


@kernel
def expect_each(
    emissions: np.ndarray,
    permitted: np.ndarray,
    weights: Moves,
    reversed_weights: Moves,
    bounds: np.ndarray,
    log_z: np.ndarray,
    marginals: np.ndarray,
    flows: Moves,
) -> None:
    no_path, unused, reverse = np.empty(0, np.int32), np.empty(0), np.bool_(False)
    for k in range(len(log_z)):
        rows = slice(bounds[k], bounds[k + 1])
        scores = emissions[rows]
        if len(scores):
            shape = len(scores), weights.starts.shape[1]
            alphas, factors = np.empty(shape), np.empty(shape)
            log_z[k] = forward(
                scores, permitted[rows], 1.0, weights, reverse, alphas, factors, no_path, unused
            )
            if np.isfinite(log_z[k]):
                backward(reversed_weights, alphas, factors, marginals[rows], flows)


@kernel
def sweep_each(
    emissions: np.ndarray,
    permitted: np.ndarray,
    weights: Moves,
    bounds: np.ndarray,
    sharpness: float,
    reverse: bool,
    paths: np.ndarray,
    log_z: np.ndarray,
    sums: np.ndarray,
) -> None:
    shape = CHUNK, weights.starts.shape[1]
    alphas, factors = np.empty(shape), np.empty(shape)
    for k in range(len(log_z)):
        rows = slice(bounds[k], bounds[k + 1])
        if bounds[k + 1] > bounds[k]:
            log_z[k] = forward(
                emissions[rows],
                permitted[rows],
                sharpness,
                weights,
                reverse,
                alphas,
                factors,
                paths[rows],
                sums[rows],
            )
