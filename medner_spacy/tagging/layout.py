"""Results as a table: the columns that describe a record, then the fields of its findings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..io.notes import Survey
from ..io.tagged_columns import ENTITIES, RECORD, SOURCE, carried_names, column_of
from ..io.writers.columns import Column, Group, OutputTable
from ..schema.attributes import Field
from ..schema.findings import Findings
from ..schema.notes import COLUMN, Note
from .results import Result


class Layout:
    def __init__(self, survey: Survey, fields: Sequence[Field], *, names_columns: bool) -> None:
        """`names_columns` adds the name of the column that each text came from."""
        self.survey, self._names_columns = survey, names_columns
        self._fields = list(map(column_of, fields))
        self._shared = [Column(RECORD, [int])]
        if survey.names_sources:
            self._shared.append(Column(SOURCE, [str]))
        added = [field.name for field in fields] + [COLUMN] * names_columns
        for name, new_name in carried_names(survey.kinds, added).items():
            arrow_type, *others = survey.arrow_types[name]
            self._shared.append(
                Column(new_name, survey.kinds[name], None if others else arrow_type)
            )
        if names_columns:
            self._shared.append(Column(COLUMN, [str]))

    def _cells(self, note: Note) -> list[Any]:
        source = [note.source] if self.survey.names_sources else []
        column = [note.column] if self._names_columns else []
        return [note.number, *source, *map(note.fields.get, self.survey.kinds), *column]

    def described(self, note: Note) -> dict[str, Any]:
        return {c.name: cell for c, cell in zip(self._shared, self._cells(note), strict=True)}

    def rows_table(self, title: str, groups: Iterable[tuple[Note, Findings]]) -> OutputTable:
        """A row for each of a note's findings."""
        rows = (Group(self._cells(note), [*found.values()]) for note, found in groups)
        return OutputTable(title, self._shared, self._fields, rows)

    def findings_table(self, results: Iterable[Result]) -> OutputTable:
        return self.rows_table("findings", ((note, found) for note, found, _ in results))

    def texts_table(self, results: Iterable[Result]) -> OutputTable:
        """With each text whole. An entity can be taken out of its line, so it names its column."""

        def groups() -> Iterator[Group]:
            for note, findings, _ in results:
                columns = [*findings.values()]
                if self._names_columns:
                    columns.append([note.column] * len(findings["text"]))
                yield Group([*self._cells(note), note.text], columns)

        fields = [*self._fields, Column(COLUMN)] if self._names_columns else self._fields
        return OutputTable(ENTITIES, [*self._shared, Column("text")], fields, groups())
