"""`medner table`: tagged files in, a row for each patient and its trace out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile

from ...io.outputs import Guard, check_suffix, staged
from ...io.sources import Source, found_sources
from ...io.tagged import TAGGED_SUFFIXES
from ...io.writers import TABLE_WRITERS
from ...io.writers.columns import Column, Group, OutputTable, kind_of
from ...io.writers.excel import write_workbook
from ...util.collector import collector_paused
from ...util.errors import MednerError, Warn
from .census import Census, Sign, signs_of
from .choosing import wishes_of
from .gathering import Patients, Spool
from .plan import Plan, plain_number

# Beyond this, findings wait in a private file that has no name.
_SPOOLED_BYTES = 2**25


@dataclass(frozen=True)
class Request:
    by: Sequence[str]
    columns: Sequence[str] = ()
    value: str = "first"
    date_column: str | None = None

    @classmethod
    def of(
        cls,
        by: str | Sequence[str],
        columns: str | Sequence[str],
        value: str,
        date_column: str | None,
    ) -> "Request":
        """One string of `columns` may hold several names, parted by commas."""
        if not by:
            raise MednerError("--by: name the column that tells patients apart.")
        if isinstance(columns, str):
            columns = [name for name in re.split("[,，、]", columns) if name.strip()]
        return cls(
            [by] if isinstance(by, str) else [*dict.fromkeys(by)], columns, value, date_column
        )


class PatientTable:
    def __init__(self, patients: Patients, plan: Plan, spool: Spool) -> None:
        self.size, self.date_column = len(patients), patients.date_column
        self._plan, self._spool = plan, spool
        # Each patient's ids, and where the cells and the trace wait.
        self._rows = []
        for ids, passages in patients:
            cells, trace = plan.row(passages)
            places = spool.put(cells), spool.put([*zip(*trace, strict=True)])
            self._rows.append((ids, *places))
        self._ids = [
            Column(name, {kind_of(ids[index]) for ids, _, _ in self._rows})
            for index, name in enumerate(patients.id_names)
        ]
        self.headings = [column.name for column in plan.columns]

    def rows(self) -> OutputTable:
        groups = (
            Group([*ids, *map(plain_number, self._spool.get(cells))])
            for ids, cells, _ in self._rows
        )
        return OutputTable("patients", [*self._ids, *self._plan.columns], [], groups)

    def trace(self) -> OutputTable:
        traces = (Group(ids, self._spool.get(trace)) for ids, _, trace in self._rows)
        groups = (group for group in traces if group.columns)
        return OutputTable("trace", self._ids, self._plan.trace_columns, groups)


@contextmanager
def patient_table(
    sources: Sequence[Source], request: Request, warn: Warn
) -> Iterator[PatientTable]:
    wishes = wishes_of(request.columns, request.value)
    with SpooledTemporaryFile(_SPOOLED_BYTES) as file:
        spool = Spool(file)
        with collector_paused():
            patients = Patients(sources, request.by, request.date_column, spool, warn)
            signs: Counter[Sign] = Counter()
            for _, passages in patients:
                signs.update(signs_of(passages))
            plan = Plan(patients.id_names, wishes, request.value, Census(signs), warn)
            table = PatientTable(patients, plan, spool)
        yield table


def trace_file_of(output: Path) -> Path | None:
    """A workbook has its trace as a second sheet."""
    is_workbook = output.suffix.lower() == ".xlsx"
    return None if is_workbook else output.with_name(f"{output.stem}.trace{output.suffix}")


def write_table(
    inputs: Sequence[Path], output: Path, request: Request, warn: Warn, *, overwrite: bool = False
) -> PatientTable:
    check_suffix(output, TABLE_WRITERS)
    trace_file = trace_file_of(output)
    with found_sources(inputs, warn, TAGGED_SUFFIXES) as sources:
        guard = Guard([source.path for source in sources], overwrite)
        for path in filter(None, (output, trace_file)):
            guard.check_file(path)
        with patient_table(sources, request, warn) as table, staged(output.parent, guard) as folder:
            if trace_file:
                write = TABLE_WRITERS[output.suffix.lower()]
                notices = write(table.rows(), folder / output.name)
                notices += write(table.trace(), folder / trace_file.name)
            else:
                notices = write_workbook([table.rows(), table.trace()], folder / output.name)
    for notice in notices:
        warn(notice)
    return table
