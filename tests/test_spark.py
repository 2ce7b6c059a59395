import os
import re
import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import SparkSession, functions
from typer.testing import CliRunner

from medner_spacy import spark as module
from medner_spacy.cli import app
from medner_spacy.spark import tag
from medner_spacy.util.errors import MednerError
from tests.analysis.findings import WARD, WARD_COLUMNS
from tests.analysis.findings import tagged as tagged_file
from tests.serving.samples import pipeline, random_texts, with_lengths
from tests.support import blank

SETTINGS = {
    "spark.master": "local[2]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "300",
    # So short a run is over before the optimising compiler pays.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


@pytest.fixture(scope="module")
def spark():
    if not shutil.which("java"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("java is not on PATH")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("plugin")), prepend=os.pathsep)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with SparkSession.builder.config(map=SETTINGS).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    pipeline().to_disk(folder)
    return folder


def test_two_workers_give_the_rows_of_medner_tag_and_each_loads_once(spark, model, tmp_path):
    bad = ["发热".encode("gb18030"), b"a" * 1_000_001]
    texts = [None, b"", b" \n", *bad, *(text.encode() for text in random_texts(1395))]
    notes = pa.table(
        {
            "id": [f"{number:04}" for number in range(len(texts))],
            "病历": texts,
            "Label": [number % 3 or None for number in range(len(texts))],
            "text": ["a title"] * len(texts),
        }
    )
    source, output = tmp_path / "notes.parquet", tmp_path / "tagged.parquet"
    pq.write_table(notes, source)
    command = ["tag", source, "-o", output, "--model", model, "--text-column", "病历"]
    printed = CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False).stderr
    expected = pq.read_table(output)

    frame = spark.read.parquet(str(source)).repartition(4)
    actual = tag(frame, "病历", model).toArrow().sort_by("id")
    assert actual.column_names == [*expected.column_names, "skipped"]
    assert actual.schema.types[:-1] == expected.schema.types
    rows = actual.to_pylist()
    assert len({row["record"] for row in rows}) == len(texts)
    assert len({(row.pop("record"), row["id"]) for row in rows}) == len(texts)
    skipped = {row["id"]: row["skipped"] for row in rows if row["skipped"]}
    assert list(skipped) == ["0003", "0004"]
    assert all(reason in printed for reason in skipped.values())
    tagged = [row for row in rows if not row.pop("skipped")]
    assert tagged == [
        row | {"confidence": pytest.approx(row["confidence"], abs=1e-3)}
        for row in expected.drop_columns("record").to_pylist()
    ]
    assert [(row["id"], row["label"]) for row in tagged[:2]] == [("0000", None), ("0001", None)]
    assert {"negated", "present"} <= {row["assertion"] for row in tagged}

    @functions.arrow_udf("array<long>")
    def loads(numbers):
        from medner_spacy.spark import _pipeline

        return pa.array([[os.getpid(), _pipeline.cache_info().misses]] * len(numbers))

    by_worker = dict(
        row[0] for row in spark.range(4, numPartitions=4).select(loads("id")).collect()
    )
    assert list(by_worker.values()) == [1, 1]


def test_other_columns_keep_their_types_whatever_their_names(spark, model):
    notes = spark.sql(
        """SELECT 9007199254740993 AS `a.b`, 1.50BD AS `a.b`, map('k', array(1Y)) AS skipped,
        TIMESTAMP_NTZ '1500-01-01 00:00:00.000001' AS start, named_struct('x', X'FF') AS record,
        note AS Text FROM VALUES ('😀糖尿病'), (string(X'FF')), (NULL) AS notes(note)"""
    )
    entities = tag(notes, model=model).where("label IS NULL OR label = 'DISEASE'")
    assert entities.columns[1:6] == ["a.b", "a.b_2", "skipped", "input_start", "input_record"]
    assert [kind for _, kind in entities.dtypes[1:6]] == [kind for _, kind in notes.dtypes[:5]]
    rows = entities.collect()
    assert [row[1:6] for row in rows] == [notes.drop("Text").first()[:]] * 3
    assert [(row.text, row.start, row.skipped_2) for row in rows] == [
        ("糖尿病", 1, None),
        (None, None, "its text is not UTF-8."),
        (None, None, None),
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("note", "no column 'note'"), ("id", "the type integer"), ("a", "more than one column 'a'")],
)
def test_a_wrong_text_column_is_refused_at_once(spark, name, cause):
    with pytest.raises(MednerError, match=cause):
        tag(spark.sql("SELECT 1 AS id, '' AS a, '' AS a"), name)


def test_a_field_that_a_pipe_adds_is_a_column(spark, tmp_path):
    with_lengths().to_disk(tmp_path)
    entities = tag(spark.sql("SELECT '否认糖尿病' AS text"), model=tmp_path)
    assert entities.dtypes[-2] == ("length", "int")
    assert entities.first().length == 3


def test_the_context_is_a_column_only_when_asked_for(spark, model):
    notes = spark.sql("SELECT '好。否认糖尿病。' AS text")
    assert "context" not in tag(notes, model=model).columns
    assert tag(notes, model=model, context=True).tail(1)[0].context == "否认糖尿病。"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_patient_table_is_that_of_medner_table(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notes = [
        (cells | {"Sex": "男" if cells["id"] == "003" else None}, *own) for cells, *own in WARD
    ]
    source = tagged_file("in.parquet", notes)
    findings = spark.read.parquet(str(tmp_path / source)).repartition(3).cache()
    for make, columns, name in [
        (module.table, "", "t.parquet"),
        (module.table, WARD_COLUMNS, "t.parquet"),
        (module.trace, WARD_COLUMNS, "t.trace.parquet"),
    ]:
        command = ["table", str(source), "--by", "id", "--columns", columns, "-o", "t.parquet"]
        CliRunner().invoke(app, [*command, "--overwrite"], catch_exceptions=False)
        actual, expected = make(findings, "id", columns).toArrow(), pq.read_table(name)
        assert actual.schema.types == expected.schema.types
        assert actual.to_pylist() == expected.to_pylist()


def test_a_folder_that_is_saved_again_is_loaded_again(tmp_path):
    def load():
        return module._pipeline(str(tmp_path), module._saved_at(tmp_path))

    blank().to_disk(tmp_path)
    os.utime(tmp_path / "meta.json", (0, 0))
    first = load()
    assert load() is first
    blank().to_disk(tmp_path)
    assert load() is not first


def test_the_manual(spark, model, tmp_path, capsys):
    notes = tmp_path / "notes.parquet"
    pq.write_table(pa.table({"note": ["头痛伴恶心三天，否认糖尿病。", None]}), notes)
    manual = (Path(__file__).parents[1] / "docs" / "spark.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    names = {}
    example = example.replace("zh_medner_crf", model.as_posix())
    exec(example.replace(notes.name, notes.as_posix()), names)
    shown = capsys.readouterr().out
    assert "SYM" in shown and "糖尿病" not in shown
    assert names["entities"].where("assertion = 'negated'").first().text == "糖尿病"


def test_relative_dates_count_from_the_date_column(spark, tmp_path):
    nlp = blank()
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "TEST", "pattern": "体温"}])
    nlp.add_pipe("medner_details")
    nlp.to_disk(tmp_path)
    days = "VALUES (DATE '2024-03-01'), (NULL) AS days(day)"
    notes = spark.sql(f"SELECT day, '昨日体温36.8℃' AS text FROM {days}")
    rows = tag(notes, model=tmp_path, date_column="day").orderBy("record").collect()
    assert [(row.value, row.date) for row in rows] == [(36.8, "2024-02-29"), (36.8, None)]
