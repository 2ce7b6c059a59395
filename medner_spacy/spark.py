"""Tagging a Spark DataFrame, with the rows and columns of `medner tag`."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.util import minibatch

from . import READY_MODEL
from .pipelines.loading import load_pipeline
from .schema.findings import Finding, finding_columns
from .tagging.grids import unique
from .tagging.layout import RECORD, carried_names
from .tagging.notes import note_text
from .tagging.tables import Bad
from .tagging.text_column import listed, matching
from .util.errors import MednerError, require

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame
else:
    pa = require("pyarrow", extra="spark")
sql = require("pyspark.sql.functions", extra="spark")
_arrow_types = require("pyspark.sql.pandas.types", extra="spark")

SKIPPED = "skipped"
_NUMBERS = {"start": pa.int32(), "end": pa.int32(), "confidence": pa.float64()}
_FIELDS = (*Finding._fields, SKIPPED)
_ROWS = pa.list_(pa.struct((name, _NUMBERS.get(name, pa.string())) for name in _FIELDS))
_TEXT_TYPES = {"string", "char", "varchar", "binary", "void"}
# Findings are far smaller in Arrow than in Python, so they are converted this many notes at a time.
_CHUNK_NOTES = 256


def tag(
    notes: "DataFrame", text_column: str = "text", model: str | Path = READY_MODEL
) -> "DataFrame":
    """One row for each entity, with its note's other columns. docs/spark.md describes them.

    `model` is an installed model's name, or a folder that every worker can read.
    """
    columns = unique(notes.columns)
    text = _text_position(notes, text_column)
    carried = carried_names(name for index, name in enumerate(columns) if index != text)
    header = unique([RECORD, *carried.values(), *_FIELDS])

    # Only the text goes through Python, so the other columns may be of any type.
    def rows_of(texts: pa.Array) -> pa.Array:
        return _arrow_rows(_pipeline(str(model), _saved_at(model)), texts.to_pylist())

    udf = sql.arrow_udf(rows_of, _arrow_types.from_arrow_type(_ROWS))
    # Spark would misread a name with a dot in it, or one that occurs twice.
    aliases = [f"_{index}" for index in range(len(columns))]
    numbered = notes.toDF(*aliases).withColumn(RECORD, sql.monotonically_increasing_id() + 1)
    # As bytes, because Spark's strings need not be valid UTF-8.
    rows = udf(numbered[aliases.pop(text)].cast("binary"))
    return numbered.select(RECORD, *aliases, sql.inline_outer(rows)).toDF(*header)


def _text_position(notes: "DataFrame", wanted: str) -> int:
    found = matching(notes.columns, wanted)
    if len(found) != 1:
        amount = "more than one" if found else "no"
        raise MednerError(f"The DataFrame has {amount} column {wanted!r}: {listed(notes.columns)}.")
    position = notes.columns.index(found[0])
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


def _arrow_rows(nlp: Language, cells: list[bytes | None]) -> pa.Array:
    with nlp.memory_zone():
        chunks = [pa.array(rows, _ROWS) for rows in minibatch(_rows(nlp, cells), _CHUNK_NOTES)]
    return pa.chunked_array(chunks, _ROWS).combine_chunks()


def _rows(nlp: Language, cells: list[bytes | None]) -> Iterator[list[tuple]]:
    texts = [note_text(cell or b"", nlp.max_length) for cell in cells]
    docs = iter(nlp.pipe(text for text in texts if isinstance(text, str)))
    for text in texts:
        if isinstance(text, Bad):
            yield [(*[None] * len(Finding._fields), text.reason)]
        else:
            yield list(zip(*finding_columns(next(docs), text), repeat(None)))
