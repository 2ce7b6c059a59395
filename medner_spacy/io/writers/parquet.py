"""Writing Parquet, a row group at a time."""

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from types import ModuleType, NoneType
from typing import Any

import numpy as np

from ...util.batching import batches_of
from ...util.errors import require
from ..cells import as_text
from .columns import Column, Group, OutputTable

_BATCH_ROWS = 65_536
_BATCH_GROUPS = 4_096
_BATCH_BYTES = 2**25
# The first that holds all of a column's kinds is its type. Failing that, it is text.
_TYPES: list[tuple[set[Any], str]] = [
    (set(), "string"),
    ({bool}, "bool"),
    ({int, "long"}, "int64"),
    ({int, float}, "float64"),
    ({date}, "date32"),
    ({date, datetime}, "timestamp[us]"),
]


def write_parquet(table: OutputTable, path: Path) -> list[str]:
    pa = require("pyarrow", extra="parquet")
    parquet = require("pyarrow.parquet", extra="parquet")
    schema = pa.schema((c.name, arrow_type(pa, c)) for c in (*table.shared, *table.own))
    with path.open("wb") as stream, parquet.ParquetWriter(stream, schema) as writer:
        for groups in batches_of(table.groups, _BATCH_GROUPS, _BATCH_ROWS, _row_count):
            shared = [
                _array(pa, column, [group.shared[index] for group in groups])
                for index, column in enumerate(table.shared)
            ]
            own = [
                _array(pa, column, [v for group in groups for v in group.columns[index] or [None]])
                for index, column in enumerate(table.own)
            ]
            owners = np.repeat(np.arange(len(groups)), list(map(_row_count, groups)))
            # A group's shared cells are repeated in each of its rows, and may be long.
            step = 1 + _BATCH_BYTES * len(groups) // sum(array.nbytes for array in shared)
            for start in range(0, len(owners), step):
                rows = slice(start, start + step)
                arrays = [array.take(owners[rows]) for array in shared]
                arrays += [array[rows] for array in own]
                writer.write_batch(pa.record_batch(arrays, schema=schema))
    return []


def arrow_type(pa: ModuleType, column: Column) -> Any:
    if isinstance(column.arrow_type, pa.DataType):
        return column.arrow_type
    kinds = set(column.kinds) - {NoneType}
    fitting = next((alias for held, alias in _TYPES if kinds <= held), "string")
    return pa.type_for_alias(column.arrow_type or fitting)


def _array(pa: ModuleType, column: Column, values: Sequence) -> Any:
    kind = arrow_type(pa, column)
    if column.arrow_type is None and kind == pa.string():
        values = [value if value is None else as_text(value) for value in values]
    elif column.arrow_type is None and pa.types.is_timestamp(kind):
        values = [datetime(v.year, v.month, v.day) if type(v) is date else v for v in values]
    return pa.array(values, kind)


def _row_count(group: Group) -> int:
    return max(1, len(group.columns[0])) if group.columns else 1
