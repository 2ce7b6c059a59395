"""The table of `medner table` as a pandas DataFrame. docs/patients.md describes it."""

import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from .analysis.patients.table import PatientTable, Request, patient_table
from .io.sources import found_sources
from .io.tagged import TAGGED_SUFFIXES
from .io.writers.columns import OutputTable
from .util.errors import require

if TYPE_CHECKING:
    from pandas import DataFrame

_Files: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
_DTYPES = {"string": "string", "float64": "float64", "int64": "Int64"}


def table(
    tagged: _Files,
    by: str | Sequence[str],
    columns: str | Sequence[str] = (),
    *,
    value: str = "first",
    date_column: str | None = None,
) -> "DataFrame":
    """A row for each id in `by`, from the files or folders that `medner tag` wrote."""
    return _frame(tagged, Request.of(by, columns, value, date_column), PatientTable.rows)


def trace(
    tagged: _Files,
    by: str | Sequence[str],
    columns: str | Sequence[str] = (),
    *,
    value: str = "first",
    date_column: str | None = None,
) -> "DataFrame":
    """A row for each finding that bears on a cell of that table."""
    return _frame(tagged, Request.of(by, columns, value, date_column), PatientTable.trace)


def _frame(
    tagged: _Files, request: Request, part: Callable[[PatientTable], OutputTable]
) -> "DataFrame":
    pandas = require("pandas", extra="pandas")
    inputs = [tagged] if isinstance(tagged, str | os.PathLike) else tagged
    with (
        found_sources([Path(path) for path in inputs], warnings.warn, TAGGED_SUFFIXES) as sources,
        patient_table(sources, request, warnings.warn) as result,
    ):
        output = part(result)
        rows = [
            (*shared, *own)
            for shared, columns in output.groups
            for own in list(zip(*columns, strict=True)) or [()]
        ]
    typed = (column for column in (*output.shared, *output.own) if column.arrow_type)
    frame = pandas.DataFrame(rows, columns=output.names)
    return frame.astype({column.name: _DTYPES[column.arrow_type] for column in typed})
