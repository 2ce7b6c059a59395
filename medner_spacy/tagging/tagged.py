"""Reading tagged output back, from any of its formats."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from spacy.vocab import Vocab

from ..io.docbins import read_docs
from ..schema.findings import Finding, Findings, finding_columns
from ..text.columns import text_of
from ..util.errors import MednerError
from .cells import as_text, without_guard
from .layout import ENTITIES, RECORD, SOURCE, is_entity_rows, is_tagged_texts
from .sources import Reading, Source, Warn, open_tables
from .tables import Bad, Fields, NoText, Table

TAGGED_SUFFIXES = {".jsonl", ".csv", ".xlsx", ".parquet", ".spacy"}
_READING = Reading(text_column="text")


class Tagged(NamedTuple):
    """A record or, from a table that was sorted, a part of one: parts share their `key`.

    A table has no `text`, and only the texts, labels and assertions of its findings are read.
    """

    key: Hashable | None
    fields: Fields
    text: str | None
    findings: Findings


def holds_tagged_texts(source: Source) -> bool:
    if source.suffix == ".spacy":
        return True
    with open_tables(source, _READING) as tables:
        return any(isinstance(t, Table) and is_tagged_texts(t.columns) for t in tables)


def read_tagged(sources: Sequence[Source], warn: Warn) -> Iterator[Tagged]:
    told: set[tuple[str, ...]] = set()
    for number, source in enumerate(sources):
        if source.suffix == ".spacy":
            yield from _docs(source)
            continue
        with open_tables(source, _READING) as opened:
            tables = [table for table in opened if not isinstance(table, NoText)]
            tagged = [t for t in tables if is_tagged_texts(t.columns) or is_entity_rows(t.columns)]
            if not tagged and not (tables and all(table.is_empty for table in tables)):
                if not source.in_folder:
                    raise MednerError(
                        f"{source.name}: not tagged output. Run `medner tag` on it first."
                    )
                warn(f"Passed over {source.name}: it is not tagged output.")
            for table in tagged:
                if is_tagged_texts(table.columns):
                    yield from _texts(table)
                    continue
                identity = _identity(table)
                if RECORD not in identity and identity not in told:
                    told.add(identity)
                    warn(f"Rows count as one record if they agree in {', '.join(identity)}.")
                yield from _entity_rows(table, identity, number, guarded=source.suffix == ".csv")


def _docs(source: Source) -> Iterator[Tagged]:
    for doc in read_docs(source.path, Vocab()):
        text = text_of(doc)
        yield Tagged(None, doc.user_data.get(RECORD, {}), text, finding_columns(doc, text))


def _whole(table: Table) -> Iterator[tuple[int, Fields]]:
    """Unlike a bad note, a bad result would make every figure wrong."""
    for line, record in table.records:
        if isinstance(record, Bad):
            raise MednerError(f"{table.place(line)}: {record.reason}")
        yield line, record


def _texts(table: Table) -> Iterator[Tagged]:
    for line, record in _whole(table):
        text, entities = record.pop("text", None), record.pop(ENTITIES, None)
        if not (
            isinstance(text, str) and isinstance(entities, list) and all(map(_is_entity, entities))
        ):
            raise MednerError(f"{table.place(line)}: not a record as `medner tag` writes it.")
        columns: list[Any] = [[entity.get(name) for entity in entities] for name in Finding._fields]
        yield Tagged(None, record, text, Findings(*columns))


def _is_entity(entity: Any) -> bool:
    return (
        isinstance(entity, dict)
        and isinstance(entity.get("text"), str)
        and isinstance(entity.get("label"), str)
        and isinstance(entity.get("start"), int)
        and isinstance(entity.get("end"), int)
        and isinstance(entity.get("confidence"), int | float | None)
        and isinstance(entity.get("assertion"), str | None)
    )


def _identity(table: Table) -> tuple[str, ...]:
    """The columns that tell records apart, also where the record's number was dropped."""
    if RECORD in table.columns:
        return tuple(name for name in (RECORD, SOURCE) if name in table.columns)
    if others := tuple(name for name in table.columns if name not in Finding._fields):
        return others
    raise MednerError(
        f"{table.name}: no column tells its records apart. Keep an id beside the text."
    )


def _entity_rows(
    table: Table, identity: tuple[str, ...], file: int, guarded: bool
) -> Iterator[Tagged]:
    def plain(cell: Any) -> str:
        return without_guard(as_text(cell)) if guarded else as_text(cell)

    rows = map(itemgetter(1), _whole(table))
    for values, group in groupby(rows, lambda row: [*map(row.get, identity)]):
        first, *rest = group
        found = [row for row in (first, *rest) if row.get("label") not in (None, "")]
        findings = Findings(
            texts=[plain(row.get("text")) for row in found],
            labels=[plain(row["label"]) for row in found],
            assertions=[as_text(row.get("assertion")) or None for row in found],
        )
        fields = {
            name: plain(cell) if isinstance(cell, str) else cell
            for name, cell in first.items()
            if name not in Finding._fields
        }
        yield Tagged((file, *map(as_text, values)), fields, None, findings)
