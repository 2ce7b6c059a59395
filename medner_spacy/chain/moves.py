"""The legal moves, laid out so that a kernel visits few others.

The tags that a move leads to are taken a vector at a time, each with just the tags that can lead to
it. Under BILUO that is a third of all the moves, once there are more tags than fill a vector.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..util.simd import VECTOR_BYTES, aligned, padded


class Moves(NamedTuple):
    """Rows `bounds[k]` to `bounds[k + 1]` of `values` lead from `sources` to vector `k` of tags.

    `starts` and `ends` are one row each, padded to whole vectors. Indices are unsigned, which
    spares the kernels the check for negative ones.
    """

    bounds: np.ndarray
    sources: np.ndarray
    values: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


def laid_out(matrix: np.ndarray, illegal: float) -> Moves:
    """`matrix` holds scores or weights, and `illegal` where there is no such move."""
    n_tags, width = len(matrix) - 1, VECTOR_BYTES // matrix.itemsize
    wide = np.full((n_tags + 2, padded(n_tags, width)), illegal, matrix.dtype)
    wide[:-1, :n_tags], wide[-1, :n_tags] = matrix[:, :-1], matrix[:-1, -1]
    by_vector = wide[:n_tags].reshape(n_tags, -1, width).swapaxes(0, 1)
    vectors, sources = (by_vector != illegal).any(axis=2).nonzero()
    bounds = vectors.searchsorted(np.arange(len(by_vector) + 1)).astype(np.uint32)
    values = aligned(by_vector[vectors, sources])
    return Moves(bounds, sources.astype(np.uint32), values, wide[-2:-1], wide[-1:])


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
        return laid_out(np.exp(self.tempered).T, 0.0)


def layouts_of(scores: np.ndarray, temperature: float = 1.0) -> Layouts:
    """Remembered, since making them would be much of the time of a call on a short text."""
    return _layouts(scores.tobytes(), len(scores), temperature)


@lru_cache(maxsize=8)
def _layouts(data: bytes, size: int, temperature: float) -> Layouts:
    return Layouts(np.frombuffer(data, np.float32).reshape(size, size).copy(), temperature)


def as_matrix(moves: Moves, n_tags: int) -> np.ndarray:
    """The inverse of `laid_out`, for counts."""
    n_vectors = len(moves.bounds) - 1
    by_vector = np.zeros((n_tags, n_vectors, moves.values.shape[1]))
    by_vector[moves.sources, np.arange(n_vectors).repeat(np.diff(moves.bounds))] = moves.values
    matrix = np.zeros((n_tags + 1, n_tags + 1))
    matrix[:-1, :-1] = by_vector.reshape(n_tags, -1)[:, :n_tags]
    matrix[-1, :-1], matrix[:-1, -1] = moves.starts[0, :n_tags], moves.ends[0, :n_tags]
    return matrix
