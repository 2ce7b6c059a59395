"""Telling records apart in a table of findings, which may be sorted or pasted together."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from ..schema.attributes import DECLARED
from ..schema.concepts import CONCEPT
from ..schema.details import DETAILS
from ..schema.findings import ABOUT, Findings, FindingSchema
from ..schema.notes import COLUMN
from ..schema.places import CONTEXT, SECTION
from ..util.errors import MednerError, Warn
from .cells import as_text, without_guard
from .reading import TableOptions
from .sources import Source
from .tables import Fields, Table
from .tagged_columns import RECORD, is_entity_rows, with_our_spelling
from .tagged_workbooks import open_tagged

_FIELDS = FindingSchema().names
KNOWN_FIELDS = FindingSchema([ABOUT, CONCEPT, SECTION, DETAILS, CONTEXT])


class RowReader:
    """Iterating gives each run of a record's rows: the record's key, its fields, and findings.

    Each run of `medner tag` numbers its records from 1, so the number alone does not name one.
    """

    def __init__(
        self, source: Source, options: TableOptions, tables: list[Table], warn: Warn
    ) -> None:
        self._source, self._options, self._tables = source, options, tables
        self._is_guarded = source.suffix == ".csv"
        self._identity = _identity(tables[0])
        # Left of the text, a column of such a name is one that the notes had.
        after_text = tables[0].columns[tables[0].columns.index("text") :]
        added = FindingSchema([*DECLARED.values(), CONTEXT]).fields
        own = [field for field in added if field.name in _FIELDS or field.name in after_text]
        self._fields = [field.name for field in own]
        self._words = [field.name for field in own if field.type is str]
        if RECORD not in self._identity:
            warn(f"Rows count as one record if they agree in {', '.join(self._identity)}.")

    def __iter__(self) -> Iterator[tuple[Hashable, Fields, Findings]]:
        visits: Counter[int] = Counter()
        for rows in self._runs(self._tables):
            key = self._key(rows[0])
            visits[text := hash((key, as_text(rows[0].get(COLUMN))))] += 1
            run = visits[text] if visits[text] > 1 and self._joins_runs else 1
            fields = {k: self._plain(v) for k, v in rows[0].items() if k not in self._fields}
            yield (key, run), fields, self._findings(rows)

    def _key(self, row: Fields) -> tuple[str, ...]:
        return tuple(as_text(row.get(name)) for name in self._identity)

    def _plain(self, cell: Any) -> Any:
        return without_guard(cell) if self._is_guarded and isinstance(cell, str) else cell

    def _findings(self, rows: list[Fields]) -> Findings:
        found = [row for row in rows if row.get("label") not in (None, "")]
        findings: Findings = {name: [row.get(name) for row in found] for name in self._fields}
        for name in self._words:
            # Few cells differ, and most of those need no change.
            cleaned = {cell: self._word(name, cell) for cell in set(findings[name])}
            findings[name] = list(map(cleaned.__getitem__, findings[name]))
        return findings

    def _word(self, name: str, cell: Any) -> str | None:
        word = self._plain(as_text(cell))
        if name == "text":
            return word
        if name == "label":
            return word.strip()
        return (word.strip().lower() if name == "assertion" else word) or None

    def _runs(self, tables: list[Table]) -> Iterator[list[Fields]]:
        """Neighbouring rows of one text, in its order."""
        same = [*self._identity, COLUMN]
        rows: list[Fields] = []
        text, place = None, None
        for _, row in chain.from_iterable(table.whole() for table in tables):
            if RECORD in self._identity and not _number(row.get(RECORD)) and not _place(row):
                continue  # a remark above or under the table
            new_text, new_place = [row.get(name) for name in same], _place(row)
            if rows and (new_text != text or not place or not new_place or new_place <= place):
                yield rows
                rows = []
            rows.append(row)
            text, place = new_text, new_place
        if rows:
            yield rows

    @cached_property
    def _joins_runs(self) -> bool:
        """Whether rows with one key contradict each other, as those of one sorted run never do."""
        seen: dict[int, Any] = {}
        contradicts, in_order, number = False, True, 0.0
        with open_tagged(self._source, self._options, lambda message: None) as opened:
            tables = [with_our_spelling(table) for table in opened if isinstance(table, Table)]
            previous = None
            for rows in self._runs([t for t in tables if is_entity_rows(t.columns)]):
                text = self._key(rows[0]), as_text(rows[0].get(COLUMN))
                contradicts |= _contradicts(rows, text, seen)
                last, number = number, _number(rows[0].get(RECORD))
                in_order &= number == 1 or (number >= last and text != previous)
                previous = text
        if contradicts and RECORD in self._identity and not in_order:
            raise MednerError(
                f"{self._source.name}: rows with the same `{RECORD}` come from different texts, "
                "so it joins several runs, and it has no id to tell them apart. Give each run's "
                "file, or tag the notes with an id column."
            )
        return contradicts and RECORD in self._identity


def _identity(table: Table) -> tuple[str, ...]:
    """The record's number and the columns that `medner tag` carried. Those that a user adds to
    either side may differ from row to row."""
    columns = table.columns
    others = [name for name in columns if name not in _FIELDS and name != COLUMN]
    carried = [name for name in others if columns.index(name) < columns.index("text")]
    if RECORD in columns:
        return RECORD, *(name for name in carried if columns.index(name) > columns.index(RECORD))
    if not others:
        raise MednerError(
            f"{table.name}: no column tells its records apart. Keep an id beside the text."
        )
    return tuple(carried or others)


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        return 0.0


def _place(row: Fields) -> tuple[float, float, str] | None:
    """None for the row of a record that has no entity."""
    label = as_text(row.get("label"))
    return (_number(row.get("start")), _number(row.get("end")), label) if label else None


def _contradicts(rows: list[Fields], text: Hashable, seen: dict[int, Any]) -> bool:
    """A text has one character at an offset, no finding twice, and no empty row beside others."""
    places = list(map(_place, rows))
    found = hash(text) in seen and not (seen[hash(text)] and places[0])
    seen[hash(text)] = bool(places[0])
    for row, place in zip(rows, places, strict=True):
        if place:
            first = as_text(row.get("text"))[:1]
            found |= seen.setdefault(hash((text, place[0])), first) != first
            found |= hash((text, place)) in seen
            seen[hash((text, place))] = True
    return found
