"""A product of matrices in which each row's arithmetic is its own, whatever rows are beside it.

At these sizes it is as fast as BLAS, and it needs neither the GIL nor a thread pool.
"""

import numpy as np

from ..util.compiling import inlined, kernel
from ..util.simd import SINGLES, filled, load, multiply_add, store


@kernel
def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray, n_rows: int) -> None:
    """out = left @ right on the first rows. The width of `right` must be whole vectors.

    Four sums run at once, so that none waits for its own last step. Past the last row or column,
    that one is worked out again.
    """
    last_row, last_column = n_rows - 1, right.shape[1] - SINGLES
    if n_rows == 1:
        for j in range(0, right.shape[1], 4 * SINGLES):
            _four_sums(left, right, out, (0, 0, 0, 0), _four(j, SINGLES, last_column))
        return
    for j in range(0, right.shape[1], SINGLES):
        for i in range(0, n_rows, 4):
            _four_sums(left, right, out, _four(i, 1, last_row), (j, j, j, j))


@inlined
def _four(first: int, step: int, last: int) -> tuple[int, int, int, int]:
    return first, min(first + step, last), min(first + 2 * step, last), min(first + 3 * step, last)


@inlined
def _four_sums(
    left: np.ndarray, right: np.ndarray, out: np.ndarray, rows: tuple, columns: tuple
) -> None:
    a = b = c = d = filled(np.float32(0))
    for k in range(len(right)):
        a = multiply_add(left[rows[0], k], load(right, k, columns[0]), a)
        b = multiply_add(left[rows[1], k], load(right, k, columns[1]), b)
        c = multiply_add(left[rows[2], k], load(right, k, columns[2]), c)
        d = multiply_add(left[rows[3], k], load(right, k, columns[3]), d)
    store(out, rows[0], columns[0], a)
    store(out, rows[1], columns[1], b)
    store(out, rows[2], columns[2], c)
    store(out, rows[3], columns[3], d)
