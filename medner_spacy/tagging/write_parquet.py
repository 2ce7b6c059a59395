"""Writing Parquet, a row group at a time."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from pathlib import Path
from types import ModuleType, NoneType
from typing import Any

import numpy as np

from ..schema.findings import Finding, Findings
from ..util.errors import require
from .cells import as_text
from .notes import Survey
from .results import Result

# A column's Arrow type, and what its values need in order to fit.
Typed = tuple[Any, Callable[[Any], Any] | None]

_GROUP_ROWS = 65_536
_GROUP_RECORDS = 4_096
_GROUP_BYTES = 2**25
_FINDING_TYPES = ("string", "string", "int32", "int32", "float64", "string", "string")
_NO_FINDING = [[None]] * len(Finding._fields)
# The first that holds all of a column's kinds is its type. Failing that, it is text.
_TYPES: list[tuple[set[Any], str]] = [
    (set(), "string"),
    ({bool}, "bool"),
    ({int, "long"}, "int64"),
    ({int, float}, "float64"),
    ({date}, "date32"),
    ({date, datetime}, "timestamp[us]"),
]


def write_parquet(results: Iterable[Result], survey: Survey, path: Path) -> None:
    pa = require("pyarrow", extra="parquet")
    parquet = require("pyarrow.parquet", extra="parquet")
    typed: list[Typed] = [(pa.int64(), None), *[(pa.string(), None)] * survey.names_sources]
    typed += [_column_type(pa, survey, name) for name in survey.kinds]
    finding_types = list(map(pa.type_for_alias, _FINDING_TYPES))
    types = [*(kind for kind, _ in typed), *finding_types]
    schema = pa.schema(zip([*survey.header, *Finding._fields], types, strict=True))
    with path.open("wb") as stream, parquet.ParquetWriter(stream, schema) as writer:
        for records, counts, findings in _groups(results, survey):
            described = [
                pa.array(
                    [v if v is None else convert(v) for v in values] if convert else values, kind
                )
                for values, (kind, convert) in zip(zip(*records, strict=True), typed, strict=True)
            ]
            found = list(map(pa.array, findings, finding_types))
            owners = np.repeat(np.arange(len(records)), counts)
            # A record's cells are repeated in each of its rows, and may be long.
            step = 1 + _GROUP_BYTES * len(records) // sum(array.nbytes for array in described)
            for start in range(0, len(owners), step):
                rows = slice(start, start + step)
                arrays = [array.take(owners[rows]) for array in described]
                arrays += [array[rows] for array in found]
                writer.write_batch(pa.record_batch(arrays, schema=schema))


def _column_type(pa: ModuleType, survey: Survey, name: str) -> Typed:
    declared = survey.arrow_types[name]
    if len(declared) == 1 and None not in declared:
        return next(iter(declared)), None
    kinds = survey.kinds[name] - {NoneType}
    alias = next((alias for held, alias in _TYPES if kinds <= held), "string")
    if alias == "string":
        return pa.string(), as_text
    return pa.type_for_alias(alias), _as_datetime if alias.startswith("timestamp") else None


def _as_datetime(value: date) -> datetime:
    return value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)


def _groups(
    results: Iterable[Result], survey: Survey
) -> Iterator[tuple[list[list[Any]], list[int], list[list[Any]]]]:
    """Some records' cells, how many rows each has, and the columns of those rows' findings."""
    results = iter(results)
    while True:
        records, counts = [], []
        columns: list[list[Any]] = [[] for _ in Findings._fields]
        for note, findings, _ in results:
            records.append(survey.cells(note))
            counts.append(len(findings.texts) or 1)
            for column, values in zip(
                columns, findings if findings.texts else _NO_FINDING, strict=True
            ):
                column.extend(values)
            if len(records) >= _GROUP_RECORDS or len(columns[0]) >= _GROUP_ROWS:
                break
        if not records:
            return
        yield records, counts, columns
