"""The layout of move scores, and the compiler settings that every kernel shares."""

import numba
import numpy as np

# Sums may be reordered so that they vectorise. Infinities keep their meaning.
kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


def reach(moves: np.ndarray) -> np.ndarray:
    """For each tag, the range (first, past the last) that holds all its legal successors.

    Kernels visit only that range. It is unsigned, which spares them the negative-index check.
    """
    legal = np.isfinite(moves[:-1, :-1])
    first = legal.argmax(axis=1)
    past_last = len(legal) - legal[:, ::-1].argmax(axis=1)
    return np.stack([first, past_last], axis=1).astype(np.uint32)
