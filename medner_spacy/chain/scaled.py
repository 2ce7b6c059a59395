"""Forward and backward sums on rescaled probabilities: fast, and exact wherever they answer.

`weights` is exp(moves). The forward pass gives up, and returns NaN, before any product can
underflow: the three bounds below multiply to about 1e-281.
"""

import math

import numpy as np

from ..util.compiling import inlined, kernel
from .moves import ROWS, Moves

MAX_MOVE_SCORE = 100.0
MAX_EMISSION_GAP = 200.0
MIN_SHARE = 1e-150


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

    `alphas` and `factors` receive a row for each step, unless they have just one. Given a `path`,
    `on_path` receives the log forward sum of its tag at each position.
    """
    length, n_tags = emissions.shape
    sources, targets, block, edge_sources, edge_targets, edges, starts, ends = weights
    incoming, onward = starts.copy(), np.empty(block.shape[1])
    log_scale, row = 0.0, 0
    for step in range(length):
        t = length - 1 - step if reverse else step
        row = min(step, len(alphas) - 1)
        top = np.float32(-np.inf)
        for j in range(n_tags):
            score = emissions[t, j] if permitted[t, j] else top
            top = score if score > top else top
        total, too_far = 0.0, 0
        for j in range(n_tags):
            gap = (np.float64(top) - emissions[t, j]) * sharpness
            too_far += permitted[t, j] & (not gap <= MAX_EMISSION_GAP)
            factor = _exp(-gap)
            factors[row, j] = factor if permitted[t, j] else 0.0
            total += incoming[j] * factors[row, j]
        if too_far:
            return np.nan
        if total == 0.0:
            return -np.inf
        log_scale += np.float64(top) * sharpness + math.log(total)
        inverse, too_small = 1.0 / total, 0
        for j in range(n_tags):
            factors[row, j] *= inverse
        for j in range(n_tags):
            share = incoming[j] * factors[row, j]
            too_small += (share > 0.0) & (share < MIN_SHARE)
            alphas[row, j] = share
            incoming[j] = 0.0
        if too_small:
            return np.nan
        if len(path):
            on_path[t] = log_scale + np.log(alphas[row, path[t]])
        for j in range(len(onward)):
            onward[j] = 0.0
        for group in range(len(sources) // ROWS):
            i = ROWS * group
            a, b = alphas[row, sources[i]], alphas[row, sources[i + 1]]
            c, d = alphas[row, sources[i + 2]], alphas[row, sources[i + 3]]
            for j in range(len(onward)):
                onward[j] += (
                    a * block[i, j]
                    + b * block[i + 1, j]
                    + c * block[i + 2, j]
                    + d * block[i + 3, j]
                )
        for j in range(len(targets)):
            incoming[targets[j]] = onward[j]
        for k in range(len(edges)):
            incoming[edge_targets[k]] += alphas[row, edge_sources[k]] * edges[k]
    total = 0.0
    for i in range(n_tags):
        total += alphas[row, i] * ends[i]
    return log_scale + np.log(total)


@kernel
def backward(
    weights: Moves, alphas: np.ndarray, factors: np.ndarray, marginals: np.ndarray, flows: Moves
) -> None:
    """Fill `marginals`, and add to `flows`, which times `weights` is each move's expected count."""
    length, n_tags = marginals.shape
    sources, targets, block, edge_sources, edge_targets, edges, _, ends = weights
    _, _, block_flows, _, _, edge_flows, start_flows, end_flows = flows
    beta, ahead, of_targets = np.empty(n_tags), np.empty(n_tags), np.zeros(block.shape[1])
    total = 0.0
    for i in range(n_tags):
        total += alphas[length - 1, i] * ends[i]
    for i in range(n_tags):
        beta[i] = ends[i] / total
        end_flows[i] += alphas[length - 1, i] / total
    for t in range(length - 1, -1, -1):
        for j in range(n_tags):
            # The sum ahead of a tag that no path reaches is unbounded, and is never needed.
            reached = beta[j] if alphas[t, j] > 0.0 else 0.0
            marginals[t, j] = alphas[t, j] * reached
            ahead[j] = factors[t, j] * reached
            beta[j] = 0.0
        if t == 0:
            break
        for j in range(len(targets)):
            of_targets[j] = ahead[targets[j]]
        for i in range(len(sources)):
            share, onward = alphas[t - 1, sources[i]], 0.0
            for j in range(len(of_targets)):
                onward += block[i, j] * of_targets[j]
                block_flows[i, j] += share * of_targets[j]
            beta[sources[i]] += onward
        for k in range(len(edges)):
            beta[edge_sources[k]] += edges[k] * ahead[edge_targets[k]]
            edge_flows[k] += alphas[t - 1, edge_sources[k]] * ahead[edge_targets[k]]
    for j in range(n_tags):
        start_flows[j] += ahead[j]


@kernel
def expect_each(
    emissions: np.ndarray,
    permitted: np.ndarray,
    weights: Moves,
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
            alphas, factors = np.empty(scores.shape), np.empty(scores.shape)
            log_z[k] = forward(
                scores, permitted[rows], 1.0, weights, reverse, alphas, factors, no_path, unused
            )
            if np.isfinite(log_z[k]):
                backward(weights, alphas, factors, marginals[rows], flows)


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
    alpha, factor = np.empty((1, emissions.shape[1])), np.empty((1, emissions.shape[1]))
    for k in range(len(log_z)):
        rows = slice(bounds[k], bounds[k + 1])
        if bounds[k + 1] > bounds[k]:
            log_z[k] = forward(
                emissions[rows],
                permitted[rows],
                sharpness,
                weights,
                reverse,
                alpha,
                factor,
                paths[rows],
                sums[rows],
            )
