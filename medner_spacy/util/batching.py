"""Cutting long sequences into windows, and grouping sequences under a budget of positions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

Item = TypeVar("Item")
WINDOW = 512
MARGIN = 32


class Window(NamedTuple):
    """The encoder reads `read` of one sequence; its output counts for `own` alone."""

    sequence: int
    read: slice
    own: slice

    @property
    def length(self) -> int:
        return self.read.stop - self.read.start


def bounds_of(lengths: np.ndarray) -> np.ndarray:
    """Where each sequence starts if they are laid end to end, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=bounds[1:])
    return bounds


def windows(lengths: Sequence[int], size: int = WINDOW, margin: int = MARGIN) -> list[Window]:
    """Windows of at most `size` positions, placed by each sequence's own length alone."""
    result = []
    for index, length in enumerate(lengths):
        count = 1 if length <= size else -(-length // (size - 2 * margin))
        for start, end in pairwise(length * k // count for k in range(count + 1)):
            read = slice(max(0, start - margin), min(length, end + margin))
            if end > start:
                result.append(Window(index, read, slice(start, end)))
    return result


def padded_groups(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices of the non-empty sequences, longest first, in groups that fit `budget` if padded."""
    order = sorted((i for i, length in enumerate(lengths) if length), key=lambda i: -lengths[i])
    start = 0
    while start < len(order):
        count = max(1, budget // lengths[order[start]])
        yield order[start : start + count]
        start += count


def batches_of(
    items: Iterable[Item], most: int, budget: int, size: Callable[[Any], int] = len
) -> Iterator[list[Item]]:
    """In order. A batch ends with its `most` items, or once their sizes reach the `budget`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if len(batch) >= most or total >= budget:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
