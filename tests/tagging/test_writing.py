import json
import os
import random
import signal
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
import spacy
from openpyxl import load_workbook
from pyarrow import parquet
from spacy.tokens import DocBin, Span
from spacy.vocab import Vocab

from medner_spacy.io.cells import without_guard
from medner_spacy.io.docbins import read_docs
from medner_spacy.schema.findings import FindingSchema
from tests.corpus.writers import spans_in
from tests.evaluation.browser import opened
from tests.tagging.notes import HEADER, NOTES, ROWS, TERMS, cells, confidence, save

SCHEMA = FindingSchema()
findings_of = SCHEMA.rows
TABLES = [".csv", ".xlsx", ".parquet"]
PIECES = [*TERMS, *"无曾之,;\"'\r\n\t <&%\0\x0b\x85\u2028\uffff😷=-", "\r\n", "_x0041_", "%s"]


@pytest.mark.parametrize("source", [".jsonl", *TABLES])
@pytest.mark.parametrize("suffix", TABLES)
def test_every_table_has_the_same_rows(medner, source, suffix):
    rows = medner.rows(save(Path(f"in{source}"), [HEADER, *NOTES]), to=f"out{suffix}")
    assert list(rows[0]) == ["record", "id", "board", *SCHEMA.names]
    assert cells(rows) == ROWS
    assert float(rows[0]["confidence"]) == confidence(NOTES[0][2], 1)


@pytest.mark.parametrize("suffix", [*TABLES, ".jsonl", ".spacy"])
def test_any_text_and_any_cell_come_through_exactly(medner, models, suffix, monkeypatch):
    monkeypatch.setattr("medner_spacy.io.writers.parquet._BATCH_ROWS", 50)
    monkeypatch.setattr("medner_spacy.io.writers.parquet._BATCH_BYTES", 500)
    rng = random.Random(0)
    notes = [["".join(rng.choices(PIECES, k=rng.randint(1, 12))) for _ in "ab"] for _ in range(150)]
    save(Path("in.jsonl"), [["id", "text"], *notes])
    expected = [
        (id_, text, findings_of(models["zh_medner_crf"](text), text)) for id_, text in notes
    ]
    assert all(
        text[f["start"] : f["end"]] == f["text"] for _, text, found in expected for f in found
    )
    if suffix == ".spacy":
        medner("tag", "in.jsonl", "-o", "out.spacy")
        docs = DocBin().from_disk("out.spacy").get_docs(Vocab())
        actual = [(d.user_data["record"]["id"], d.text, findings_of(d, d.text)) for d in docs]
        assert actual == expected
        return
    rows = medner.rows("in.jsonl", to=f"out{suffix}")
    if suffix == ".jsonl":
        assert [(r["id"], r["text"], r["entities"]) for r in rows] == expected
        return
    plain = without_guard if suffix == ".csv" else str
    actual = [[*map(plain, row)] for row in cells(rows, "id", "text", "start")]
    assert actual == [
        [plain(id_), *pair]
        for id_, _, found in expected
        for pair in [(f["text"], str(f["start"])) for f in found] or [("", "")]
    ]


def test_findings_hold_nested_spans_once_and_none_for_what_nobody_said(models):
    doc = models["blank"]("左膝肿胀")
    doc.ents = [Span(doc, 0, 4, "SYM")]
    doc.spans["sc"] = [*doc.ents, Span(doc, 0, 2, "BODY")]
    assert [tuple(row.values()) for row in findings_of(doc, doc.text)] == [
        ("左膝", "BODY", 0, 2, None, None, None),
        ("左膝肿胀", "SYM", 0, 4, None, None, None),
    ]


