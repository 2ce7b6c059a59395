"""Each folder of cases/ has a file of a kind that is easy to misread, and its right result."""

import json
from pathlib import Path

import pytest
import spacy

from tests.support import READY_FOLDER

CASES = sorted(Path(__file__).with_name("cases").iterdir())
# These are ambiguous, and the message names the cause.
REFUSED = {"no-header": "no header row", "title-column": "'内容', '现病史'"}


@pytest.fixture(scope="module")
def models():
    return {"zh_medner_crf": spacy.load(READY_FOLDER)}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(medner, case):
    expected = json.loads((case / "expected.json").read_text("utf-8"))
    (source,) = case.glob("input.*")
    if case.name in REFUSED:
        assert expected["may_refuse"]
        assert REFUSED[case.name] in medner.refusal("tag", source, "-o", "out.jsonl")
        return
    records = medner.rows(source, *expected.get("options", []), to="out.jsonl")
    rows = [[*r.values(), *entity.values()] for r in records for entity in r["entities"]]
    for wanted in expected["rows"]:
        assert any(all(value in row for value in wanted) for row in rows), wanted
    assert len(records) == expected.get("records", len(records))
    assert all(words in medner.said for words in expected.get("says", []))
