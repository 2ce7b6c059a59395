"""A dictionary's entries, and where its terms lie in a text."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from string import ascii_lowercase, digits
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation

from ..errors import MednerError
from ..folding import fold

DEFAULT_WEIGHT = 4.0
_LETTERS, _DIGITS = frozenset(ascii_lowercase), frozenset(digits)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Making 100,000 entries would set off many passes over spaCy's and torch's objects."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Action(StrEnum):
    FORCE = "force"
    FAVOUR = "favour"
    FORBID = "forbid"


class Entry(NamedTuple):
    """`weight` is what a favoured reading gains for each token of the term, in nats."""

    term: str
    label: str
    action: Action = Action.FORCE
    weight: float = DEFAULT_WEIGHT


class Dictionary:
    """Terms match whatever their case, width or script, but never inside a Latin word or number."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(dict.fromkeys(entries))
        by_term = defaultdict(list)
        for entry in self.entries:
            by_term[fold(entry.term)].append(entry)
        self._groups = list(by_term.values())
        for group in self._groups:
            if len(group) > 1:
                _check_consistent(group)
        self._forbids = [any(e.action is Action.FORBID for e in group) for group in self._groups]
        self._matcher = AhoCorasick(
            by_term, store_patterns=False, implementation=Implementation.NoncontiguousNFA
        )

    def __reduce__(self) -> tuple:
        return type(self), (self.entries,)

    def find(
        self, text: str, starts: np.ndarray, ends: np.ndarray, taken: np.ndarray
    ) -> Iterator[tuple[slice, list[Entry]]]:
        """Yield the tokens of each match with its entries, given the tokens' offsets.

        Of overlapping terms the longest wins, then the first; none may touch a `taken` token.
        A forbidden term that loses is still forbidden.
        """
        folded = fold(text)
        matches = self._matcher.find_matches_as_indexes(folded, overlapping=True)
        if not matches:
            return
        terms, begins, stops = np.array(matches).T
        firsts, lasts = starts.searchsorted(begins), ends.searchsorted(stops)
        aligned = starts.take(firsts, mode="clip") == begins
        aligned &= ends.take(lasts, mode="clip") == stops
        table = np.stack([terms, begins, stops, firsts, lasts + 1], axis=1)[aligned]
        used = bytearray(taken.tobytes())
        order = np.lexsort((table[:, 1], table[:, 1] - table[:, 2]))
        for term, begin, end, first, stop in table[order].tolist():
            wins = used.find(1, first, stop) < 0
            if not (wins or self._forbids[term]) or _splits(folded, begin) or _splits(folded, end):
                continue
            entries = self._groups[term]
            if wins:
                used[first:stop] = b"\1" * (stop - first)
            else:
                entries = [entry for entry in entries if entry.action is Action.FORBID]
            yield slice(first, stop), entries


def _splits(folded: str, offset: int) -> bool:
    if not 0 < offset < len(folded):
        return False
    before, after = folded[offset - 1], folded[offset]
    return (before in _LETTERS and after in _LETTERS) or (before in _DIGITS and after in _DIGITS)


def _check_consistent(group: list[Entry]) -> None:
    forbidden = {entry.label for entry in group if entry.action is Action.FORBID}
    for entry in group:
        if entry.action is not Action.FORBID and forbidden & {entry.label, ""}:
            raise MednerError(
                f"The dictionary is told both to {entry.action} and to forbid {entry.term!r} "
                f"as {entry.label}. Remove one of the two entries."
            )
