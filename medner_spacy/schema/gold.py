"""What a gold Doc says, in character offsets: its entities, and where it is silent."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, IDX
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..text.columns import IOB_OUTSIDE, characters_in, iob_columns
from ..text.tokenizers import CharTokenizer

SPANS_KEY = "sc"
# Kept on the span group, which every DocBin stores; `user_data` is dropped by default.
_MARKED_LABELS = "marked_labels"


class Entity(NamedTuple):
    start: int
    end: int
    label: str


@cache
def alternatives(label: str) -> tuple[str, ...]:
    """The labels that a coarse one such as `any(DRUG|HERB)` permits, or else the label itself."""
    coarse = re.fullmatch(r"any\((.+)\)", label)
    return tuple(name.strip() for name in coarse[1].split("|")) if coarse else (label,)


def labels_of(entities: Iterable[Entity]) -> frozenset[str]:
    return frozenset(name for entity in entities for name in alternatives(entity.label))


def entities_of(spans: Iterable[Span]) -> list[Entity]:
    return [Entity(span.start_char, span.end_char, span.label_) for span in spans]


def all_entities(doc: Doc) -> list[Entity]:
    """The flat and the nested entities, each once, in text order."""
    return sorted(set(entities_of([*doc.ents, *doc.spans.get(SPANS_KEY, [])])))


def longest_first(entities: Iterable[Entity]) -> tuple[list[Entity], list[Entity]]:
    """Part entities into a flat layer, in which the longest win, and those left over."""
    taken: set[int] = set()
    flat: list[Entity] = []
    rest: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: (entity.start - entity.end, entity)):
        covered = range(entity.start, entity.end)
        if taken.isdisjoint(covered):
            taken.update(covered)
            flat.append(entity)
        else:
            rest.append(entity)
    return sorted(flat), sorted(rest)


def declare_marked_labels(doc: Doc, labels: Iterable[str]) -> None:
    """Record that the annotation covers only these labels, and is silent about any other."""
    if SPANS_KEY not in doc.spans:
        doc.spans[SPANS_KEY] = list(doc.ents)
    doc.spans[SPANS_KEY].attrs[_MARKED_LABELS] = sorted(set(labels))


def marked_labels(doc: Doc) -> frozenset[str] | None:
    """The labels that the annotation covers, or None if it covers every label."""
    if SPANS_KEY not in doc.spans:
        return None
    labels = doc.spans[SPANS_KEY].attrs.get(_MARKED_LABELS)
    return None if labels is None else frozenset(chain.from_iterable(map(alternatives, labels)))


@dataclass(frozen=True)
class Gold:
    """`entities` holds the whole gold and `flat` the part without overlaps.

    `unknown` has a flag for each character: true where nobody said if it is in an entity.
    """

    entities: list[Entity]
    flat: list[Entity]
    unknown: np.ndarray
    marked: frozenset[str] | None

    @classmethod
    def of(cls, doc: Doc) -> "Gold":
        flat = entities_of(doc.ents)
        entities = sorted({*flat, *entities_of(doc.spans.get(SPANS_KEY, []))})
        iob, starts = doc.to_array([ENT_IOB, IDX]).astype(np.int64).T
        n_chars = characters_in(doc)
        if not iob.any() and SPANS_KEY in doc.spans and entities:
            # Annotated for a span categoriser: `ents` was never set, yet the text was read.
            flat, _ = longest_first(entities)
            unknown = np.zeros(n_chars, dtype=bool)
        else:
            unknown = np.repeat(iob == 0, np.diff(starts, append=n_chars))
        return cls(entities, flat, unknown, marked_labels(doc))

    def to_doc(self, text: str, vocab: Vocab) -> Doc:
        """The inverse of `of`: a Doc with one token for each character."""
        doc = CharTokenizer(vocab)(text)
        firsts, stops = np.array([entity[:2] for entity in self.flat], int).reshape(-1, 2).T
        labels = np.array([vocab.strings.add(entity.label) for entity in self.flat], np.uint64)
        iob = np.where(self.unknown, 0, IOB_OUTSIDE)
        doc.from_array([ENT_IOB, ENT_TYPE], iob_columns(iob, firsts, stops, labels))
        doc.spans[SPANS_KEY] = [Span(doc, *entity) for entity in self.entities]
        if self.marked is not None:
            declare_marked_labels(doc, self.marked)
        return doc

    def settled(self, predicted: Iterable[Entity]) -> "Gold":
        """For scoring: a coarse label becomes the predicted one if it may, else its first."""
        found = set(predicted)

        def settle(entity: Entity) -> Entity:
            options = [Entity(*entity[:2], label) for label in alternatives(entity.label)]
            return next(filter(found.__contains__, options), options[0])

        entities = sorted(set(map(settle, self.entities)))
        return replace(self, entities=entities, flat=list(map(settle, self.flat)))

    def can_judge(self, predicted: Entity) -> bool:
        """Whether the annotation says enough to call a prediction that it lacks wrong."""
        if self.marked is not None and predicted.label not in self.marked:
            return False
        return not self.unknown[predicted.start : predicted.end].any()
