"""The best path, and the runners-up."""

import heapq

import numpy as np

from ..util.compiling import inlined, kernel
from .moves import ROWS, Moves


@inlined
def _larger(a: float, b: float) -> float:
    return a if a > b else b


@kernel
def fill_best(emissions: np.ndarray, permitted: np.ndarray, moves: Moves, best: np.ndarray) -> None:
    """Write the best score of a prefix that ends in each tag, less a constant for each position.

    Taking the constant off keeps float32 precise on long texts. No back pointers are kept: the
    loop then vectorises, and `trace` works out the few that it needs.
    """
    length, n_tags = emissions.shape
    sources, targets, block, edge_sources, edge_targets, edges, starts, _ = moves
    incoming, onward = starts.copy(), np.empty(block.shape[1], np.float32)
    never = np.float32(-np.inf)
    for t in range(length):
        for j in range(n_tags):
            score = incoming[j] + emissions[t, j]
            best[t, j] = score if permitted[t, j] else never
            incoming[j] = never
        top = never
        for j in range(n_tags):
            top = _larger(best[t, j], top)
        for j in range(n_tags):
            best[t, j] -= top
        for j in range(len(onward)):
            onward[j] = never
        for group in range(len(sources) // ROWS):
            i = ROWS * group
            a, b = best[t, sources[i]], best[t, sources[i + 1]]
            c, d = best[t, sources[i + 2]], best[t, sources[i + 3]]
            for j in range(len(onward)):
                first = _larger(a + block[i, j], b + block[i + 1, j])
                second = _larger(c + block[i + 2, j], d + block[i + 3, j])
                onward[j] = _larger(_larger(first, second), onward[j])
        for j in range(len(targets)):
            incoming[targets[j]] = onward[j]
        for k in range(len(edges)):
            score = best[t, edge_sources[k]] + edges[k]
            incoming[edge_targets[k]] = _larger(score, incoming[edge_targets[k]])


@kernel
def trace(best: np.ndarray, moves: np.ndarray, following: int, path: np.ndarray) -> bool:
    """Fill `path` with the best prefix that leads to tag `following`. False if there is none."""
    for t in range(len(path) - 1, -1, -1):
        top, choice = np.float32(-np.inf), -1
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
    layout: Moves,
    bounds: np.ndarray,
    paths: np.ndarray,
) -> bool:
    n_tags = emissions.shape[1]
    for k in range(len(bounds) - 1):
        start, end = bounds[k], bounds[k + 1]
        best = np.empty((end - start, n_tags), np.float32)
        fill_best(emissions[start:end], permitted[start:end], layout, best)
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
