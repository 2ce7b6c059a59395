"""`span._.confidence`, kept under the span's label so that relabelling leaves no stale score."""

from spacy.tokens import Doc, Span

from .annotation import Entity, all_entities


def _key(name: str, start: int, end: int) -> tuple[str, str, int, int]:
    # spaCy moves keys of this shape along with the text in `from_docs` and `as_doc`.
    return ("._.", name, start, end)


def read_confidence(doc: Doc, entity: Entity) -> float | None:
    return doc.user_data.get(_key(f"confidence:{entity.label}", entity.start, entity.end))


def write_confidence(doc: Doc, entity: Entity, value: float | None) -> None:
    doc.user_data[_key(f"confidence:{entity.label}", entity.start, entity.end)] = value
    # `Doc.to_json` reads this key directly, not through the getter.
    doc.user_data[_key("confidence", entity.start, entity.end)] = value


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
