"""The same table from a Spark DataFrame of findings. Spark groups, and `Plan` decides."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ...io.headings import listed
from ...io.tagged_columns import RECORD, is_entity_rows
from ...io.writers.parquet import arrow_type
from ...schema.notes import COLUMN
from ...util.errors import MednerError, Warn, require
from ..carried import NO_ID, WHOLE_NUMBER
from .census import Census, signs_of
from .choosing import wishes_of
from .facts import Fact, Passage, in_text_order
from .plan import Plan
from .records import RecordColumns
from .table import Request

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import Column, DataFrame
else:
    pa = require("pyarrow", extra="spark")
sql = require("pyspark.sql.functions", extra="spark")
_arrow_types = require("pyspark.sql.pandas.types", extra="spark")

_SIGN = pa.struct(
    [*((name, pa.string()) for name in ("aspect", "kind", "key", "text")), ("number", pa.float64())]
)


def spark_table(findings: "DataFrame", request: Request, warn: Warn, *, trace: bool) -> "DataFrame":
    """With `trace`, the findings behind the cells in place of the table."""
    wishes, names = wishes_of(request.columns, request.value), findings.columns
    if not is_entity_rows(names) or RECORD not in names:
        raise MednerError(f"The DataFrame is not tagged output: it has {listed(names)}.")
    # Left of the text, a column with a field's name is one that the notes had.
    carried, own = names[: names.index("text")], names[names.index("text") :]
    layout = RecordColumns(carried, request.by, request.date_column)
    patients = _grouped(findings, layout, own)

    def signs(texts: pa.Array) -> pa.Array:
        found = [list(signs_of(passages)) for passages in _passages(texts, layout)]
        return pa.array(found, pa.list_(_SIGN))

    signed = patients.select(sql.inline(_udf(signs, _SIGN)("texts")))
    counts = signed.groupBy(*_SIGN.names).count().collect()
    census = Census({tuple(row[:-1]): row[-1] for row in counts})
    plan = Plan(layout.ids, wishes, request.value, census, warn)
    columns = plan.trace_columns if trace else plan.columns
    row_type = pa.struct([(f"_{n}", arrow_type(pa, column)) for n, column in enumerate(columns)])

    def rows(texts: pa.Array) -> pa.Array:
        decided = [plan.row(passages, traced=trace) for passages in _passages(texts, layout)]
        found = [row.trace if trace else [tuple(row.cells)] for row in decided]
        return pa.array(found, pa.list_(row_type))

    decided = patients.select("first", "ids", _udf(rows, row_type)("texts").alias("rows"))
    table = decided.orderBy("first").select("ids.*", sql.inline("rows"))
    return table.toDF(*layout.ids, *(column.name for column in columns))


def _udf(function: Any, row_type: pa.StructType) -> Any:
    return sql.arrow_udf(function, _arrow_types.from_arrow_type(pa.list_(row_type)))


def _grouped(findings: "DataFrame", layout: RecordColumns, own: Sequence[str]) -> "DataFrame":
    """A row for each patient: its place in the order, its ids, and its texts with their facts."""
    names = findings.columns
    # Spark would misread a name with a dot in it, or one that occurs twice.
    frame = findings.toDF(*(f"_{index}" for index in range(len(names))))
    frame = frame.withColumn("place", sql.monotonically_increasing_id())

    def column(name: str) -> "Column":
        return frame[f"_{names.index(name)}"]

    def struct(members: Sequence["Column"]) -> "Column":
        return sql.struct(*(member.alias(f"_{n}") for n, member in enumerate(members)))

    fact = struct(
        [column(name) if name in own else sql.lit(None).cast("string") for name in Fact._fields]
    )
    record, ids = column(RECORD).cast("long"), [column(name) for name in layout.ids]
    keys = [_id_of(cell) for cell in ids]
    has_id = sql.array_min(sql.array(*(~sql.lower(key).isin(*NO_ID) for key in keys)))
    texts = frame.groupBy(
        struct([*keys, sql.when(~has_id, record)]).alias("patient"),
        struct(ids).alias("ids"),
        record.alias("record"),
        struct([column(name).cast("string") for name in layout.read]).alias("fields"),
    ).agg(
        sql.min("place").alias("place"),
        sql.collect_list(sql.when(column("label") != "", fact)).alias("facts"),
    )
    order = sql.struct("record", "place")
    return texts.groupBy("patient").agg(
        sql.min(order).alias("first"),
        sql.min_by("ids", order).alias("ids"),
        sql.collect_list(sql.struct("record", "place", "fields", "facts")).alias("texts"),
    )


def _id_of(cell: "Column") -> "Column":
    """As `carried.id_of` reads it."""
    text = sql.regexp_replace(sql.coalesce(cell.cast("string"), sql.lit("")), r"(?U)^\s+|\s+$", "")
    return sql.regexp_replace(text, WHOLE_NUMBER, "$1")


def _passages(patients: pa.Array, layout: RecordColumns) -> Iterator[list[Passage]]:
    for texts in patients:
        passages, records = [], set()
        for text in sorted(texts.as_py(), key=lambda text: (text["record"] or 0, text["place"])):
            fields = dict(zip(layout.read, text["fields"].values(), strict=True))
            fields[RECORD] = text["record"]
            record = tuple(cell for name, cell in fields.items() if name != COLUMN)
            if record not in records:
                records.add(record)
                passages += layout.stated(fields)
            facts = in_text_order(Fact(*fact.values()) for fact in text["facts"])
            passages.append(layout.passage(fields, facts))
        yield passages
