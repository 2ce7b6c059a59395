"""The commands and the code of docs/patients.md give the table that it shows."""

import re
import shlex
from pathlib import Path

from openpyxl import load_workbook

from medner_spacy.pipelines.loading import load_pipeline
from tests.support import READY_FOLDER
from tests.tagging.notes import save

MANUAL = (Path(__file__).parents[2] / "docs" / "patients.md").read_text("utf-8")


def rows_of(markdown):
    header, _, *rows = markdown.splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in (header, *rows)]


def test_from_a_sheet_of_notes_to_a_table(medner, models, monkeypatch):
    monkeypatch.setitem(models, "zh_medner_crf", load_pipeline(str(READY_FOLDER)))
    notes, shown, *_ = map(rows_of, re.findall(r"(?:^\|.*\n)+", MANUAL, re.MULTILINE))
    save(Path("notes.xlsx"), notes)
    for line in re.search(r"```sh\n(.*?)```", MANUAL, re.DOTALL)[1].splitlines():
        medner(*shlex.split(line)[1:])
    sheet = load_workbook("patients.xlsx").active
    assert [["" if cell is None else str(cell) for cell in row] for row in sheet.values] == shown
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], names)
    assert names["patients"]["血红蛋白 last (g/L)"].tolist()[:2] == [115, 131]
