import csv
import json
from datetime import datetime

import pytest
from openpyxl import Workbook, load_workbook
from typer.testing import CliRunner

from medner_spacy.cli import app
from medner_spacy.io.reading import TableOptions
from medner_spacy.tagging.run import tag
from medner_spacy.util.errors import MednerError

TEXT = "昨日体温36.8℃，毒素0.0000001g，甘草6g。"
ROWS = [
    {"value": 36.8, "unit": "℃", "date": "2024-02-29", "prescription": None},
    {"value": 1e-7, "unit": "g", "date": "2024-02-29", "prescription": None},
    {"value": 6, "unit": "g", "date": None, "prescription": 1},
]


@pytest.fixture
def ruled(nlp):
    labels = {"体温": "TEST", "毒素": "TEST", "甘草": "HERB"}
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"pattern": name, "label": label} for name, label in labels.items()])
    return nlp


def notes_in(folder, *days):
    workbook = Workbook()
    for row in [("text", "记录时间"), *((TEXT, day) for day in days)]:
        workbook.active.append(row)
    workbook.save(folder / "notes.xlsx")
    return folder / "notes.xlsx"


def rows_in(path):
    if path.suffix == ".jsonl":
        lines = path.read_text("utf-8").splitlines()
        return [entity for line in lines for entity in json.loads(line)["entities"]]
    if path.suffix == ".xlsx":
        header, *rows = load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    return pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist()


@pytest.mark.parametrize("suffix", [".jsonl", ".xlsx", ".parquet"])
def test_details_are_flat_typed_fields(ruled, tmp_path, suffix):
    notes, output = notes_in(tmp_path, datetime(2024, 3, 1, 9)), tmp_path / f"out{suffix}"
    tag([notes], output, ruled, TableOptions(), pytest.fail, date_column="记录时间")
    assert [{name: row[name] for name in ROWS[0]} for row in rows_in(output)] == ROWS


def test_the_command_writes_values_in_full_and_names_bad_days(ruled, tmp_path):
    ruled.to_disk(tmp_path / "model")
    notes, output = notes_in(tmp_path, "2024/3/1", "不详", None), tmp_path / "out.csv"
    options = ["-o", output, "--model", tmp_path / "model", "--date-column", "记录时间"]
    result = CliRunner().invoke(app, list(map(str, ["tag", notes, *options])))
    assert result.exit_code == 0
    assert "in 1 record, first in record 2" in result.output
    rows = list(csv.DictReader(output.read_text("utf-8-sig").splitlines()))
    assert [row["value"] for row in rows[:2]] == ["36.8", "1e-07"]
    assert [row["date"] for row in rows[::3]] == ["2024-02-29", "", ""]


def test_a_date_column_that_cannot_be_used_is_refused(ruled, tmp_path):
    arguments = [notes_in(tmp_path, "2024-03-01")], tmp_path / "out.csv", ruled, TableOptions()
    with pytest.raises(MednerError, match=r"No column '日期'.*记录时间"):
        tag(*arguments, pytest.fail, date_column="日期")
    ruled.remove_pipe("medner_details")
    with pytest.raises(MednerError, match="needs a pipeline with medner_details"):
        tag(*arguments, pytest.fail, date_column="记录时间")
    assert not (tmp_path / "out.csv").exists()
