"""Reading Parquet a batch at a time."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from ...util.errors import MednerError, require
from ..headings import unique
from ..tables import Fields, Table

_BATCH_ROWS = 512


def parquet_table(stream: BinaryIO, name: str) -> Table:
    pa = require("pyarrow", extra="parquet")
    parquet = require("pyarrow.parquet", extra="parquet")
    types: dict[str, Any] = {}

    def plain(kind: Any) -> Any:
        if pa.types.is_dictionary(kind):
            return plain(kind.value_type)
        if pa.types.is_string_view(kind) or pa.types.is_large_string(kind):
            return pa.string()
        # Python's times stop at microseconds.
        is_fine_time = pa.types.is_timestamp(kind) and kind.unit == "ns"
        return pa.timestamp("us", kind.tz) if is_fine_time else kind

    def records() -> Iterator[Fields]:
        try:
            # With a buffer, a row group is not read whole.
            file = parquet.ParquetFile(
                stream, buffer_size=2**20, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
            schema = file.schema_arrow
            types.update(zip(unique(schema.names), map(plain, schema.types), strict=True))
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                columns = []
                for column, kind in zip(batch.columns, types.values(), strict=True):
                    if pa.types.is_floating(kind):
                        columns.append([v if v == v else None for v in column.to_pylist()])
                    else:
                        columns.append(column.cast(kind, safe=False).to_pylist())
                for row in zip(*columns, strict=True):
                    yield dict(zip(types, row, strict=True))
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise MednerError(f"{name}: not a Parquet file, or a damaged one ({error}).") from None

    return Table(name, enumerate(records(), 1), "row", arrow_types=types)
