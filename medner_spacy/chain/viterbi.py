"""The best path, and the runners-up."""

import heapq

import numpy as np

from ..util.compiling import kernel
from ..util.simd import SINGLES, filled, larger, largest_of, load, store
from .moves import Moves


@kernel
def best_prefixes(emissions: np.ndarray, permitted: np.ndarray, moves: Moves) -> np.ndarray:
    """The best score of a prefix that ends in each tag, less a constant for each position.

    Taking the constant off keeps float32 precise on long texts. No back pointers are kept: `trace`
    works out the few that it needs. Rows are padded to whole vectors.
    """
    (length, n_tags), width = emissions.shape, moves.starts.shape[1]
    best, incoming = np.empty((length, width), np.float32), moves.starts.copy()
    never = np.float32(-np.inf)
    for t in range(length):
        store(best, t, width - SINGLES, never)
        for j in range(n_tags):
            score = emissions[t, j]
            best[t, j] = score if permitted[t, j] else never
    for t in range(length):
        tops = filled(never)
        for j in range(0, width, SINGLES):
            scores = load(best, t, j) + load(incoming, 0, j)
            store(best, t, j, scores)
            tops = larger(scores, tops)
        top = largest_of(tops)
        for j in range(0, width, SINGLES):
            store(best, t, j, load(best, t, j) - top)
        for vector in range(len(moves.bounds) - 1):
            tops = filled(never)
            for k in range(moves.bounds[vector], moves.bounds[vector + 1]):
                tops = larger(best[t, moves.sources[k]] + load(moves.values, k, 0), tops)
            store(incoming, 0, vector * SINGLES, tops)
    return best


@kernel
def trace(best: np.ndarray, moves: np.ndarray, following: int, path: np.ndarray) -> bool:
    """Fill `path` with the best prefix that leads to tag `following`. False if there is none."""
    for t in range(len(path) - 1, -1, -1):
        top, choice = np.float32(-np.inf), -1
        for i in range(len(moves) - 1):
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
        best = best_prefixes(emissions[start:end], permitted[start:end], layout)
        if not trace(best, moves, n_tags, paths[start:end]):
            return False
    return True


def ranked_paths(best: np.ndarray, moves: np.ndarray, n: int) -> list[np.ndarray]:
    """The `n` best paths of one sequence, from its `best_prefixes`.

    Each runner-up keeps the tail of a better path, takes another tag just before it, and is the
    best path from there back to the start. Its regret is what that one change costs.
    """
    length, n_tags = len(best), len(moves) - 1
    found: list[np.ndarray] = []
    # Regret, the tail's index in `found`, the position of the change, and the new tag.
    queue = [(0.0, -1, length, n_tags)]
    while queue and len(found) < n:
        regret, parent, position, tag = heapq.heappop(queue)
        path = found[parent].copy() if found else np.empty(length + 1, np.int32)
        path[position] = tag
        trace(best, moves, tag, path[:position])
        found.append(path)
        options = best[:position, :n_tags] + moves[:n_tags].T[path[1 : position + 1]]
        taken = np.arange(position), path[:position]
        costs = options[taken][:, None] - options
        costs[taken] = np.inf
        flat = costs.ravel()
        cheapest = np.argpartition(flat, n)[:n] if flat.size > n else np.arange(flat.size)
        for index in cheapest[np.isfinite(flat[cheapest])].tolist():
            position, tag = divmod(index, n_tags)
            heapq.heappush(queue, (regret + float(flat[index]), len(found) - 1, position, tag))
    return [path[:-1] for path in found]
