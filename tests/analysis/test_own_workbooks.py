from datetime import date, datetime
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from medner_spacy.io.reading import TableOptions, open_tables
from medner_spacy.io.sources import Source
from medner_spacy.io.tagged_workbooks import open_tagged
from medner_spacy.io.writers.columns import Column, Group, OutputTable
from medner_spacy.io.writers.excel import write_excel
from medner_spacy.util.errors import MednerError

CELLS = ["007", " 😷\r\n\x01_x0041_", "<c/></row>&lt;&#13;", None, True, 7, 1e-7, -2.0, 10**12]
CELLS += [date(2021, 3, 5), datetime(2021, 3, 5, 8, 30), datetime(2021, 3, 5)]


def contents(opener, path):
    with opener(Source(path.name, path), TableOptions(("text",)), pytest.fail) as tables:
        return repr([(table.name, list(table.records)) for table in tables])


@pytest.fixture
def workbook(tmp_path, monkeypatch):
    monkeypatch.setattr("medner_spacy.io.writers.excel.MAX_ROWS", 8)
    monkeypatch.setattr("medner_spacy.io.tagged_workbooks._BLOCK_CHARACTERS", 50)
    groups = (Group([number, cell, "发热"]) for number, cell in enumerate(CELLS))
    columns = [Column(name) for name in ("record", "cell", "text")]
    write_excel(OutputTable("findings", columns, [], groups), tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_our_workbook_reads_as_through_openpyxl_but_without_it(workbook, monkeypatch):
    expected = contents(open_tables, workbook)
    monkeypatch.delattr("medner_spacy.io.readers.xlsx.worksheets")
    assert contents(open_tagged, workbook) == expected


def test_a_workbook_that_was_saved_again(workbook):
    load_workbook(workbook).save(workbook)
    assert contents(open_tagged, workbook) == contents(open_tables, workbook)


def test_a_damaged_workbook_is_refused(workbook):
    damaged = workbook.with_name("b.xlsx")
    with ZipFile(workbook) as whole, ZipFile(damaged, "w") as copy:
        for name in whole.namelist():
            copy.writestr(name, whole.read(name).replace(b"<v>7<", b"<v>x<"))
    with pytest.raises(MednerError, match="damaged"):
        contents(open_tagged, damaged)
