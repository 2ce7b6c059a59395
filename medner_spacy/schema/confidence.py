"""`span._.confidence`, kept under the span's label so that relabelling leaves no stale score."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat

from spacy.tokens import Doc, Span

from .gold import Entity, all_entities

# spaCy moves keys of the shape (_MARK, name, start, end) along in `from_docs` and `as_doc`.
_MARK = "._."


@cache
def _name(label: str) -> str:
    return f"confidence:{label}"


def confidences_of(doc: Doc, entities: Iterable[tuple[int, int, str]]) -> list[float | None]:
    find = doc.user_data.get
    return [find((_MARK, _name(label), start, end)) for start, end, label in entities]


def read_confidence(doc: Doc, entity: Entity) -> float | None:
    return confidences_of(doc, [entity])[0]


def confidence_items(
    starts: Sequence[int], ends: Sequence[int], labels: Sequence[str], values: Sequence
) -> tuple[list, list]:
    """Two items of `user_data` for each entity: `Doc.to_json` reads the one without the label."""
    labelled = zip(repeat(_MARK), map(_name, labels), starts, ends)
    bare = zip(repeat(_MARK), repeat("confidence"), starts, ends)
    return list(zip(labelled, values, strict=True)), list(zip(bare, values, strict=True))


def write_confidence(doc: Doc, entity: Entity, value: float | None) -> None:
    for items in confidence_items([entity.start], [entity.end], [entity.label], [value]):
        doc.user_data.update(items)


def _get(span: Span) -> float | None:
    return read_confidence(span.doc, Entity(span.start_char, span.end_char, span.label_))


def _set(span: Span, value: float | None) -> None:
    entity = Entity(span.start_char, span.end_char, span.label_)
    if not entity.label:
        # `Doc.from_json` hands over the bounds alone.
        entity = next(
            (known for known in all_entities(span.doc) if known[:2] == entity[:2]), entity
        )
    write_confidence(span.doc, entity, value)


Span.set_extension("confidence", getter=_get, setter=_set, force=True)
