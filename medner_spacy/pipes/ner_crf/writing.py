"""Found entities into their Docs."""

from collections.abc import Mapping

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc, Span

from ...schema.concepts import CONCEPT
from ...schema.findings import CONFIDENCE
from ...schema.gold import SPANS_KEY, all_entities
from ...text.columns import IOB_OUTSIDE, iob_columns, text_of
from ...text.folding import fold
from .decoding import Found


def write(docs: list[Doc], found: Found, *, nested: bool) -> None:
    tokens, (firsts, stops, labels, confidences) = found.tokens, found.entities
    strings = docs[0].vocab.strings
    hashes = np.array([*map(strings.add, found.labels)], np.uint64)
    iob, flat = np.where(tokens.iob, tokens.iob, IOB_OUTSIDE), found.flat
    # Through an array, which leaves the ids of earlier entities as they are.
    columns = iob_columns(iob, firsts[flat], stops[flat], hashes[labels[flat]])
    (starts, ends, names), values = found.offsets(), confidences.tolist()
    bounds = tokens.bounds.tolist()
    for doc, own, start, stop in zip(docs, found.by_doc(), bounds, bounds[1:], strict=False):
        doc.from_array([ENT_IOB, ENT_TYPE], columns[start:stop])
        CONFIDENCE.write(doc, starts[own], ends[own], names[own], values[own])
    if nested:
        for doc, spans in zip(docs, spans_of(docs, found), strict=True):
            add_to_group(doc, spans)


def write_concepts(doc: Doc, concepts: Mapping[tuple[str, str], tuple]) -> None:
    """Give the entities that are a dictionary's terms its standard names and codes."""
    folded = fold(text_of(doc))
    for start, end, label in all_entities(doc):
        if found := concepts.get((folded[start:end], label)):
            CONCEPT.write(doc, [start], [end], [label], [found[0]], [found[1]])


def add_to_group(doc: Doc, spans: list[Span]) -> None:
    """The group holds the nested and the flat entities, each once and outer ones first."""
    earlier = list(doc.spans.get(SPANS_KEY, []))
    unique = {(s.start, -s.end, s.label): s for s in [*spans, *doc.ents, *earlier]}
    doc.spans[SPANS_KEY] = [unique[key] for key in sorted(unique)]


def spans_of(docs: list[Doc], found: Found) -> list[list[Span]]:
    rows = np.stack(found.entities[:3], axis=1).tolist()
    places = zip(docs, found.tokens.bounds.tolist(), found.by_doc(), strict=False)
    return [
        [Span(doc, first - at, stop - at, found.labels[label]) for first, stop, label in rows[own]]
        for doc, at, own in places
    ]
