"""Spark DataFrames with the rows and columns of `medner tag` and `medner table`."""

import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.util import minibatch

from . import READY_MODEL
from .analysis.patients.on_spark import spark_table
from .analysis.patients.table import Request
from .io.headings import listed, matching, unique
from .io.notes import note_text
from .io.tables import Bad
from .io.tagged_columns import RECORD, carried_names, column_of
from .pipelines.loading import load_pipeline
from .schema.findings import FindingSchema
from .tagging.results import doc_in_column
from .text.dates import day_of
from .util.errors import MednerError, require

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame
else:
    pa = require("pyarrow", extra="spark")
sql = require("pyspark.sql.functions", extra="spark")
_arrow_types = require("pyspark.sql.pandas.types", extra="spark")

SKIPPED = "skipped"
_TEXT_TYPES = {"string", "char", "varchar", "binary", "void"}
# Findings are far smaller in Arrow than in Python, so they are converted this many notes at a time.
_CHUNK_NOTES = 256


def tag(
    notes: "DataFrame",
    text_column: str = "text",
    model: str | Path = READY_MODEL,
    *,
    context: bool = False,
    date_column: str | None = None,
) -> "DataFrame":
    """One row for each entity, with its note's other columns. docs/spark.md describes them.

    `model` is an installed model's name, or a folder that every worker can read.
    `context` adds each finding's sentence, which copies patient text into the result.
    `date_column` has the day on which each note was written, from which relative dates count.
    """
    columns = unique(notes.columns)
    text = _text_position(notes, text_column)
    heading, row_type = columns[text], _row_type_on_worker(notes, model, context)
    others = [name for index, name in enumerate(columns) if index != text]
    carried = carried_names(others, [name for name in row_type.names if name != SKIPPED])
    header = unique([RECORD, *carried.values(), *row_type.names])

    # Only the text and its day go through Python, so the other columns may be of any type.
    def rows_of(texts: pa.Array, days: pa.Array) -> pa.Array:
        nlp = _pipeline(str(model), _saved_at(model))
        return _arrow_rows(nlp, texts.to_pylist(), heading, context, days.to_pylist())

    udf = sql.arrow_udf(rows_of, _arrow_types.from_arrow_type(pa.list_(row_type)))
    # Spark would misread a name with a dot in it, or one that occurs twice.
    aliases = [f"_{index}" for index in range(len(columns))]
    numbered = notes.toDF(*aliases).withColumn(RECORD, sql.monotonically_increasing_id() + 1)
    days = numbered[aliases[_position(notes, date_column)]] if date_column else sql.lit(None)
    # As bytes, because Spark's strings need not be valid UTF-8.
    rows = udf(numbered[aliases.pop(text)].cast("binary"), days.cast("string"))
    return numbered.select(RECORD, *aliases, sql.inline_outer(rows)).toDF(*header)


def table(
    findings: "DataFrame",
    by: str | Sequence[str],
    columns: str | Sequence[str] = (),
    *,
    value: str = "first",
    date_column: str | None = None,
) -> "DataFrame":
    """A row for each id in `by`, from the result of `tag`. docs/patients.md describes it.

    It reads the findings once to choose the columns and their units, so cache them first.
    """
    request = Request.of(by, columns, value, date_column)
    return spark_table(findings, request, warnings.warn, trace=False)


def trace(
    findings: "DataFrame",
    by: str | Sequence[str],
    columns: str | Sequence[str] = (),
    *,
    value: str = "first",
    date_column: str | None = None,
) -> "DataFrame":
    """A row for each finding that bears on a cell of that table."""
    request = Request.of(by, columns, value, date_column)
    return spark_table(findings, request, warnings.warn, trace=True)


def _row_type(schema: FindingSchema) -> pa.StructType:
    types = [(field.name, column_of(field).arrow_type) for field in schema.fields]
    return pa.struct(
        [(name, pa.type_for_alias(alias)) for name, alias in [*types, (SKIPPED, "string")]]
    )


def _row_type_on_worker(notes: "DataFrame", model: str | Path, context: bool) -> pa.StructType:
    """The fields depend on the pipeline, which the driver need not have."""

    def described(ids: pa.Array) -> pa.Array:
        schema = FindingSchema.of(_pipeline(str(model), _saved_at(model)), context=context)
        return pa.array([pa.schema(_row_type(schema)).serialize().to_pybytes()] * len(ids))

    asked = notes.sparkSession.range(1, numPartitions=1).select(
        sql.arrow_udf(described, "binary")("id")
    )
    (answer,) = asked.collect()[0]
    return pa.struct(pa.ipc.read_schema(pa.py_buffer(answer)))


def _position(notes: "DataFrame", wanted: str) -> int:
    found = matching(notes.columns, wanted)
    if len(found) != 1:
        amount = "more than one" if found else "no"
        raise MednerError(f"The DataFrame has {amount} column {wanted!r}: {listed(notes.columns)}.")
    return notes.columns.index(found[0])


def _text_position(notes: "DataFrame", wanted: str) -> int:
    position = _position(notes, wanted)
    kind = notes.schema[position].dataType.typeName()
    if kind not in _TEXT_TYPES:
        raise MednerError(f"The column {wanted!r} has the type {kind}, and must hold strings.")
    return position


def _saved_at(model: str | Path) -> int | None:
    meta = Path(model, "meta.json")
    return meta.stat().st_mtime_ns if meta.is_file() else None


@lru_cache(maxsize=4)
def _pipeline(model: str, saved_at: int | None) -> Language:
    """Workers outlive a query, so a folder that has been saved again counts as a new model."""
    return load_pipeline(model)


def _arrow_rows(
    nlp: Language,
    cells: list[bytes | None],
    column: str = "text",
    context: bool = False,
    days: list[str | None] | None = None,
) -> pa.Array:
    schema = FindingSchema.of(nlp, context=context)
    kind = pa.list_(_row_type(schema))
    with nlp.memory_zone():
        batches = minibatch(
            _rows(nlp, schema, cells, column, days or [None] * len(cells)), _CHUNK_NOTES
        )
        chunks = [pa.array(rows, kind) for rows in batches]
    return pa.chunked_array(chunks, kind).combine_chunks()


def _rows(
    nlp: Language,
    schema: FindingSchema,
    cells: list[bytes | None],
    column: str,
    days: list[str | None],
) -> Iterator[list[tuple]]:
    texts = [note_text(cell or b"", nlp.max_length) for cell in cells]
    notes = [(text, day) for text, day in zip(texts, days, strict=True) if isinstance(text, str)]
    docs = iter(
        nlp.pipe(
            doc_in_column(nlp, text, column, day_of(day) if day else None) for text, day in notes
        )
    )
    for text in texts:
        if isinstance(text, Bad):
            yield [(*[None] * len(schema.fields), text.reason)]
        else:
            yield list(zip(*schema.columns(next(docs), text).values(), repeat(None)))
