"""Bringing each patient's findings together, from files in which they may lie anywhere."""

import marshal
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import IO, Any, NamedTuple

from ...io.cells import as_text, is_blank
from ...io.sources import Source
from ...io.tables import Fields
from ...io.tagged import Tagged, read_with_sources
from ...io.tagged_columns import RECORD, SOURCE
from ...schema.findings import Findings
from ...util.errors import MednerError, Warn
from ...util.wording import counted
from ..carried import id_of
from ..counting import check_assertions
from .facts import Fact, Passage, as_number, in_text_order
from .records import RecordColumns


class Spool:
    """Plain values that wait in a file, so that memory does not grow with the findings."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._size = file, 0

    def put(self, value: Any) -> tuple[int, int]:
        data, start = marshal.dumps(value), self._size
        self._file.seek(start)
        self._size += self._file.write(data)
        return start, len(data)

    def get(self, place: tuple[int, int]) -> Any:
        self._file.seek(place[0])
        return marshal.loads(self._file.read(place[1]))


class _Record(NamedTuple):
    """`stated` has its cells of age and sex, and `texts` where each text's findings wait."""

    patient: Hashable
    ids: list[Any]
    number: tuple[int, float]
    stated: list[Passage]
    texts: dict[str, tuple[Passage, list[tuple[int, int]]]]


class Patients:
    """Iterating gives each patient's ids and passages, in order of first appearance."""

    def __init__(
        self,
        sources: Sequence[Source],
        by: Sequence[str],
        date_column: str | None,
        spool: Spool,
        warn: Warn,
    ) -> None:
        self._by, self._date_column, self._spool = by, date_column, spool
        self._names_files = len(sources) > 1
        self._layouts: dict[tuple, RecordColumns] = {}
        self._unnamed = self._undated = 0
        self._records: dict[Hashable, list[_Record]] = {}
        for record in self._read(read_with_sources(sources, warn)):
            self._records.setdefault(record.patient, []).append(record)
        if not self._records:
            raise MednerError("No tagged records were found.")
        first = next(iter(self._layouts.values()))
        self.id_names, self.date_column = first.ids, first.date
        if self._unnamed:
            warn(
                f"{counted(self._unnamed, 'record')} had no {' or '.join(self.id_names)}, and "
                "each has a row of its own."
            )
        if self._undated:
            warn(
                f"{counted(self._undated, 'record')} had no date such as 2021-03-05 under "
                f"{self.date_column or date_column}, and kept their place in the order."
            )

    def _read(self, parts: Iterable[tuple[Source, Tagged]]) -> list[_Record]:
        records: dict[Hashable, _Record] = {}
        files: dict[Source, int] = {}
        last, is_scattered = None, False
        for number, (source, part) in enumerate(parts):
            key = (number,) if part.key is None else part.key
            is_scattered |= key != last and key in records
            try:
                last, layout = key, self._layout(tuple(part.fields))
                check_assertions(part.findings)
            except MednerError as error:
                raise MednerError(f"{source.name}: {error}") from None
            fields = {SOURCE: source.name if self._names_files else ""} | part.fields
            passage = layout.passage(fields, [])
            if key not in records:
                file = files.setdefault(source, len(files))
                records[key] = self._record(fields, layout, file, len(records))
                self._undated += bool(layout.date and not passage.day)
            _, places = records[key].texts.setdefault(passage.column, (passage, []))
            if part.findings["text"]:
                places.append(self._put(part.findings))
        # Rows that were sorted by another column have lost the order of the notes.
        ordered = records.values()
        return sorted(ordered, key=lambda r: r.number) if is_scattered else list(ordered)

    def _layout(self, names: tuple[str, ...]) -> RecordColumns:
        if names not in self._layouts:
            self._layouts[names] = RecordColumns(names, self._by, self._date_column)
        return self._layouts[names]

    def _record(self, fields: Fields, layout: RecordColumns, file: int, place: int) -> _Record:
        ids = [None if is_blank(fields[name]) else fields[name] for name in layout.ids]
        keys = tuple(map(id_of, ids))
        self._unnamed += not all(keys)
        # Every run numbers its records from 1.
        patient = keys if all(keys) and RECORD not in layout.ids else place
        number = file, as_number(fields.get(RECORD)) or 0
        return _Record(patient, ids, number, layout.stated(fields), {})

    def _put(self, findings: Findings) -> tuple[int, int]:
        columns = [findings.get(name) for name in Fact._fields]
        try:
            return self._spool.put(columns)
        except ValueError:  # A spreadsheet has made a day of a date, or has merged cells.
            return self._spool.put([c and [str(as_text(cell)) for cell in c] for c in columns])

    def _passages(self, record: _Record) -> Iterator[Passage]:
        yield from record.stated
        for passage, places in record.texts.values():
            facts: list[Fact] = []
            for place in places:
                columns = [column or repeat(None) for column in self._spool.get(place)]
                facts += map(Fact._make, zip(*columns, strict=False))
            yield passage._replace(facts=in_text_order(facts) if len(places) > 1 else facts)

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[tuple[list[Any], list[Passage]]]:
        for records in self._records.values():
            yield records[0].ids, [p for record in records for p in self._passages(record)]
