"""The notes in a user's files, and a first pass that finds every fault before tagging starts."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..schema.notes import Note
from ..util.errors import MednerError, Warn
from .cells import as_text
from .headings import is_usual_name, listed, matching
from .readers.documents import without_rtf
from .reading import TableOptions, open_tables
from .sources import Source
from .tables import Bad, Fields, NoText, Repeated, Table, Uncomputed, check_width
from .tagged_columns import is_entity_rows, is_tagged_texts
from .text_columns import prose_columns, text_columns
from .writers.columns import kind_of

# Workbooks, Word files and single notes are slow to read, so the survey keeps about this many bytes
# of their notes, and those files are not read again.
_KEPT_BYTES = 2**25
_NOTE_BYTES, _CELL_BYTES = 400, 100


@dataclass
class Survey:
    """What the notes hold. `kinds` has the types of each other column's values."""

    records: int = 0
    texts: int = 0
    bad: int = 0
    characters: int = 0
    tables: int = 0
    names_sources: bool = False
    sources_read: list[Source] = field(default_factory=list)
    text_columns: set[str] = field(default_factory=set)
    kinds: defaultdict[str, set[Any]] = field(default_factory=lambda: defaultdict(set))
    arrow_types: defaultdict[str, set[Any]] = field(default_factory=lambda: defaultdict(set))


