"""Keeping identifiers out of the layers that can be searched for a guess.

Such a layer has the attribute `screened`, which is false in a pipeline from before the rule. If it
can be cleaned afterwards, its attribute `screen` does that, and says how many entries went.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..schema.identifiers import Term, private_terms
from ..text.folding import fold
from ..util.batching import windows
from .characters import SPACE_KEY, STOP_KEY, term_key, token_numbers
from .table import Embed

_UNREADABLE = "\0"


class Mentions(NamedTuple):
    """One text's term keys, the tokens and label of each entity, and the labels that it marks."""

    tokens: np.ndarray
    spans: list[tuple[int, int, str]]
    marked: frozenset[str] | None


def text_key(tokens: np.ndarray) -> int:
    return hash(tokens.tobytes())


@cache
def common_characters() -> frozenset[str]:
    """Folded. Those of Unicode's basic plane, without Korean and the private ones."""
    return frozenset(fold("".join(map(chr, [*range(1, 0xA000), *range(0xF900, 0xFFF0)]))))


@cache
def _characters_by_key() -> dict[int, str]:
    return {term_key(char): char for char in common_characters()} | {SPACE_KEY: " ", STOP_KEY: ","}


def private_spans(
    texts: Sequence[Mentions], words: Mapping[int, str] | None = None
) -> list[list[bool]]:
    """For each span of each text, whether it may identify someone.

    `words` gives the tokens by their keys, if they are not characters. A span that cannot be read
    cannot be checked, and so is private.
    """
    spelling = words or _characters_by_key()

    def spelled(keys: np.ndarray) -> str:
        return "".join(spelling.get(key, _UNREADABLE) for key in keys.tolist())

    terms = [
        [Term(spelled(text.tokens[first:stop]), label) for first, stop, label in text.spans]
        for text in texts
    ]
    private = private_terms(term for own in terms for term in own)
    return [[term in private or _UNREADABLE in term.text for term in own] for own in terms]


def hide_private_ngrams(
    templates: list[list[int]], model: Embed, texts: Sequence[Mentions]
) -> None:
    """Make the n-grams that touch a private span look unseen in training, so no row learns them."""
    masks: dict[int, np.ndarray] = {}
    for text, flags in zip(texts, private_spans(texts), strict=True):
        mask = np.zeros(len(text.tokens), bool)
        for (first, stop, _), is_private in zip(text.spans, flags, strict=True):
            mask[first:stop] |= is_private
        for window in windows([len(mask)]) if mask.any() else ():
            key = text_key(text.tokens[window.read])
            masks[key] = mask[window.read] | masks.get(key, False)
    # Thinc saves no function, so the masks stay out of the pipeline.
    model.attrs["hidden_rows"] = partial(_touching, templates, masks) if masks else None


def _touching(
    templates: list[list[int]], masks: dict[int, np.ndarray], docs: list[Doc]
) -> np.ndarray:
    """(tokens, templates). A single token is no identifier, and is never hidden."""
    bounds = np.cumsum([0, *map(len, docs)])
    tokens = token_numbers(docs).term_keys
    hidden = np.zeros((len(tokens), len(templates)), bool)
    for start, end in pairwise(bounds):
        private = start + np.flatnonzero(masks.get(text_key(tokens[start:end]), ()))
        for column, template in enumerate(templates):
            if len(template) > 1:
                reached = (private[:, None] - template).ravel()
                hidden[reached[(start <= reached) & (reached < end)], column] = True
    return hidden
