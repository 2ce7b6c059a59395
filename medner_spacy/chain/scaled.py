"""Forward and backward sums on rescaled probabilities: fast, and exact wherever they answer.

`weights` is exp(moves). The forward pass gives up, and returns NaN, before any product can
underflow: the three bounds below multiply to about 1e-281.
"""

import math

import numpy as np

from .moves import kernel

MAX_MOVE_SCORE = 100.0
MAX_EMISSION_GAP = 200.0
MIN_SHARE = 1e-150


@kernel
def forward(
    emissions: np.ndarray,
    permitted: np.ndarray,
    sharpness: float,
    weights: np.ndarray,
    reach: np.ndarray,
    reverse: bool,
    alphas: np.ndarray,
    factors: np.ndarray,
    path: np.ndarray,
    on_path: np.ndarray,
) -> float:
    """Return log Z of one sequence.

    `alphas` and `factors` receive a row for each step, wrapping round if they are short. Given a
    `path`, `on_path` receives the log forward sum of its tag at each position.
    """
    length, n_tags = emissions.shape
    incoming = weights[n_tags, :n_tags].copy()
    log_scale = 0.0
    for step in range(length):
        t = length - 1 - step if reverse else step
        row = step % len(alphas)
        top = -np.inf
        for j in range(n_tags):
            if permitted[t, j] and emissions[t, j] > top:
                top = emissions[t, j]
        total = 0.0
        for j in range(n_tags):
            factor = 0.0
            if permitted[t, j]:
                gap = (top - emissions[t, j]) * sharpness
                if not gap <= MAX_EMISSION_GAP:
                    return np.nan
                factor = math.exp(-gap)
            factors[row, j] = factor
            total += incoming[j] * factor
        if total == 0.0:
            return -np.inf
        log_scale += top * sharpness + math.log(total)
        inverse = 1.0 / total
        for j in range(n_tags):
            factors[row, j] *= inverse
            alphas[row, j] = incoming[j] * factors[row, j]
            incoming[j] = 0.0
        if len(path):
            on_path[t] = log_scale + np.log(alphas[row, path[t]])
        for i in range(n_tags):
            share = alphas[row, i]
            if share > 0.0:
                if share < MIN_SHARE:
                    return np.nan
                for j in range(reach[i, 0], reach[i, 1]):
                    incoming[j] += share * weights[i, j]
    total = 0.0
    for i in range(n_tags):
        total += alphas[(length - 1) % len(alphas), i] * weights[i, n_tags]
    return log_scale + np.log(total)


@kernel
def backward(
    weights: np.ndarray,
    reach: np.ndarray,
    alphas: np.ndarray,
    factors: np.ndarray,
    marginals: np.ndarray,
    flows: np.ndarray,
) -> None:
    """Fill `marginals`, and add to `flows`, which times `weights` is each move's expected count."""
    length, n_tags = marginals.shape
    beta = np.empty(n_tags)
    ahead = np.empty(n_tags)
    total = 0.0
    for i in range(n_tags):
        total += alphas[length - 1, i] * weights[i, n_tags]
    for i in range(n_tags):
        beta[i] = weights[i, n_tags] / total
        flows[i, n_tags] += alphas[length - 1, i] / total
    for t in range(length - 1, -1, -1):
        for j in range(n_tags):
            marginals[t, j] = alphas[t, j] * beta[j]
            # The sum ahead of a tag that no path reaches is unbounded, and is never needed.
            ahead[j] = factors[t, j] * beta[j] if alphas[t, j] > 0.0 else 0.0
        if t == 0:
            break
        for i in range(n_tags):
            share = alphas[t - 1, i]
            onward = 0.0
            if share > 0.0:
                for j in range(reach[i, 0], reach[i, 1]):
                    onward += weights[i, j] * ahead[j]
                    flows[i, j] += share * ahead[j]
            beta[i] = onward
    for j in range(n_tags):
        flows[n_tags, j] += ahead[j]


@kernel
def expect_each(
    emissions: np.ndarray,
    permitted: np.ndarray,
    weights: np.ndarray,
    reach: np.ndarray,
    bounds: np.ndarray,
    log_z: np.ndarray,
    marginals: np.ndarray,
    flows: np.ndarray,
) -> None:
    no_path, unused = np.empty(0, np.int32), np.empty(0)
    for k in range(len(log_z)):
        rows = slice(bounds[k], bounds[k + 1])
        scores = emissions[rows]
        if len(scores):
            alphas, factors = np.empty(scores.shape), np.empty(scores.shape)
            log_z[k] = forward(
                scores,
                permitted[rows],
                1.0,
                weights,
                reach,
                False,
                alphas,
                factors,
                no_path,
                unused,
            )
            if np.isfinite(log_z[k]):
                backward(weights, reach, alphas, factors, marginals[rows], flows)


@kernel
def sweep_each(
    emissions: np.ndarray,
    permitted: np.ndarray,
    weights: np.ndarray,
    reach: np.ndarray,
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
                reach,
                reverse,
                alpha,
                factor,
                paths[rows],
                sums[rows],
            )