class Notes:
    """Iterating gives the notes that can be tagged. `survey` has named the others."""

    def __init__(
        self, sources: Sequence[Source], options: TableOptions, longest: int, warn: Warn
    ) -> None:
        self._options, self._longest = options, longest
        self.survey, self._fault = Survey(), ""
        # Each source's notes if they are kept, and how many records come before it.
        self._plan: list[tuple[Source, list[Note] | None, int]] = []
        self._room = _KEPT_BYTES
        for source in sources:
            self._survey_source(source, warn)
        if not self.survey.records:
            found = f"every record is bad. {self._fault}" if self._fault else "no notes were found."
            raise MednerError(f"Nothing to tag: {found}")
        self.survey.names_sources |= self.survey.tables > 1

    def __iter__(self) -> Iterator[Note]:
        for source, kept, before in self._plan:
            yield from self._read_again(source, before) if kept is None else kept

    def _read_again(self, source: Source, number: int) -> Iterator[Note]:
        for table, columns in self._tables(source, lambda message: None):
            for _, record in table.records:
                number += 1
                if not isinstance(parts := self._split(record, columns, table), Bad):
                    yield from _notes_of(number, table, columns, *parts)

    def _survey_source(self, source: Source, warn: Warn) -> None:
        survey = self.survey
        tables, before = survey.tables, survey.records + survey.bad
        kept: list[Note] | None = []
        for table, columns in self._tables(source, warn):
            if not (table.in_workbook or table.is_plain_text):
                kept = None
            for texts, fields in self._surveyed(table, columns, warn):
                if kept is not None:
                    kept += _notes_of(survey.records + survey.bad, table, columns, texts, fields)
                    self._room -= _bytes_of(texts, fields)
                    kept = kept if self._room > 0 else None
        if survey.tables > tables:
            self._plan.append((source, kept, before))
            survey.sources_read.append(source)
            survey.names_sources |= source.in_folder

    def _surveyed(
        self, table: Table, columns: list[str], warn: Warn
    ) -> Iterator[tuple[list[str], Fields]]:
        """The good records, each once it has been counted."""
        survey = self.survey
        survey.tables += 1
        if table.sample and not table.is_plain_text:
            survey.text_columns.update(columns)
        untagged = [name for name in prose_columns(table) if name not in columns]
        if untagged and not self._options.text_columns:
            warn(f"More prose in {table.name}: {listed(untagged)}. Repeat --text-column to tag it.")
        kinds: defaultdict[str, set[Any]] = defaultdict(set)
        for line, record in table.records:
            if isinstance(parts := self._split(record, columns, table), Bad):
                survey.bad += 1
                self._fault = f"{table.place(line)}: {parts.reason}"
                warn(f"Skipped {self._fault}")
                continue
            texts, fields = parts
            survey.records += 1
            survey.texts += len(texts)
            survey.characters += sum(map(len, texts))
            for name, value in fields.items():
                kinds[name].add(kind_of(value))
            yield parts
        for notice in table.notices:
            warn(notice)
        for name, found in kinds.items():
            survey.kinds[name] |= found
            survey.arrow_types[name].add(table.arrow_types.get(name))
        check_width(len(survey.kinds), table.name)

    def _tables(self, source: Source, warn: Warn) -> Iterator[tuple[Table, list[str]]]:
        """Each table with its text columns. A workbook's other sheets are passed over."""
        wanted = self._options.text_columns
        with open_tables(source, self._options, warn) as tables:
            usable, failures = [], []
            for table in tables:
                if isinstance(table, NoText):
                    failures.append(table)
                elif self._is_output(table, source, warn):
                    return
                else:
                    try:
                        usable.append((table, text_columns(table, wanted) if table.sample else []))
                    except NoText as error:
                        failures.append(error)
            # Beside a column that is named as the text, a sheet of remarks is no guess to make.
            chosen = [column for _, columns in usable for column in columns]
            named = {c for c in chosen if wanted or matching([c], None) or is_usual_name(c)}
            if failures and not named:
                raise failures[0]
            for failure in failures:
                warn(f"Passed over {failure}")
            for table, columns in usable:
                if named and not named.issuperset(columns):
                    warn(f"Passed over {table.name}: it lacks the other sheets' text column.")
                elif not table.is_empty:
                    yield table, columns or list(wanted) or ["text"]

    def _is_output(self, table: Table, source: Source, warn: Warn) -> bool:
        has_mentions = is_entity_rows(table.columns)
        if source.in_folder and (has_mentions or is_tagged_texts(table.columns)):
            warn(f"Passed over {source.name}: it is tagged output.")
            return True
        if has_mentions and not self._options.text_columns:
            raise MednerError(
                f"{table.name}: it holds entities, not texts. Give the notes instead."
            )
        return False

    def _split(
        self, record: Fields | Bad, columns: list[str], table: Table
    ) -> tuple[list[str], Fields] | Bad:
        """A record's texts, and its other fields. In JSON, an empty text may be left out."""
        if isinstance(record, Bad):
            return record
        if record.keys().isdisjoint(columns):
            return Bad(f"it has no column {columns[0]!r}.")
        texts = []
        for column in columns:
            text = self._text(record.pop(column, None), column, table)
            if isinstance(text, Bad):
                return text
            texts.append(text)
        return texts, record

    def _text(self, cell: Any, column: str, table: Table) -> str | Bad:
        if isinstance(cell, Uncomputed):
            return Bad("its text is a formula with no stored value. Open and save it in Excel.")
        if cell is None or isinstance(cell, Repeated):
            return ""
        if table.in_workbook:
            cell = as_text(cell)
        if not isinstance(cell, str | bytes):
            return Bad(f"{column!r} holds a {type(cell).__name__}, not a text.")
        advice = "If each line is a text, pass --lines." if table.is_plain_text else "Split it."
        return note_text(cell, self._longest, advice)


def _notes_of(
    number: int, table: Table, columns: list[str], texts: list[str], fields: Fields
) -> list[Note]:
    pairs = zip(columns, texts, strict=True)
    return [Note(number, table.name, column, text, fields) for column, text in pairs]


def _bytes_of(texts: list[str], fields: Fields) -> int:
    cells = [*texts, *fields.values()]
    return _NOTE_BYTES + _CELL_BYTES * len(cells) + sum(map(sys.getsizeof, cells))


def note_text(cell: str | bytes, longest: int, advice: str = "Split it.") -> str | Bad:
    """Hive and Impala store strings as bytes."""
    try:
        text = without_rtf(cell if isinstance(cell, str) else cell.decode())
    except UnicodeDecodeError:
        return Bad("its text is not UTF-8.")
    if not isinstance(text, Bad) and len(text) > longest:
        return Bad(f"{len(text):,} characters, past the model's limit of {longest:,}. {advice}")
    return text
