"""What pipes say about a span. It is kept by label, so relabelling leaves nothing stale."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..text.docs import LABELLED_EXTENSIONS
from .gold import SPANS_KEY, all_entities

# spaCy moves keys of the shape (_MARK, name, start, end) along in `from_docs` and `as_doc`.
_MARK = "._."


class Field(NamedTuple):
    """One field of a finding: a column in files and Spark, and a key in JSON.

    Text files round a float that has `decimals`, and write any other in full.
    """

    name: str
    type: type[str | int | float]
    description: str
    decimals: int | None = None


class _KeyNames(dict[str, str]):
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __missing__(self, label: str) -> str:
        self[label] = name = f"{self._prefix}:{label}"
        return name


class SpanAttributes:
    """Span extensions that are set together, each given as `extension_name=Field(...)`.

    A pipe that lists `span._.extension_name` under `assigns` adds these fields to every output.
    """

    def __init__(self, **fields: Field) -> None:
        self.extensions, self.fields = tuple(fields), tuple(fields.values())
        self._key_names = _KeyNames(self.extensions[0])
        for index, name in enumerate(self.extensions):
            getter, setter = partial(self._get, index), partial(self._set, index)
            Span.set_extension(name, getter=getter, setter=setter, force=True)
            LABELLED_EXTENSIONS[name] = partial(self._get_by_bounds, index)
            DECLARED[f"span._.{name}"] = self

    def read(self, doc: Doc, entities: Iterable[tuple[int, int, str]]) -> list[Sequence]:
        """A column for each field, with a value or None for each (start, end, label)."""
        stored, names, width = doc.user_data.get, self._key_names, len(self.fields)
        blank = None if width == 1 else (None,) * width
        values = [
            stored((_MARK, names[label], start, end), blank) for start, end, label in entities
        ]
        if width == 1:
            return [values]
        return list(zip(*values, strict=True)) or [()] * width

    def write(
        self,
        doc: Doc,
        starts: Sequence[int],
        ends: Sequence[int],
        labels: Iterable[str],
        *columns: Sequence,
    ) -> None:
        """Offsets count characters. There is a column for each field."""
        stored, names = doc.user_data, self._key_names
        values = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
        for start, end, label, value in zip(starts, ends, labels, values, strict=True):
            stored[_MARK, names[label], start, end] = value
        # `Doc.to_json` reads these directly, not through the getters.
        for name, column in zip(self.extensions, columns, strict=True):
            for start, end, value in zip(starts, ends, column, strict=True):
                stored[_MARK, name, start, end] = value

    def _values(self, span: Span, label: str) -> list[Any]:
        columns = self.read(span.doc, [(span.start_char, span.end_char, label)])
        return [value for (value,) in columns]

    def _get(self, index: int, span: Span) -> Any:
        return self._values(span, span.label_)[index]

    def _get_by_bounds(self, index: int, span: Span) -> Any:
        return self._values(span, _label_at(span))[index]

    def _set(self, index: int, span: Span, value: Any) -> None:
        # `Doc.from_json` hands over the bounds alone.
        label = span.label_ or _label_at(span)
        values = self._values(span, label)
        values[index] = value
        self.write(span.doc, [span.start_char], [span.end_char], [label], *([v] for v in values))


class SpanRecord(SpanAttributes):
    """One span extension, a dict that has only the fields that were found."""

    def __init__(self, extension: str, *fields: Field) -> None:
        super().__init__(**{extension: fields[0]})
        self.fields = fields

    def read(self, doc: Doc, entities: Iterable[tuple[int, int, str]]) -> list[Sequence]:
        stored, names = doc.user_data.get, self._key_names
        records = [stored((_MARK, names[label], start, end)) for start, end, label in entities]
        columns: dict[str, list] = {field.name: [None] * len(records) for field in self.fields}
        for row, record in enumerate(records):
            if record:
                for name, value in record.items():
                    # A program may keep keys of its own in the dict.
                    if name in columns:
                        columns[name][row] = value
        return list(columns.values())

    def replace(self, doc: Doc, records: Iterable[tuple[int, int, str, dict[str, Any]]]) -> None:
        """Set the dict of each (start, end, label). An empty one is stored only over an old one."""
        stored, names, extension = doc.user_data, self._key_names, self.extensions[0]
        for start, end, label, record in records:
            key = _MARK, extension, start, end
            if record or key in stored:
                stored[key] = stored[_MARK, names[label], start, end] = record

    def _values(self, span: Span, label: str) -> list[Any]:
        key = _MARK, self._key_names[label], span.start_char, span.end_char
        return [span.doc.user_data.get(key) or {}]


# By the name that a component's `assigns` gives them.
DECLARED: dict[str, SpanAttributes] = {}


def _label_at(span: Span) -> str:
    """The label of the entity that has the span's bounds."""
    if len(span) and not span.doc.spans.get(SPANS_KEY):
        goes_on = span.end < len(span.doc) and span.doc[span.end].ent_iob_ == "I"
        is_entity = [token.ent_iob_ for token in span] == ["B", *"I" * (len(span) - 1)]
        return span[0].ent_type_ if is_entity and not goes_on else ""
    bounds = span.start_char, span.end_char
    return next((entity.label for entity in all_entities(span.doc) if entity[:2] == bounds), "")
