"""A Doc's flat and nested entities as arrays, for the pipes that say more about them."""

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc

from ..text.columns import IOB_BEGIN, IOB_INSIDE, characters_in, entity_columns
from ..util.compiling import kernel
from .gold import SPANS_KEY


def mentions_of(doc: Doc, *, longest_first: bool) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Their offsets and labels, by start and then by length."""
    starts, ends, hashes = _hashed_mentions(doc, -1 if longest_first else 1)
    return starts, ends, list(map(doc.vocab.strings.__getitem__, hashes.tolist()))


def _hashed_mentions(doc: Doc, direction: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if characters_in(doc) == len(doc):
        flat = _entities_by_token(doc.to_array([ENT_IOB, ENT_TYPE]))
    else:
        flat = entity_columns(doc)
    if SPANS_KEY not in doc.spans:
        return flat
    rows = {(span.start_char, span.end_char, span.label) for span in doc.spans[SPANS_KEY] if span}
    rows.update(zip(*(column.tolist() for column in flat), strict=True))
    table = np.array(sorted(rows, key=lambda row: (row[0], direction * row[1], row[2])), np.uint64)
    starts, ends, labels = table.reshape(-1, 3).T
    return starts.astype(np.int64), ends.astype(np.int64), labels


@kernel
def _entities_by_token(tags: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`entity_columns` for a token a character. On a short text NumPy's calls cost the most."""
    starts = np.flatnonzero((tags[:, 0] == IOB_BEGIN) & (tags[:, 1] != 0))
    ends = starts + 1
    for entity in range(len(ends)):
        while ends[entity] < len(tags) and tags[ends[entity], 0] == IOB_INSIDE:
            ends[entity] += 1
    return starts, ends, tags[:, 1][starts]
