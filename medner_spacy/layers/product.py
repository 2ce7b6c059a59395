"""A product of matrices in which each row's arithmetic is its own, whatever rows are beside it.

At these sizes it is as fast as BLAS, and it needs neither the GIL nor a thread pool.
"""

import numpy as np

from ..util.compiling import kernel
from ..util.simd import SINGLES, filled, load, multiply_add, store


@kernel
def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray, n_rows: int) -> None:
    """out = left @ right on the first rows. The width of `right` must be whole vectors."""
    (depth, width), last = right.shape, n_rows - 1
    for j in range(0, width, SINGLES):
        for first in range(0, n_rows, 4):
            # Past the last row, that row is worked out again.
            a, b, c, d = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
            sum_a = sum_b = sum_c = sum_d = filled(np.float32(0))
            for k in range(depth):
                weights = load(right, k, j)
                sum_a = multiply_add(left[a, k], weights, sum_a)
                sum_b = multiply_add(left[b, k], weights, sum_b)
                sum_c = multiply_add(left[c, k], weights, sum_c)
                sum_d = multiply_add(left[d, k], weights, sum_d)
            store(out, a, j, sum_a)
            store(out, b, j, sum_b)
            store(out, c, j, sum_c)
            store(out, d, j, sum_d)
