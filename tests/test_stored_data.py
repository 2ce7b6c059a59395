"""Files as each release wrote them. Add a folder for a new format; never rewrite an old one."""

import json
import shutil
from pathlib import Path

import pytest
import spacy

from medner_spacy.io.docbins import read_docs
from medner_spacy.io.sources import Source
from medner_spacy.io.tagged import read_tagged
from medner_spacy.schema.findings import CONFIDENCE
from medner_spacy.schema.gold import Gold, all_entities

FORMAT_1 = Path(__file__).parent / "stored" / "format-1"
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def pipelines(tmp_path_factory):
    """The lexicon pipeline is zipped, since its character table takes 3 MB."""
    folder = shutil.copytree(FORMAT_1, tmp_path_factory.mktemp("stored"), dirs_exist_ok=True)
    shutil.unpack_archive(folder / "lexicon.zip", folder)
    return folder


@pytest.mark.parametrize("name", EXPECTED)
def test_a_saved_pipeline_gives_the_same_entities_and_scores(pipelines, name):
    nlp = spacy.load(pipelines / name)
    for text, entities in EXPECTED[name].items():
        doc = nlp(text)
        assert [list(entity) for entity in all_entities(doc)] == [row[:3] for row in entities]
        (confidences,) = CONFIDENCE.read(doc, all_entities(doc))
        assert confidences == pytest.approx([row[3] for row in entities], abs=1e-4)


def test_a_saved_corpus_keeps_overlaps_unknown_text_and_marked_labels():
    (doc,) = read_docs(FORMAT_1 / "corpus.spacy", spacy.vocab.Vocab())
    gold = Gold.of(doc)
    assert doc.text == "左肺腺癌术后"
    assert gold.entities == [(0, 2, "BODY"), (0, 4, "DISEASE")]
    assert gold.flat == [(0, 4, "DISEASE")]
    assert gold.unknown.tolist() == [False] * 5 + [True]
    assert gold.marked == {"BODY", "DISEASE"}


def test_saved_assertion_rules_still_apply(pipelines):
    span = spacy.load(pipelines / "lexicon")("无头痛伴恶心三天").ents[0]
    assert (span.text, span._.assertion, span._.assertion_cue) == ("头痛", "negated", "无")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl", ".spacy"])
def test_tagged_output_opens_with_the_same_content(suffix):
    path = FORMAT_1 / "tagged" / f"notes{suffix}"
    records = list(read_tagged([Source(path.name, path)], pytest.fail))
    assert [(r.fields["id"], r.fields["board"]) for r in records] == [
        ("001", "内科"),
        ("002", "内科"),
        ("003", "儿科"),
    ]
    first = records[0].findings
    assert list(first["text"]) == ["咳嗽", "发热", "高血压"]
    assert list(map(int, first["start"])) == [0, 6, 12]
    assert list(first["assertion"]) == ["present", "negated", "historical"]
    assert [cue or None for cue in first["cue"]] == [None, "无", "既往"]
    assert all(0.5 < float(value) <= 1 for value in first["confidence"])
    assert [len(record.findings["text"]) for record in records] == [3, 0, 3]