def test_cells_never_become_formulas(medner):
    ids = ["=A1", "@x", "+A1", " =A1", "＝A1", "-2+3", "-5", "-", "007"]
    save(Path("in.jsonl"), [["=id", "text"], *([id_, "=1+1"] for id_ in ids)])
    rows = medner.rows("in.jsonl")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfrecord,'=id,text,")
    assert cells(rows, "'=id", "text") == [["'" * (n < 6) + x, "'=1+1"] for n, x in enumerate(ids)]
    assert cells(medner.rows("in.jsonl", to="a.xlsx"), "=id", "text") == [[x, "=1+1"] for x in ids]
    assert {cell.data_type for row in load_workbook("a.xlsx").active for cell in row} == {"s", "n"}


def test_clashing_columns_are_renamed_and_convert_reads_the_jsonl(medner):
    header = ["record", "Label", "input_label", "annotation_id", "answer", "patient_id", "text"]
    save(Path("in.jsonl"), [header, ["r", [[0, 1, "X"]], "b", 1, "reject", "p", "😷无发热"]])
    rows = medner.rows("in.jsonl")
    assert cells(rows, "input_record", "input_Label_2", "input_label", "label") == [
        ["r", '[[0, 1, "X"]]', "b", "SYM"]
    ]
    medner("tag", "in.jsonl", "-o", "out.jsonl")
    medner("convert", "out.jsonl", "-o", "out.spacy")
    assert spans_in(Path("out.spacy")) == [("😷无发热", [(2, 4, "SYM")])]


def test_parquet_keeps_types_and_excel_keeps_digits(medner):
    columns = {
        "long": pa.array([110101199003071234]),
        "day": pa.array([date(2024, 3, 1)]),
        "time": pa.array([datetime(2024, 3, 1, 8)]),
        "zoned": pa.array([datetime(2024, 3, 1, 8, tzinfo=UTC)]),
        "price": pa.array([Decimal("1.50")]),
        "codes": pa.array([["J06", "R50"]]),
        "none": pa.array([None], pa.int8()),
    }
    parquet.write_table(pa.table(columns | {"text": ["发热".encode()]}), "in.parquet")
    medner("tag", "in.parquet", "-o", "out.parquet")
    assert parquet.read_table("out.parquet", columns=list(columns)) == pa.table(columns)
    (row,) = medner.rows("in.parquet", to="out.xlsx")
    assert [row[name] for name in columns] == [
        "110101199003071234",
        datetime(2024, 3, 1),
        datetime(2024, 3, 1, 8),
        "2024-03-01 08:00:00+00:00",
        1.5,
        '["J06", "R50"]',
        None,
    ]


def test_a_late_column_and_a_late_type_are_not_lost(medner):
    records = [{"id": n, "age": n, "text": "发热"} for n in range(60)]
    records.append({"id": "007", "age": 0.5, "ward": 3, "text": "咳嗽"})
    Path("in.jsonl").write_text("\n".join(map(json.dumps, records)))
    rows = medner.rows("in.jsonl", to="out.parquet")
    assert [(r["id"], r["age"], r["ward"]) for r in rows[-2:]] == [
        ("59", 59, None),
        ("007", 0.5, 3),
    ]


def test_the_limits_of_excel(medner, monkeypatch):
    monkeypatch.setattr("medner_spacy.io.writers.excel.MAX_ROWS", 3)
    save(Path("in.jsonl"), [HEADER, [NOTES[0][0], "😷" * 20_000, NOTES[0][2]], *NOTES[1:]])
    rows = medner.rows("in.jsonl", to="out.xlsx")
    assert cells(rows) == ROWS
    assert rows[0]["board"] == "😷" * 16_383
    assert "over 4 sheets" in medner.said
    assert "were cut" in medner.said
    assert "All: 4 records, 4 mentions counted" in medner("stats", "out.xlsx")


def test_nothing_is_overwritten_unasked_and_an_input_never(medner):
    Path("in").mkdir()
    source = save(Path("in/a.csv"), [HEADER, *NOTES])
    medner("tag", source, "-o", "new/out.csv")
    assert "--overwrite" in medner.refusal("tag", source, "-o", "new/out.csv")
    for given in (source, "in"):
        assert "one of the inputs" in medner.refusal("tag", given, "-o", source, "--overwrite")
    assert ".parquet" in medner.refusal("tag", source, "-o", "out.doc")
    assert "entities, not texts" in medner.refusal("tag", "new/out.csv", "-o", "again.csv")


