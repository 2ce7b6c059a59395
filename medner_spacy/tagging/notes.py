"""The notes in a user's files, and a first pass that finds every fault before tagging starts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from ..corpus.readers.objects import Entry
from ..corpus.records import Place
from ..util.errors import MednerError
from ..util.wording import counted
from .cells import as_text
from .layout import RECORD, SOURCE, carried_names, is_entity_rows, is_tagged_texts
from .sources import Reading, Source, Warn, open_tables
from .tables import Bad, Fields, NoText, Table
from .text_column import is_usual_name, matching, text_column

MAX_COLUMNS = 2_000


class Note(NamedTuple):
    """`number` counts a run's records from 1, bad ones too. `fields` are the other columns."""

    number: int
    source: str
    text: str
    fields: Fields


def patient_of(fields: Fields) -> str | None:
    lowered = {name.lower(): value for name, value in fields.items()}
    return Entry(Place(""), lowered).patient()


@dataclass
class Survey:
    """What the notes hold. `kinds` has the types of each column's values."""

    records: int = 0
    bad: int = 0
    characters: int = 0
    tables: int = 0
    names_sources: bool = False
    sources_read: list[Source] = field(default_factory=list)
    text_columns: set[str] = field(default_factory=set)
    kinds: defaultdict[str, set[Any]] = field(default_factory=lambda: defaultdict(set))
    arrow_types: defaultdict[str, set[Any]] = field(default_factory=lambda: defaultdict(set))

    @cached_property
    def header(self) -> list[str]:
        """The output's columns that describe a record."""
        return [RECORD, *[SOURCE] * self.names_sources, *carried_names(self.kinds).values()]

    def cells(self, note: Note) -> list[Any]:
        """A note's values under `header`."""
        return [note.number, *[note.source] * self.names_sources, *map(note.fields.get, self.kinds)]

    def described(self, note: Note) -> Fields:
        return dict(zip(self.header, self.cells(note), strict=True))


class Notes:
    """Iterating gives the notes that can be tagged. `survey` has named the others."""

    def __init__(
        self, sources: Sequence[Source], reading: Reading, longest: int, warn: Warn
    ) -> None:
        self._reading, self._longest = reading, longest
        self.survey = Survey()
        for source in sources:
            before = self.survey.tables
            for table, column in self._tables(source, warn):
                self._survey_table(table, column, warn)
            if self.survey.tables > before:
                self.survey.sources_read.append(source)
                self.survey.names_sources |= source.in_folder
        if not self.survey.records:
            found = "every record is bad" if self.survey.bad else "no notes were found"
            raise MednerError(f"Nothing to tag: {found}.")
        self.survey.names_sources |= self.survey.tables > 1

    def __iter__(self) -> Iterator[Note]:
        number = 0
        for source in self.survey.sources_read:
            for table, column in self._tables(source, lambda message: None):
                for _, record in table.records:
                    number += 1
                    if not isinstance(parts := self._split(record, column, table), Bad):
                        yield Note(number, table.name, *parts)

    def _survey_table(self, table: Table, column: str, warn: Warn) -> None:
        survey = self.survey
        survey.tables += 1
        if table.title_rows:
            warn(f"Passed over {counted(table.title_rows, 'row')} above the header of {table.name}")
        if table.sample and not table.is_plain_text:
            survey.text_columns.add(column)
        kinds: defaultdict[str, set[Any]] = defaultdict(set)
        for line, record in table.records:
            if isinstance(parts := self._split(record, column, table), Bad):
                survey.bad += 1
                warn(f"Skipped {table.place(line)}: {parts.reason}")
                continue
            text, fields = parts
            survey.records += 1
            survey.characters += len(text)
            for name, value in fields.items():
                kinds[name].add(_kind(value))
        for name, found in kinds.items():
            survey.kinds[name] |= found
            survey.arrow_types[name].add(table.arrow_types.get(name))
        if len(survey.kinds) > MAX_COLUMNS:
            raise MednerError(f"{table.name}: past the limit of {MAX_COLUMNS:,} columns.")

    def _tables(self, source: Source, warn: Warn) -> Iterator[tuple[Table, str]]:
        """Each table with its text column. A workbook's other sheets are passed over."""
        wanted = self._reading.text_column
        with open_tables(source, self._reading) as tables:
            usable, failures = [], []
            for table in tables:
                if isinstance(table, NoText):
                    failures.append(table)
                elif self._is_output(table, source, warn):
                    return
                else:
                    try:
                        usable.append((table, text_column(table, wanted) if table.sample else ""))
                    except NoText as error:
                        failures.append(error)
            # Beside a column that is named as the text, a sheet of remarks is no guess to make.
            named = {c for _, c in usable if matching([c], wanted) or is_usual_name(c)}
            if failures and not named:
                raise failures[0]
            for failure in failures:
                warn(f"Passed over {failure}")
            for table, column in usable:
                if named and column and column not in named:
                    warn(f"Passed over {table.name}: it lacks the other sheets' text column.")
                elif not table.is_empty:
                    yield table, column or wanted or "text"

    def _is_output(self, table: Table, source: Source, warn: Warn) -> bool:
        has_mentions = is_entity_rows(table.columns)
        if source.in_folder and (has_mentions or is_tagged_texts(table.columns)):
            warn(f"Passed over {source.name}: it is tagged output.")
            return True
        if has_mentions and not self._reading.text_column:
            raise MednerError(
                f"{table.name}: it holds entities, not texts. Give the notes instead."
            )
        return False

    def _split(self, record: Fields | Bad, column: str, table: Table) -> tuple[str, Fields] | Bad:
        if isinstance(record, Bad):
            return record
        if column not in record:
            return Bad(f"it has no column {column!r}.")
        text = record.pop(column)
        if text is None or table.is_sheet:
            text = as_text(text)
        if not isinstance(text, str | bytes):
            return Bad(f"{column!r} holds a {type(text).__name__}, not a text.")
        advice = "If each line is a text, pass --lines." if table.is_plain_text else "Split it."
        text = note_text(text, self._longest, advice)
        return text if isinstance(text, Bad) else (text, record)


def note_text(cell: str | bytes, longest: int, advice: str = "Split it.") -> str | Bad:
    """Hive and Impala store strings as bytes."""
    try:
        text = cell if isinstance(cell, str) else cell.decode()
    except UnicodeDecodeError:
        return Bad("its text is not UTF-8.")
    if len(text) > longest:
        return Bad(f"{len(text):,} characters, past the model's limit of {longest:,}. {advice}")
    return text


def _kind(value: Any) -> Any:
    """A value's type, or where Python's is too wide for a typed column, a narrower name."""
    kind = type(value)
    if kind is int and abs(value) > 2**53:
        return "long" if abs(value) < 2**63 else str
    return str if kind is datetime and value.tzinfo else kind
