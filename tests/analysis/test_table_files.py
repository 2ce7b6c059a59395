import random
import sys
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook
from pyarrow import parquet

from medner_spacy import patients
from medner_spacy.util.errors import MednerError
from tests.analysis.findings import (
    FORMATS,
    WARD,
    WARD_COLUMNS,
    WARD_TABLE,
    found,
    measured,
    table,
    tagged,
)
from tests.tagging.notes import HEADER, NOTES, cells, read, save

OPTIONS = ["--by", "id", "--columns", WARD_COLUMNS]


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_gives_the_same_table_and_trace(medner, suffix):
    said = medner("table", tagged(f"in{suffix}", WARD), *OPTIONS, "-o", "a.parquet")
    assert parquet.read_table("a.parquet").to_pydict() == WARD_TABLE
    assert "2 records had no id" in said and "Date column: 记录日期" in said
    medner("table", tagged("other.jsonl", WARD), *OPTIONS, "-o", "b.parquet")
    assert read(Path("a.trace.parquet")) == read(Path("b.trace.parquet"))


@pytest.mark.parametrize("suffix", [*FORMATS, ".spacy"])
def test_what_tag_writes(medner, suffix):
    medner("tag", save(Path("notes.csv"), [HEADER, *NOTES]), "-o", f"in{suffix}")
    said = medner("table", f"in{suffix}", "--by", "Board", "-o", "t.csv")
    assert "Columns: age | sex | 感冒 | 咳嗽 | 头痛 | 发热 | allergies" in said
    assert cells(read(Path("t.csv")), "board", "感冒", "咳嗽", "发热") == [
        ["内科", "", "yes", "no"],
        ["儿科", "yes", "yes", ""],
    ]


def test_a_workbook_has_the_trace_as_its_second_sheet(medner):
    medner("table", tagged("in.csv", WARD), *OPTIONS, "-o", "t.xlsx")
    rows, trace = load_workbook("t.xlsx")
    assert {name: cells for name, *cells in zip(*rows.values, strict=True)} == WARD_TABLE
    lines = [dict(zip(next(trace.values), row, strict=True)) for row in list(trace.values)[1:]]
    used = {(line["id"], line["heading"]) for line in lines if line["used"] == "yes"}
    assert used == {
        (id_, heading)
        for heading, column in list(WARD_TABLE.items())[1:]
        for id_, cell in zip(WARD_TABLE["id"], column, strict=True)
        if cell
    }
    assert ["003", "糖尿病", "no", "a relative's", "3", "1"] in cells(
        lines, "id", "heading", "used", "remark", "record", "start"
    )


def test_notes_with_no_findings_have_rows_and_an_empty_trace(medner):
    for suffix in (".xlsx", ".csv", ".parquet"):
        medner("table", tagged("in.csv", [("a",), ("b",)]), "--by", "id", "-o", f"t{suffix}")
        assert cells(read(Path(f"t{suffix}")), "id", "age") == [["a", ""], ["b", ""]]
    assert load_workbook("t.xlsx")["trace"].max_row == 1


def test_sorted_rows_and_findings_that_wait_on_disk(medner, monkeypatch):
    monkeypatch.setattr("medner_spacy.analysis.patients.table._SPOOLED_BYTES", 10)
    rows = read(tagged("in.csv", WARD))
    random.Random(0).shuffle(rows)
    save(Path("sorted.csv"), [list(rows[0]), *cells(rows, *rows[0])])
    medner("table", "sorted.csv", *OPTIONS, "-o", "t.parquet")
    assert parquet.read_table("t.parquet").to_pydict() == WARD_TABLE


def test_a_patient_is_one_row_across_files_but_a_record_number_is_not(medner):
    first = tagged("a.xlsx", [(7, measured("血糖", 9)), ("007",)])
    second = tagged("b.csv", [("7.0", measured("血糖", 6))])
    medner("table", first, second, "--by", "id", "--value", "last", "-o", "t.csv")
    assert cells(read(Path("t.csv")), "id", "血糖 last") == [["7", "6"], ["007", ""]]
    assert cells(read(Path("t.trace.csv")), "source_file") == [["b.csv"], ["a.xlsx"]]
    assert "3 rows" in medner("table", first, second, "--by", "record", "-o", "r.csv")


def test_a_row_for_each_visit_of_each_patient(medner):
    notes = [({"id": id_, "visit": visit},) for id_, visit in ("a1", "b1", "a2", "a1")]
    result = table(medner, notes, "--by", "visit")
    assert (result["id"], result["visit"]) == (["a", "b", "a"], ["1", "1", "2"])


def test_a_workbook_in_which_dates_became_days_and_cells_were_merged(medner):
    values = [measured("血糖", n, date=date(2021, 3, day)) for n, day in [(9, 5), (6, 4)]]
    workbook = load_workbook(tagged("in.xlsx", [("a", *values)]))
    workbook.active.merge_cells("B2:B3")
    workbook.active.merge_cells("C2:C3")
    workbook.save("in.xlsx")
    medner("table", "in.xlsx", "--by", "id", "-o", "t.csv")
    assert cells(read(Path("t.csv")), "id", "血糖 first") == [["a", "6"]]


def test_refusals_write_nothing(medner):
    source = tagged("t.trace.csv", WARD)

    def refusal(*options, to="out.csv"):
        return medner.refusal("table", source, "--by", "id", "-o", to, *options)

    assert "inputs" in refusal("--overwrite", to="t.csv")
    assert "t.trace.csv: --by ward: no such column" in refusal("--by", "ward")
    assert "no such column" in refusal("--date-column", "day")
    assert "Did you mean 糖尿病" in refusal("--columns", "糖尿柄啊")
    assert "highest" in refusal("--value", "mean")
    assert ".xlsx" in refusal(to="out.txt")
    Path("out.trace.csv").write_text("mine")
    assert "--overwrite" in refusal()
    source = tagged("bad.jsonl", [("a", found("TEST", "血糖", unit=["x"]))])
    assert "bad.jsonl, line 1" in refusal("--overwrite")
    source = tagged("bad.csv", [("a", found("TEST", "血糖", "maybe"))])
    assert "bad.csv: Unknown assertion 'maybe'" in refusal("--overwrite")


@pytest.mark.filterwarnings("ignore:2 records had no id")
def test_pandas_gets_the_same_table(medner, monkeypatch):
    source = tagged("in.csv", WARD)
    medner("table", source, *OPTIONS, "-o", "t.parquet")
    for frame, name in [
        (patients.table(source, "id", WARD_COLUMNS.split(",")), "t.parquet"),
        (patients.trace("in.csv", ["id"], WARD_COLUMNS), "t.trace.parquet"),
    ]:
        plain = frame.astype(object).where(pd.notna(frame), None)
        assert plain.to_dict("records") == read(Path(name))
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(MednerError, match=r"\[pandas\]"):
        patients.table(source, "id")