@pytest.fixture
def interruptible():
    """A shell's background job starts with Ctrl+C ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("suffix", [*TABLES, ".jsonl", ".spacy", ".html"])
def test_an_interrupted_run_leaves_the_old_output_alone(medner, models, monkeypatch, suffix, stop):
    nlp = models["zh_medner_crf"]

    def pipe(texts):
        yield nlp(next(texts))
        assert [path.name for path in Path().rglob(f"*{suffix}")] == [output.name]
        os.kill(os.getpid(), stop)
        yield from map(nlp, texts)

    monkeypatch.setattr(nlp, "pipe", pipe)
    Path("in.txt").write_text("发热\n咳嗽", "utf-8")
    (output := Path(f"out{suffix}")).write_text("old")
    medner("tag", "in.txt", "--lines", "-o", output, "--overwrite", code=128 + stop)
    assert sorted(Path().iterdir()) == [Path("in.txt"), output]
    assert output.read_text() == "old"


def test_the_page_shows_negation_and_keeps_markup_as_text(medner):
    markup = "<script>alert(1)</script>"
    save(Path("in.csv"), [["<i>", "text"], [markup, f"无发热，血糖<b且>3{markup}=1+1"]])
    medner("tag", "in.csv", "-o", "out.html")
    with opened(Path("out.html")) as page:
        assert page.text_content(".text mark.negated") == "发热"
        assert page.text_content(".text") == f"无发热，血糖<b且>3{markup}=1+1"
        assert page.text_content(".note .facts").strip() == f"<i> {markup}"
        page.click(".note summary")
        assert "=1+1\tA<B" in page.inner_text("tbody")


@pytest.mark.parametrize("tokenizer", ["medner.CharTokenizer.v1", "medner.JiebaTokenizer.v1"])
def test_a_docbin_keeps_ids_and_every_span_group(medner, models, monkeypatch, tokenizer):
    nlp = spacy.blank("zh", config={"nlp": {"tokenizer": {"@tokenizers": tokenizer}}})
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "SYM", "pattern": "咳嗽", "id": "R05"}])
    ruler = nlp.add_pipe("span_ruler", config={"spans_key": "times"})
    ruler.add_patterns([{"label": "TIME", "pattern": "三天", "id": "P3D"}])
    monkeypatch.setitem(models, "ruled", nlp)
    medner("tag", "-", "-o", "out.spacy", "--model", "ruled", stdin="咳嗽，三天")
    (doc,) = DocBin().from_disk("out.spacy").get_docs(Vocab())
    assert len(doc) == 5
    assert [(span.text, span.id_) for span in [*doc.ents, *doc.spans["times"]]] == [
        ("咳嗽", "R05"),
        ("三天", "P3D"),
    ]


def test_a_large_docbin_is_a_folder_of_shards_that_every_reader_takes(medner, monkeypatch):
    monkeypatch.setattr("medner_spacy.io.docbins.ONE_FILE_CHARACTERS", 10)
    monkeypatch.setattr("medner_spacy.io.docbins.SHARD_CHARACTERS", 5)
    save(Path("in.csv"), [HEADER, *NOTES[:3]])
    for _ in range(2):
        medner("tag", "in.csv", "-o", "out.spacy", "--overwrite")
    assert len(list(Path("out.spacy").iterdir())) == 3
    docs = read_docs(Path("out.spacy"), Vocab())
    assert [doc.text for doc in docs] == [note[2] for note in NOTES[:3]]
    assert len(list(spacy.training.Corpus("out.spacy")(spacy.blank("xx")))) == 3
    assert "All: 3 records" in medner("stats", "out.spacy")
    assert "2 texts" in medner("review", "out.spacy", "-o", "review.jsonl")
