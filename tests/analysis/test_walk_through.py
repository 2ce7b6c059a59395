"""The commands and the code of docs/patients.md and of the README give their tables."""

import re
import shlex
from pathlib import Path

from openpyxl import load_workbook

from medner_spacy.pipelines.loading import load_pipeline
from tests.support import READY_FOLDER
from tests.tagging.notes import save

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "patients.md").read_text("utf-8")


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


def test_the_readmes_commands(medner):
    save(Path("notes.xlsx"), [["住院号", "病历"], ["001", "咳嗽三天，无发热。"], ["001", "复诊。"]])
    readme = (ROOT / "README.md").read_text("utf-8")
    for line in re.findall(r"^medner ((?:tag|table) .*)", readme, re.MULTILINE):
        medner(*shlex.split(line, comments=True))
    header, patient = load_workbook("patients.xlsx").active.values
    cells = dict(zip(header, patient, strict=True))
    assert (cells["住院号"], cells["咳嗽"]) == ("001", "yes")
