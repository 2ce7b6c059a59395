"""The best path, and the runners-up."""

import heapq

import numpy as np

from .moves import kernel


@kernel
def fill_best(
    emissions: np.ndarray,
    permitted: np.ndarray,
    moves: np.ndarray,
    reach: np.ndarray,
    best: np.ndarray,
) -> None:
    """Write the best score of a prefix that ends in each tag, less a constant for each position.

    Taking the constant off keeps float32 precise on long texts. No back pointers are kept: the
    loop then vectorises, and `trace` works out the few that it needs.
    """
    length, n_tags = emissions.shape
    incoming = moves[n_tags, :n_tags].copy()
    for t in range(length):
        top = np.float32(-np.inf)
        for j in range(n_tags):
            score = incoming[j] + emissions[t, j] if permitted[t, j] else np.float32(-np.inf)
            best[t, j] = score
            top = score if score > top else top
            incoming[j] = -np.inf
        for i in range(n_tags):
            if best[t, i] > -np.inf:
                best[t, i] -= top
                prefix = best[t, i]
                for j in range(reach[i, 0], reach[i, 1]):
                    score = prefix + moves[i, j]
                    incoming[j] = score if score > incoming[j] else incoming[j]


@kernel
def trace(best: np.ndarray, moves: np.ndarray, following: int, path: np.ndarray) -> bool:
    """Fill `path` with the best prefix that leads to tag `following`. False if there is none."""
    for t in range(len(path) - 1, -1, -1):
        top, choice = -np.inf, -1
        for i in range(best.shape[1]):
            score = best[t, i] + moves[i, following]
            if score > top:
                top, choice = score, i
        if choice < 0:
            return False
        path[t] = following = choice
    return True


@kernel
def best_paths(
    emissions: np.ndarray,
    permitted: np.ndarray,
    moves: np.ndarray,
    reach: np.ndarray,
    bounds: np.ndarray,
    paths: np.ndarray,
) -> bool:
    n_tags = emissions.shape[1]
    for k in range(len(bounds) - 1):
        start, end = bounds[k], bounds[k + 1]
        best = np.empty((end - start, n_tags), np.float32)
        fill_best(emissions[start:end], permitted[start:end], moves, reach, best)
        if not trace(best, moves, n_tags, paths[start:end]):
            return False
    return True


def ranked_paths(best: np.ndarray, moves: np.ndarray, n: int) -> list[np.ndarray]:
    """The `n` best paths of one sequence, from the table that `fill_best` wrote.

    Each runner-up keeps the tail of a better path, takes another tag just before it, and is the
    best path from there back to the start. Its regret is what that one change costs.
    """
    length, n_tags = best.shape
    found: list[np.ndarray] = []
    # Regret, the tail's index in `found`, the position of the change, and the new tag.
    queue = [(0.0, -1, length, n_tags)]
    while queue and len(found) < n:
        regret, parent, position, tag = heapq.heappop(queue)
        path = found[parent].copy() if found else np.empty(length + 1, np.int32)
        path[position] = tag
        trace(best, moves, tag, path[:position])
        found.append(path)
        options = best[:position] + moves[:n_tags].T[path[1 : position + 1]]
        taken = np.arange(position), path[:position]
        costs = options[taken][:, None] - options
        costs[taken] = np.inf
        flat = costs.ravel()
        cheapest = np.argpartition(flat, n)[:n] if flat.size > n else np.arange(flat.size)
        for index in cheapest[np.isfinite(flat[cheapest])].tolist():
            position, tag = divmod(index, n_tags)
            heapq.heappush(queue, (regret + float(flat[index]), len(found) - 1, position, tag))
    return [path[:-1] for path in found]
