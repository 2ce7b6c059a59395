"""Where a span stands: its section and its sentence. They hold for any span, so none is stored."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter

import numpy as np
from spacy.tokens import Doc, Span

from .attributes import DECLARED, Field, SpanAttributes
from .structure import structure_of

SECTIONS_KEY = "sections"

_Bounds = list[tuple[int, int]]


class _Derived(SpanAttributes):
    """One read-only extension, which `derive` works out from the Doc and the spans' bounds."""

    def __init__(self, field: Field, derive: Callable[[Doc, _Bounds], Sequence]) -> None:
        self.extensions, self.fields, self._derive = (field.name,), (field,), derive
        Span.set_extension(field.name, getter=self._of_span, force=True)

    def read(self, doc: Doc, entities: Iterable[tuple[int, int, str]]) -> list[Sequence]:
        return [self._derive(doc, [entity[:2] for entity in entities])]

    def _of_span(self, span: Span) -> str | None:
        return self._derive(span.doc, [(span.start_char, span.end_char)])[0]


def _sections(doc: Doc, bounds: _Bounds) -> list[str | None]:
    sections = doc.spans.get(SECTIONS_KEY)
    if not sections:
        return [None] * len(bounds)
    names: list[str | None] = []
    first, past, name = 0, 0, None
    for start, _ in bounds:
        if not first <= start < past:
            index = bisect_right(sections, start, key=attrgetter("start_char"))
            section = sections[max(index - 1, 0)]
            first, past, name = section.start_char, section.end_char, section.label_
        names.append(name if first <= start < past else None)
    return names


def _contexts(doc: Doc, bounds: _Bounds) -> list[str]:
    structure = structure_of(doc)
    seen = structure.visible.from_original(np.array(bounds, np.int64))
    return [structure.context(start, end) for start, end in seen.tolist()]


SECTION = _Derived(
    Field("section", str, "The standard name of its section, such as 既往史. Null outside any."),
    _sections,
)
DECLARED["span._.section"] = SECTION
# Not declared, so that no pipe can put patient text into an output unasked.
CONTEXT = _Derived(Field("context", str, "Its sentence, cut to a readable length."), _contexts)
