"""The scores of given paths, and of stretches of them."""

import numpy as np

from ..util.compiling import kernel


@kernel
def scores(
    emissions: np.ndarray,
    moves: np.ndarray,
    bounds: np.ndarray,
    paths: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    """Each sequence's score along its path. Every move that they take is added to `counts`."""
    totals, edge = np.zeros(len(bounds) - 1), len(moves) - 1
    for k in range(len(totals)):
        previous = edge
        for t in range(bounds[k], bounds[k + 1] + (bounds[k + 1] > bounds[k])):
            tag = paths[t] if t < bounds[k + 1] else edge
            totals[k] += np.float64(moves[previous, tag]) + (emissions[t, tag] if tag < edge else 0)
            counts[previous, tag] += 1.0
            previous = tag
    return totals


@kernel
def stretch_probabilities(
    emissions: np.ndarray,
    moves: np.ndarray,
    paths: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    sums: np.ndarray,
    log_z: np.ndarray,
    temperature: float,
) -> np.ndarray:
    """`sums` holds the log forward and backward sums along `paths`, each with its own emission."""
    probabilities = np.empty(len(starts))
    for k in range(len(starts)):
        last = ends[k] - 1
        between = -np.float64(emissions[last, paths[last]])
        for t in range(starts[k] + 1, ends[k]):
            between += np.float64(moves[paths[t - 1], paths[t]]) + emissions[t, paths[t]]
        log_p = sums[0, starts[k]] + between / temperature + sums[1, last] - log_z[k]
        probabilities[k] = np.exp(min(log_p, 0.0))
    return probabilities
