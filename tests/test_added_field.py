"""A field that one pipe adds reaches every output. test_spark.py has Spark's part."""

from pathlib import Path

import pytest
from spacy.vocab import Vocab

from medner_spacy.io.docbins import read_docs
from medner_spacy.io.reading import TableOptions
from medner_spacy.tagging.run import tag
from tests.serving.client import ask, serving
from tests.serving.samples import with_lengths
from tests.tagging.notes import cells, read, save

TEXT = "否认糖尿病"


@pytest.fixture(scope="module")
def nlp():
    return with_lengths()


def tagged(nlp, folder, suffix):
    source = save(Path(folder, "in.csv"), [["length", "text"], ["long", TEXT]])
    tag([source], folder / f"out{suffix}", nlp, TableOptions(), pytest.fail)
    return folder / f"out{suffix}"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_tables(nlp, tmp_path, suffix):
    rows = read(tagged(nlp, tmp_path, suffix))
    assert cells(rows, "input_length", "text", "length") == [["long", "糖尿病", "3"]]
    assert isinstance(rows[0]["length"], str if suffix == ".csv" else int)


def test_jsonl_and_docbin(nlp, tmp_path):
    (record,) = read(tagged(nlp, tmp_path, ".jsonl"))
    (doc,) = read_docs(tagged(nlp, tmp_path, ".spacy"), Vocab())
    assert record["entities"][0]["length"] == doc.ents[0]._.length == 3


def test_the_api_and_its_schema(nlp):
    with serving(nlp) as url:
        _, answer = ask(url, "/tag", {"text": TEXT})
        _, api = ask(url, "/openapi.json")
    assert answer["entities"][0]["length"] == 3
    field = api["components"]["schemas"]["Entity"]["properties"]["length"]
    assert field["description"] == "How many characters the mention has."
