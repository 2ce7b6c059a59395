"""The same sums in log space, for the rare sequence whose scores are too extreme to rescale."""

import numpy as np

from ..util.compiling import kernel


@kernel
def _log_dot(left: np.ndarray, right: np.ndarray) -> float:
    total = -np.inf
    for i in range(len(left)):
        if left[i] != -np.inf and right[i] != -np.inf:
            total = np.logaddexp(total, left[i] + right[i])
    return total


def sums(
    emissions: np.ndarray, permitted: np.ndarray, moves: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return log Z of one sequence, and its log forward and backward sums.

    Both sums include the emission at their own position.
    """
    scores = np.where(permitted, emissions, -np.inf)
    alphas = _sweep(scores, moves.T.copy())
    betas = _sweep(scores[::-1].copy(), moves)[::-1].copy()
    return float(np.logaddexp.reduce(alphas[-1] + moves[:-1, -1])), alphas, betas


@kernel
def _sweep(scores: np.ndarray, into: np.ndarray) -> np.ndarray:
    length, n_tags = scores.shape
    sums = scores.copy()
    for t in range(length):
        for j in range(n_tags):
            sums[t, j] += _log_dot(sums[t - 1], into[j]) if t else into[j, n_tags]
    return sums


@kernel
def expect(
    alphas: np.ndarray,
    betas: np.ndarray,
    moves: np.ndarray,
    log_z: float,
    marginals: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill `marginals`, and add each move's expected count to `counts`."""
    length, n_tags = alphas.shape
    for i in range(n_tags):
        counts[n_tags, i] += np.exp(moves[n_tags, i] + betas[0, i] - log_z)
        marginals[-1, i] = np.exp(alphas[-1, i] + moves[i, n_tags] - log_z)
        counts[i, n_tags] += marginals[-1, i]
    for t in range(length - 1):
        for i in range(n_tags):
            total = 0.0
            for j in range(n_tags):
                pair = np.exp(alphas[t, i] + moves[i, j] + betas[t + 1, j] - log_z)
                counts[i, j] += pair
                total += pair
            marginals[t, i] = total
