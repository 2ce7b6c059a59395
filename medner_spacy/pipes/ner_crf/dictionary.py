"""A dictionary's entries, and where its terms lie in a text."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation

from ...text.columns import Tokens, covered, text_of
from ...text.folding import fold
from ...util.compiling import inlined, kernel
from ...util.errors import MednerError

DEFAULT_WEIGHT = 4.0


class Action(StrEnum):
    ADD = "add"
    FORCE = "force"
    FAVOUR = "favour"
    FORBID = "forbid"


class Entry(NamedTuple):
    """`weight` is what a favoured reading gains for each token of the term, in nats."""

    term: str
    label: str
    action: Action = Action.ADD
    weight: float = DEFAULT_WEIGHT
    concept: str = ""
    code: str = ""

    def to_row(self) -> list:
        return [self.term, self.label, self.action.value, self.weight, self.concept, self.code]

    @classmethod
    def from_row(cls, row: list) -> "Entry":
        term, label, action, *rest = row
        return cls(term, label, Action(action), *rest)


def laid_over(old: list[Entry], new: list[Entry]) -> list[Entry]:
    replaced = {fold(entry.term) for entry in new}
    return [entry for entry in old if fold(entry.term) not in replaced] + new


class Matches(NamedTuple):
    """A row for each entry of each matched term. `labels` index the dictionary's."""

    firsts: np.ndarray
    stops: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    add: np.ndarray
    force: np.ndarray
    favour: np.ndarray
    forbid: np.ndarray


class Dictionary:
    """Terms match whatever their case, width or script, but never inside a Latin word or number."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(dict.fromkeys(entries))
        by_term = defaultdict(list)
        for entry in self.entries:
            by_term[fold(entry.term)].append(entry)
        for group in by_term.values():
            if len(group) > 1:
                _check_consistent(group)
        ordered = [entry for group in by_term.values() for entry in group]
        self.labels = {label: i for i, label in enumerate(dict.fromkeys(e.label for e in ordered))}
        self._bounds = np.cumsum([0, *map(len, by_term.values())])
        self._label_of = np.array([self.labels[entry.label] for entry in ordered])
        self._weights = np.array([entry.weight for entry in ordered])
        self._is = {action: np.array([e.action is action for e in ordered]) for action in Action}
        # The standard name and code of each folded term and label that has either.
        self.concepts = {
            (fold(e.term), e.label): (e.concept or None, e.code or None)
            for e in ordered
            if e.concept or e.code
        }
        self._matcher = AhoCorasick(
            by_term, store_patterns=False, implementation=Implementation.ContiguousNFA
        )

    def __reduce__(self) -> tuple:
        return type(self), (self.entries,)

    def find(self, tokens: Tokens, taken: np.ndarray) -> Matches:
        """Of overlapping terms the longest wins, then the first; none may touch a `taken` token.

        A forbidden term that loses is still forbidden.
        """
        texts = list(map(text_of, tokens.docs))
        folded = fold("\0".join(texts))
        hits = self._matcher.find_matches_as_indexes(folded, overlapping=True)
        table = np.fromiter(chain.from_iterable(hits), np.int64, 3 * len(hits)).reshape(-1, 3)
        table = table[np.lexsort((table[:, 1], table[:, 1] - table[:, 2]))]
        shifts = np.cumsum([0, *(len(text) + 1 for text in texts[:-1])]).repeat(tokens.lengths)
        # The token that starts, and the one after that which ends, at each offset.
        token_at = np.full((2, len(folded) + 1), -1)
        token_at[0, tokens.starts + shifts] = np.arange(len(taken))
        token_at[1, tokens.ends + shifts] = np.arange(1, len(taken) + 1)
        codes = np.frombuffer(f"{folded}\0".encode("utf-32-le"), np.uint32)
        wins = _choose(table, token_at, codes, taken.copy())
        terms, firsts, stops = table.T
        entries, owners = covered(self._bounds[terms], self._bounds[terms + 1])
        kept = (firsts >= 0)[owners] & (wins[owners] | self._is[Action.FORBID][entries])
        entries, owners = entries[kept], owners[kept]
        columns = self._label_of, self._weights, *self._is.values()
        return Matches(firsts[owners], stops[owners], *(column[entries] for column in columns))


@inlined
def _splits(codes: np.ndarray, offset: int) -> bool:
    before, after = codes[offset - 1], codes[offset]
    letters = 97 <= before <= 122 and 97 <= after <= 122
    return letters or (48 <= before <= 57 and 48 <= after <= 57)


@kernel
def _choose(
    table: np.ndarray, token_at: np.ndarray, codes: np.ndarray, used: np.ndarray
) -> np.ndarray:
    """Whether each match wins. Its offsets become tokens, the first -1 if it is no real match."""
    wins = np.zeros(len(table), np.bool_)
    for k in range(len(table)):
        begin, end = table[k, 1], table[k, 2]
        first, stop = token_at[0, begin], token_at[1, end]
        wins[k] = first >= 0 and stop >= 0 and not (_splits(codes, begin) or _splits(codes, end))
        table[k, 1], table[k, 2] = first if wins[k] else -1, stop
        if wins[k]:
            for t in range(first, stop):
                wins[k] &= not used[t]
            for t in range(first, stop):
                used[t] |= wins[k]
    return wins


def _check_consistent(group: list[Entry]) -> None:
    forbidden = {entry.label for entry in group if entry.action is Action.FORBID}
    for entry in group:
        if entry.action is not Action.FORBID and forbidden & {entry.label, ""}:
            raise MednerError(
                f"The dictionary is told both to {entry.action} and to forbid {entry.term!r} "
                f"as {entry.label}. Remove one of the two entries."
            )
