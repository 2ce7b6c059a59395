from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.analysis.findings import FORMATS, found, tagged
from tests.tagging.notes import cells, read


def herbs(number, *names):
    return [found("HERB", name, prescription=number) for name in names]


CASES = [
    (
        {"id": "a", "ward": "内"},
        found("SYNDROME", "少阳证"),
        found("FORMULA", "小柴胡汤"),
        *herbs(1, "柴胡", "黄芩"),
        *herbs(2, "桂枝", "白芍"),
    ),
    ({"id": "a", "ward": "外"}, found("FORMULA", "桂枝汤"), *herbs(1, "柴胡", "黄芩", "白芍")),
    ({"id": "b", "ward": "内"}, found("SYNDROME", "少阳证"), *herbs(1, "柴胡")),
    ({"id": "", "ward": "内"}, found("HERB", "黄芩")),
    ({"id": "", "ward": "内"},),
]
RULE = ("first", "second", "support", "confidence", "reverse_confidence", "lift")


@pytest.mark.parametrize("suffix", FORMATS)
def test_herbs_are_paired_within_a_prescription(medner, suffix):
    said = medner("stats", tagged(f"in{suffix}", CASES), "--per", "prescription", "-o", "p.csv")
    assert "All: 4 prescriptions" in said and "Confidence → (%)" in said
    pairs = cells(read(Path("p.csv")), *RULE)
    assert pairs[0] == ["柴胡", "黄芩", "0.5", "0.666667", "1.0", "1.333333"]
    assert {"柴胡", "桂枝"} not in [{*pair[:2]} for pair in pairs]


def test_counting_patients_and_pairing_two_labels(medner):
    options = ["--per", "ID", "--pair", "formula,syndrome"]
    said = medner("stats", tagged("in.csv", CASES), *options, "--by", "ward")
    assert all(f"{name} patients" in said for name in ("All: 4", "内: 4", "外: 1"))
    medner("stats", "in.csv", *options, "-o", "s.xlsx")
    counts, pairs = (list(sheet.values) for sheet in load_workbook("s.xlsx"))
    assert counts[0][3:6] == ("patients", "of_patients", "mentions")
    assert ("柴胡", 2, 4, 3) in [row[2:6] for row in counts]
    assert sorted(row[2:] for row in pairs[1:]) == [
        (formula, "SYNDROME", "少阳证", 1, 4, 0.25, 1, 0.5, 2) for formula in ("小柴胡汤", "桂枝汤")
    ]
    medner("stats", "in.csv", *options, "-o", "s.html")
    assert "Together in a patient" in Path("s.html").read_text("utf-8")


def test_refusals(medner):
    source = tagged("in.csv", CASES[3:])
    assert "two labels" in medner.refusal("stats", source, "--pair", "HERB")
    assert "There are HERB" in medner.refusal("stats", source, "--pair", "HERB,DRUG")
    assert "no such column" in medner.refusal("stats", source, "--per", "patient")
    assert "medner_details" in medner.refusal("stats", source, "--per", "prescription")
