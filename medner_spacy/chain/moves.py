"""The legal moves, laid out so that a kernel visits no others.

Under BILUO, the tags that can close an entity all lead to those that can open one: a dense block,
which vectorises. Every other tag has two successors, and those moves are listed one by one.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..util.compiling import kernel

# The block is padded to multiples of these: rows that a kernel takes at once, and a vector.
ROWS, COLUMNS = 4, 8
FEW_SUCCESSORS = 2


class Moves(NamedTuple):
    """Indices are unsigned, which spares the kernels the check for negative ones."""

    sources: np.ndarray
    targets: np.ndarray
    block: np.ndarray
    edge_sources: np.ndarray
    edge_targets: np.ndarray
    edges: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


def laid_out(matrix: np.ndarray, illegal: float) -> Moves:
    """`matrix` holds scores or weights, and `illegal` where there is no such move."""
    indices = np.empty((2, matrix.size + ROWS), np.uint32), np.empty((2, matrix.size), np.uint32)
    n_sources, n_targets, n_edges = _find(matrix, illegal, *indices)
    sources, targets = indices[0][0, : n_sources + -n_sources % ROWS], indices[0][1, :n_targets]
    block = np.full((len(sources), n_targets + -n_targets % COLUMNS), illegal, matrix.dtype)
    block[:n_sources, :n_targets] = matrix.take(sources[:n_sources], 0).take(targets, 1)
    edge_ends = indices[1][0, :n_edges], indices[1][1, :n_edges]
    starts, ends = matrix[-1, :-1].copy(), matrix[:-1, -1].copy()
    return Moves(sources, targets, block, *edge_ends, matrix[edge_ends], starts, ends)


class Layouts:
    """The forms of one matrix of move scores that the kernels take, each made when first needed."""

    def __init__(self, scores: np.ndarray, temperature: float) -> None:
        self._scores = scores
        self.tempered = scores.astype(np.float64) / temperature
        self.largest = float(np.abs(self.tempered[self.tempered != -np.inf]).max(initial=0.0))

    @cached_property
    def scores(self) -> Moves:
        return laid_out(self._scores, -np.inf)

    @cached_property
    def forward(self) -> Moves:
        return laid_out(np.exp(self.tempered), 0.0)

    @cached_property
    def backward(self) -> Moves:
        return laid_out(np.exp(self.tempered).T.copy(), 0.0)


def layouts_of(scores: np.ndarray, temperature: float = 1.0) -> Layouts:
    """Remembered, since making them would be much of the time of a call on a short text."""
    return _layouts(scores.tobytes(), len(scores), temperature)


@lru_cache(maxsize=8)
def _layouts(data: bytes, size: int, temperature: float) -> Layouts:
    return Layouts(np.frombuffer(data, np.float32).reshape(size, size).copy(), temperature)


def as_matrix(moves: Moves) -> np.ndarray:
    """The inverse of `laid_out`, for counts, whose padding holds zeros."""
    matrix = np.zeros((len(moves.starts) + 1,) * 2)
    np.add.at(matrix, np.ix_(moves.sources, moves.targets), moves.block[:, : len(moves.targets)])
    matrix[moves.edge_sources, moves.edge_targets] = moves.edges
    matrix[-1, :-1], matrix[:-1, -1] = moves.starts, moves.ends
    return matrix


@kernel
def _find(
    matrix: np.ndarray, illegal: float, block: np.ndarray, edges: np.ndarray
) -> tuple[int, int, int]:
    n_tags = len(matrix) - 1
    n_sources = n_targets = n_edges = 0
    is_target = np.zeros(n_tags, np.bool_)
    for i in range(n_tags):
        successors = 0
        for j in range(n_tags):
            successors += matrix[i, j] != illegal
        if successors > FEW_SUCCESSORS:
            block[0, n_sources] = i
            n_sources += 1
        for j in range(n_tags):
            if matrix[i, j] != illegal:
                if successors > FEW_SUCCESSORS:
                    is_target[j] = True
                else:
                    edges[0, n_edges], edges[1, n_edges] = i, j
                    n_edges += 1
    for padding in range(ROWS):
        block[0, n_sources + padding] = 0
    for j in range(n_tags):
        if is_target[j]:
            block[1, n_targets] = j
            n_targets += 1
    return n_sources, n_targets, n_edges
