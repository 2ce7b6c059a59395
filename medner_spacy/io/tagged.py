"""Reading tagged output back, from any of its formats."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from types import NoneType
from typing import Any, NamedTuple

from spacy.vocab import Vocab

from ..schema.attributes import DECLARED
from ..schema.findings import MENTION, Findings, FindingSchema
from ..schema.notes import COLUMN
from ..text.columns import text_of
from ..util.errors import MednerError, Warn
from .cells import as_text
from .docbins import read_docs
from .reading import TableOptions
from .sources import Source
from .tables import Fields, Table
from .tagged_columns import (
    ENTITIES,
    RECORD,
    SOURCE,
    is_entity_rows,
    is_tagged_texts,
    with_our_spelling,
)
from .tagged_rows import KNOWN_FIELDS, RowReader
from .tagged_workbooks import open_tagged

TAGGED_SUFFIXES = {".jsonl", ".csv", ".xlsx", ".xls", ".parquet", ".spacy"}
_OPTIONS = TableOptions(text_columns=("text",))
_ALWAYS = FindingSchema()
# JSON writes 7.0 as 7, and only the mention itself may not be null.
_JSON_TYPES = {
    field.name: {field.type}
    | ({int} if field.type is float else set())
    | (set() if field in MENTION else {NoneType})
    for field in KNOWN_FIELDS.fields
}


class Tagged(NamedTuple):
    """A record or a part of one, such as a text column or some sorted rows: parts share a `key`.

    A table has no `text`, and its findings' values are as the table has them.
    """

    key: Hashable | None
    fields: Fields
    text: str | None
    findings: Findings


def holds_tagged_texts(source: Source) -> bool:
    if source.suffix == ".spacy":
        return True
    with open_tagged(source, _OPTIONS, _ignore) as tables:
        return any(isinstance(t, Table) and is_tagged_texts(t.columns) for t in tables)


def read_tagged(sources: Sequence[Source], warn: Warn) -> Iterator[Tagged]:
    """A result that is there twice, say as CSV and as Excel, is read once."""
    return (part for _, part in read_with_sources(sources, warn))


def read_with_sources(sources: Sequence[Source], warn: Warn) -> Iterator[tuple[Source, Tagged]]:
    originals: dict[int, Source] = {}
    texts = _TextParts()
    for number, source in enumerate(sources):
        content = _content(source) if len(sources) > 1 else 0
        if content and (original := originals.setdefault(content, source)) is not source:
            warn(f"Passed over {source.name}: it has the same results as {original.name}.")
            continue
        for part in _parts(source, warn):
            key = texts.key_of(part.fields) if part.key is None else (number, part.key)
            yield source, part._replace(key=key)


class _TextParts:
    """A record's text columns follow one another, each in a line or Doc of its own."""

    def __init__(self) -> None:
        self._count, self._number = 0, None
        self._columns: set[str] = set()

    def key_of(self, fields: Fields) -> int | None:
        if COLUMN not in fields:
            return None
        column = as_text(fields[COLUMN])
        if fields.get(RECORD) != self._number or column in self._columns:
            self._count, self._number, self._columns = self._count + 1, fields.get(RECORD), set()
        self._columns.add(column)
        return self._count


def _ignore(message: str) -> None:
    pass


def _content(source: Source) -> int:
    """A hash of the records and their mentions, whatever their format and order."""
    total = 0
    for _, fields, _, findings in _parts(source, _ignore):
        cells = {name: _comparable(value) for name, value in fields.items() if name != SOURCE}
        record = frozenset(item for item in cells.items() if item[1])
        mentions = zip(*(map(as_text, findings[field.name]) for field in MENTION), strict=True)
        total += sum(hash((record, mention)) for mention in list(mentions) or [()])
    return total


def _comparable(value: Any) -> str:
    """Formats differ in how they keep a whole number and a day."""
    return as_text(value).removesuffix(".0").removesuffix(" 00:00:00")


def _parts(source: Source, warn: Warn) -> Iterator[Tagged]:
    if source.suffix == ".spacy":
        yield from _docs(source)
        return
    with open_tagged(source, _OPTIONS, warn) as opened:
        tables = [with_our_spelling(table) for table in opened if isinstance(table, Table)]
        with_texts = [table for table in tables if is_tagged_texts(table.columns)]
        with_rows = [table for table in tables if is_entity_rows(table.columns)]
        if not with_texts + with_rows and not (tables and all(t.is_empty for t in tables)):
            if not source.in_folder:
                raise MednerError(
                    f"{source.name}: not tagged output. Run `medner tag` on it first."
                )
            warn(f"Passed over {source.name}: it is not tagged output.")
        for table in with_texts:
            yield from _texts(table)
        if with_rows:
            rows = RowReader(source, _OPTIONS, with_rows, warn)
            yield from (Tagged(key, fields, None, findings) for key, fields, findings in rows)


def _docs(source: Source) -> Iterator[Tagged]:
    schema = FindingSchema(DECLARED.values())
    for doc in read_docs(source.path, Vocab()):
        text = text_of(doc)
        yield Tagged(None, doc.user_data.get(RECORD, {}), text, schema.columns(doc, text))


def _texts(table: Table) -> Iterator[Tagged]:
    """Unlike a bad note, a bad result would make every figure wrong."""
    for line, record in table.whole():
        text, entities = record.pop("text", None), record.pop(ENTITIES, None)
        findings = _findings_of(entities)
        if not isinstance(text, str) or findings is None:
            raise MednerError(f"{table.place(line)}: not a record as `medner tag` writes it.")
        yield Tagged(None, record, text, findings)


def _findings_of(entities: Any) -> Findings | None:
    """None unless they are entities, whose known fields have the right types."""
    if not isinstance(entities, list) or not {*map(type, entities)} <= {dict}:
        return None
    names = dict.fromkeys(chain(_ALWAYS.names, *entities))
    findings: Findings = {name: [entity.get(name) for entity in entities] for name in names}
    known = findings.keys() & _JSON_TYPES.keys()
    fit = all(_JSON_TYPES[name].issuperset(map(type, findings[name])) for name in known)
    return findings if fit else None
