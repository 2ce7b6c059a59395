"""Docs as arrays, which is many times faster than Token and Span objects."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, IDX, IS_SPACE, LENGTH, ORTH
from spacy.strings import StringStore
from spacy.tokens import Doc

from ..util.batching import bounds_of

IOB_INSIDE, IOB_OUTSIDE, IOB_BEGIN = 1, 2, 3
_SLOTS = 1 << 17
_NO_CHARACTER = 0x110000


class Tokens:
    """The tokens of some Docs, end to end. `starts` and `ends` are offsets in their own text."""

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        self.lengths = np.array([len(doc) for doc in docs], np.int64)
        self.bounds = bounds_of(self.lengths)
        table = np.concatenate(
            [doc.to_array([ORTH, IDX, LENGTH, IS_SPACE, ENT_IOB]) for doc in docs]
        )
        self.orths = table[:, 0]
        _, self.starts, sizes, is_space, self.iob = table.view(np.int64).T
        self.ends, self.is_space = self.starts + sizes, is_space != 0


class PerToken:
    """A function from a token's text to numbers, applied to arrays through a cache of fixed size.

    The cache is keyed by spaCy's hashes and holds no strings, so it outlives a memory zone.
    """

    def __init__(self, function: Callable[[str], Sequence[int]], width: int) -> None:
        self._function = function
        self._cache = np.zeros((_SLOTS, 1 + width), np.uint64)

    def __call__(self, orths: np.ndarray, strings: StringStore) -> np.ndarray:
        """(tokens, width)."""
        slots = (orths % _SLOTS).view(np.int64)
        rows = self._cache.take(slots, axis=0)
        (missed,) = (rows[:, 0] != orths).nonzero()
        if len(missed):
            distinct, inverse = np.unique(orths[missed], return_inverse=True)
            fresh = [(orth, *self._function(strings[orth])) for orth in distinct.tolist()]
            self._cache[slots[missed]] = rows[missed] = np.array(fresh, np.uint64)[inverse]
        return rows[:, 1:]


_code_points = PerToken(lambda text: [ord(text) if len(text) == 1 else _NO_CHARACTER], 1)


def characters_in(doc: Doc) -> int:
    if not len(doc):
        return 0
    last = doc[-1]
    return last.idx + len(last.text_with_ws)


def text_of(doc: Doc) -> str:
    """`doc.text`, which is several times slower where each token is one character."""
    if source := getattr(doc, "source_text", None):
        return source
    if characters_in(doc) != len(doc):
        return doc.text
    codes = _code_points(doc.to_array(ORTH), doc.vocab.strings)
    return codes.astype("<u4").tobytes().decode("utf-32-le")


class EntityColumns(NamedTuple):
    """Character offsets and label hashes, in text order."""

    starts: np.ndarray
    ends: np.ndarray
    labels: np.ndarray


def entity_columns(doc: Doc) -> EntityColumns:
    """What `doc.ents` holds."""
    iob, types, starts, lengths = doc.to_array([ENT_IOB, ENT_TYPE, IDX, LENGTH]).T
    firsts, stops = _entity_tokens(iob, types)
    ends = starts[stops - 1] + lengths[stops - 1]
    return EntityColumns(starts[firsts].astype(np.int64), ends.astype(np.int64), types[firsts])


def _entity_tokens(iob: np.ndarray, types: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each entity's first token and the one after its last, from ENT_IOB and ENT_TYPE."""
    firsts = np.flatnonzero((iob == IOB_BEGIN) & (types != 0))
    breaks = np.append(np.flatnonzero(iob != IOB_INSIDE), len(iob))
    return firsts, breaks[breaks.searchsorted(firsts, "right")]


def covered(firsts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position in the given stretches, and the index of the stretch that it is in."""
    lengths = stops - firsts
    owners = np.arange(len(lengths)).repeat(lengths)
    return np.arange(len(owners)) + (stops - lengths.cumsum())[owners], owners


def iob_columns(
    iob: np.ndarray, firsts: np.ndarray, stops: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """ENT_IOB and ENT_TYPE for `Doc.from_array`: `iob`, overwritten by flat entities."""
    columns = np.zeros((len(iob), 2), np.uint64)
    positions, owners = covered(firsts, stops)
    columns[:, 0] = iob
    columns[positions, 0], columns[positions, 1] = IOB_INSIDE, labels[owners]
    columns[firsts, 0] = IOB_BEGIN
    return columns


def inside_longer(
    starts: np.ndarray, ends: np.ndarray, firsts: np.ndarray, stops: np.ndarray, size: int
) -> np.ndarray:
    """Whether each start and end lies within a longer stretch from a first to a stop."""
    reach = np.zeros(size + 1, np.int64)
    np.maximum.at(reach, firsts + 1, stops)
    from_before = np.maximum.accumulate(reach)
    return (from_before[starts] >= ends) | (reach[starts + 1] > ends)
