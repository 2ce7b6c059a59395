"""Files as each release wrote them. Add a folder for a new format; never rewrite an old one."""

import json
import shutil
from pathlib import Path

import pytest
import spacy

from medner_spacy.io.docbins import read_docs
from medner_spacy.schema.confidence import read_confidence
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
        confidences = [read_confidence(doc, entity) for entity in all_entities(doc)]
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
