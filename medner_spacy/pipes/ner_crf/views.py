"""A model of characters reads the visible characters, whatever the Doc's own tokens are."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, IDX, LENGTH
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from ...schema.findings import CONFIDENCE
from ...schema.gold import SPANS_KEY, Entity, entities_of
from ...schema.hidden import has_hidden, visible_text
from ...text.columns import IOB_BEGIN, IOB_OUTSIDE, Tokens, characters_in, iob_columns, text_of
from ...text.tokenizers import CharTokenizer
from .writing import add_to_group


def needs_view(doc: Doc) -> bool:
    return has_hidden(doc) or characters_in(doc) != len(doc)


def by_characters(example: Example) -> Example:
    doc = example.predicted
    if characters_in(doc) == len(doc):
        return example
    return Example(CharTokenizer(doc.vocab)(doc.text), example.reference)


def hidden_tokens(tokens: Tokens) -> np.ndarray:
    """For a model that cannot read a view. No entity may start or end on these."""
    hidden = np.zeros(len(tokens.starts), bool)
    for index, doc in enumerate(tokens.docs):
        if has_hidden(doc):
            own = slice(*tokens.bounds[index : index + 2])
            text = text_of(doc)
            visible, offsets = visible_text(doc, text)
            is_seen = np.zeros(len(text), bool)
            is_seen[offsets] = [char != "\n" for char in visible]
            hidden[own] = ~is_seen[tokens.starts[own]]
    return hidden


class View:
    """`doc` has a token for each visible character of `original`, and its earlier entities."""

    def __init__(self, original: Doc) -> None:
        self.original = original
        text, self._offsets = visible_text(original, text_of(original))
        self.doc = CharTokenizer(original.vocab)(text)
        self._earlier = [span for span in self._moved(original.ents) if len(span)]
        iob, types = original.to_array([ENT_IOB, ENT_TYPE]).T
        blocked = [original[i : i + 1] for i in np.flatnonzero((iob == IOB_BEGIN) & (types == 0))]
        if self._earlier or blocked:
            self.doc.set_ents(self._earlier, blocked=self._moved(blocked), default="missing")
            for own, given in zip(self._moved(original.ents), original.ents, strict=True):
                own._.confidence = given._.confidence

    def _moved(self, spans: Iterable[Span]) -> list[Span]:
        return [
            Span(
                self.doc, *self._offsets.searchsorted([span.start_char, span.end_char]), span.label
            )
            for span in spans
        ]

    def in_original(self, spans: Iterable[Span]) -> list[Entity]:
        offsets = self._offsets
        return [Entity(int(offsets[s.start]), int(offsets[s.end - 1]) + 1, s.label_) for s in spans]

    def copy_back(self, *, nested: bool) -> None:
        """Give the original the entities that were found here."""
        original, earlier = self.original, set(entities_of(self._earlier))
        flat = [s for s in self.doc.ents if Entity(s.start, s.end, s.label_) not in earlier]
        inner = [s for s in self.doc.spans.get(SPANS_KEY, ()) if entities_of([s])[0] not in earlier]
        new = inner if nested else flat
        entities = self.in_original(new)
        _split_tokens(original, {edge for entity in entities for edge in entity[:2]})
        for span in original.ents:
            if span._.confidence is None:
                span._.confidence = 1.0
        _add_flat(original, self.in_original(flat))
        if nested:
            add_to_group(original, [original.char_span(*entity) for entity in entities])
        if entities:
            (confidences,) = CONFIDENCE.read(self.doc, entities_of(new))
            CONFIDENCE.write(original, *zip(*entities, strict=True), confidences)


def _add_flat(doc: Doc, entities: list[Entity]) -> None:
    iob, types, starts = doc.to_array([ENT_IOB, ENT_TYPE, IDX]).T
    firsts, stops = starts.searchsorted(
        np.array([e[:2] for e in entities], np.uint64).reshape(-1, 2).T
    )
    labels = np.array([doc.vocab.strings.add(entity.label) for entity in entities], np.uint64)
    columns = iob_columns(np.where(iob, iob, IOB_OUTSIDE), firsts, stops, labels)
    columns[:, 1] |= types
    doc.from_array([ENT_IOB, ENT_TYPE], columns)


def _split_tokens(doc: Doc, edges: set[int]) -> None:
    """Split each token that an edge falls inside, as jieba's 无发热 around 发热."""
    starts, lengths = doc.to_array([IDX, LENGTH]).astype(np.int64).T
    cuts = defaultdict(list)
    for edge in sorted(edges):
        index = int(starts.searchsorted(edge, "right")) - 1
        if starts[index] < edge < starts[index] + lengths[index]:
            cuts[index].append(edge - int(starts[index]))
    if not cuts:
        return
    # The retokenizer leaves span groups at their old token numbers.
    groups = {
        key: (group.attrs, [_described(s) for s in group]) for key, group in doc.spans.items()
    }
    with doc.retokenize() as retokenizer:
        for index, inner in cuts.items():
            token = doc[index]
            parts = [token.text[a:b] for a, b in pairwise([0, *inner, len(token)])]
            first_head = (token, 0) if token.head == token else token.head
            retokenizer.split(token, parts, [first_head, *[(token, 0)] * len(inner)])
    if doc.has_annotation("SENT_START") and not doc.has_annotation("DEP"):
        # Each part took over its token's mark.
        old_starts = set(starts.tolist())
        for token in doc:
            if token.is_sent_start and token.idx not in old_starts:
                token.is_sent_start = False
    for key, (attrs, spans) in groups.items():
        restored = [
            doc.char_span(a, b, label, kb_id, span_id=id_) for a, b, label, kb_id, id_ in spans
        ]
        doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=restored)


def _described(span: Span) -> tuple[int, int, int, int, int]:
    return span.start_char, span.end_char, span.label, span.kb_id, span.id
