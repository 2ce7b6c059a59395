"""Learning terms from the training texts' mentions, by cross-validation.

A text that saw its own mentions would teach the network to copy the lexicon. So the texts fall in
folds, and each fold sees only what the others say.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..schema.gold import alternatives
from ..text.columns import inside_longer
from ..util.batching import windows
from .screening import Mentions, private_spans, text_key
from .terms import index_of, keys_of, matches_in

# One more fold, which holds no text, stands for any new one.
FOLDS = 15
# Neighbouring pieces are from one note, and share its terms, so a fold is a few long runs.
RUNS = 3


class Learned(NamedTuple):
    """`seen_by` has a bit for each fold that may see the entry. `fold_of` is by `text_key`."""

    keys: np.ndarray
    names: list[str]
    seen_by: np.ndarray
    fold_of: dict[int, int]


def learn(given: Sequence[Mentions]) -> Learned:
    """A term is `usually` an entity of its label, or only `sometimes`: in half its uses or less.

    A hash can confirm a guess, so no private mention becomes a term.
    """
    texts = list({text_key(text.tokens): text for text in given}.values())
    tokens = np.concatenate([text.tokens for text in texts])
    bounds = np.cumsum([0, *(len(text.tokens) for text in texts)])
    folds = bounds[:-1] * FOLDS * RUNS // max(1, len(tokens)) % FOLDS
    fold_of = {
        text_key(text.tokens[window.read]): number
        for text, number in zip(texts, folds.tolist(), strict=True)
        for window in windows([len(text.tokens)])
    }
    labels = sorted({label for text in texts for _, _, label in text.spans})
    number_of = {label: i for i, label in enumerate(labels)}
    rows = [(i, a, b, number_of[name]) for i, text in enumerate(texts) for a, b, name in text.spans]
    owners, firsts, stops, numbers = np.array(rows, np.int64).reshape(-1, 4).T
    firsts, stops = firsts + bounds[owners], stops + bounds[owners]
    keys = keys_of(tokens, firsts, stops).astype(np.int64)
    private = np.array([flag for flags in private_spans(texts) for flag in flags], bool)
    kept = (keys != 0) & ~private
    entries, inverse = np.unique((keys << 16 | numbers)[kept], return_inverse=True)
    keys, numbers = (entries >> 16).astype(np.uint32), entries & 0xFFFF

    matches = matches_in(tokens, bounds, index_of(keys))
    starts, ends, matched = matches[:, 0], matches[:, 1], matches[:, 2]
    in_text = np.searchsorted(bounds, starts, "right") - 1
    marks = [
        [t.marked is None or alternatives(name)[0] in t.marked for name in labels] for t in texts
    ]
    counts = np.array(marks, bool)[in_text, numbers[matched]]
    # Part of a longer entity is no evidence against a term.
    counts &= ~inside_longer(starts, ends, firsts, stops, len(tokens))
    as_entity = _in_other_folds(inverse, folds[owners[kept]], len(entries))
    uses = _in_other_folds(matched[counts], folds[in_text[counts]], len(entries))
    usually = 2 * as_entity > uses
    seen_by = (np.vstack([usually, ~usually & (as_entity > 0)]) << np.arange(FOLDS + 1)).sum(axis=1)
    names = [f"{how}:{labels[i]}" for how in ("usually", "sometimes") for i in numbers.tolist()]
    return Learned(np.tile(keys, 2), names, seen_by, fold_of)


def _in_other_folds(entries: np.ndarray, folds: np.ndarray, n_entries: int) -> np.ndarray:
    counts = np.zeros((n_entries, FOLDS + 1), np.int64)
    np.add.at(counts, (entries, folds), 1)
    return counts.sum(axis=1, keepdims=True) - counts
