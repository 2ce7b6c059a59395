"""Finding terms that are stored only as 32-bit hashes, so that a model does not list them.

No prefix of a term is stored, since a tree of prefixes could be walked character by character.
"""

from typing import NamedTuple

import numpy as np

from ..util.compiling import inlined, kernel
from .characters import SPACE_KEY, STOP_KEY
from .lstm import NO_ROW

LONGEST_TERM = 24
# A token's place in a term: first, inside, last, or alone.
ROLES = 4
MOST_FEATURES = 15
_MIX = np.uint64(0x9E3779B97F4A7C15)
_FILTER_SHIFT, _BUCKET_SHIFT = 11, 16


class TermIndex(NamedTuple):
    """Sorted `keys`, a bit for each group of them, and where each bucket of them starts."""

    keys: np.ndarray
    present: np.ndarray
    buckets: np.ndarray


def index_of(keys: np.ndarray) -> TermIndex:
    present = np.zeros(1 << 32 - _FILTER_SHIFT, bool)
    present[keys >> _FILTER_SHIFT] = True
    sizes = np.bincount(keys >> _BUCKET_SHIFT, minlength=1 << 32 - _BUCKET_SHIFT)
    buckets = np.append(0, sizes.cumsum()).astype(np.uint32)
    return TermIndex(keys.copy(), np.packbits(present, bitorder="little"), buckets)


@inlined
def _extended(state: np.uint64, token: np.uint64) -> np.uint64:
    return (state ^ token) * _MIX


@inlined
def _in_one_word(left: np.uint64, right: np.uint64) -> np.bool_ | bool:
    """A key's lowest two bits are 1 for a Latin letter, and 2 for a digit."""
    kind = np.int64(left & np.uint64(3))
    return kind == np.int64(right & np.uint64(3)) and 0 < kind < 3


@kernel
def keys_of(tokens: np.ndarray, firsts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The key of each stretch, or 0 if it could never be found."""
    keys = np.zeros(len(firsts), np.uint32)
    for k in range(len(firsts)):
        state, findable = np.uint64(0), stops[k] - firsts[k] <= LONGEST_TERM
        for t in range(firsts[k], stops[k]):
            findable &= tokens[t] != STOP_KEY
            if tokens[t] != SPACE_KEY:
                state = _extended(state, tokens[t])
        keys[k] = state >> np.uint64(32) if findable else 0
    return keys


def matches_in(tokens: np.ndarray, bounds: np.ndarray, index: TermIndex) -> np.ndarray:
    """Rows of (first token, stop, entry), the last text's last token first.

    White space within a term is skipped, so a term is found across a line break.
    """
    found = np.empty((2 * len(tokens), 3), np.int64)
    if (count := _match(tokens, bounds, index, found)) > len(found):
        found = np.empty((count, 3), np.int64)
        _match(tokens, bounds, index, found)
    return found[:count]


@kernel
def _match(tokens: np.ndarray, bounds: np.ndarray, index: TermIndex, found: np.ndarray) -> int:
    keys, present, buckets = index
    count = 0
    for text in range(len(bounds) - 2, -1, -1):
        start, end = bounds[text], bounds[text + 1]
        for first in range(end - 1, start - 1, -1):
            joined = first > start and _in_one_word(tokens[first - 1], tokens[first])
            if joined or tokens[first] == SPACE_KEY:
                continue
            state = np.uint64(0)
            for t in range(first, min(end, first + LONGEST_TERM)):
                if tokens[t] == STOP_KEY:
                    break
                if tokens[t] == SPACE_KEY:
                    continue
                state = _extended(state, tokens[t])
                key = np.int64(state >> np.uint64(32))
                group, bucket = key >> _FILTER_SHIFT, key >> _BUCKET_SHIFT
                if not present[group >> 3] >> (group & 7) & 1:
                    continue
                if t + 1 < end and _in_one_word(tokens[t], tokens[t + 1]):
                    continue
                for entry in range(buckets[bucket], buckets[bucket + 1]):
                    if keys[entry] == key:
                        if count < len(found):
                            found[count, 0], found[count, 1], found[count, 2] = first, t + 1, entry
                        count += 1
    return count


@kernel
def mark(matches: np.ndarray, kinds: np.ndarray, n_kinds: int, base: int, rows: np.ndarray) -> None:
    """Add `base + ROLES * kind + role` to the `rows` of each match's tokens, from column 1 on.

    A match inside a longer one of its kind is left out.
    """
    reached, used = np.zeros(n_kinds, np.int64), np.zeros(len(rows), np.int64)
    for k in range(len(matches) - 1, -1, -1):
        first, stop, kind = matches[k, 0], matches[k, 1], kinds[matches[k, 2]]
        if stop <= reached[kind]:
            continue
        reached[kind] = stop
        for t in range(first, stop):
            role = 3 if stop - first == 1 else 0 if t == first else 2 if t == stop - 1 else 1
            if used[t] < MOST_FEATURES:
                used[t] += 1
                rows[t, used[t]] = base + ROLES * kind + role
    for t in range(len(rows)):
        for column in range(used[t] + 1, rows.shape[1]):
            rows[t, column] = NO_ROW
