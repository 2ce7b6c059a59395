import json
from pathlib import Path

import pytest
from spacy.vocab import Vocab

from medner_spacy.corpus.docs import patient_of
from medner_spacy.io.docbins import read_docs
from tests.corpus.writers import spans_in
from tests.tagging.notes import confidence, read, save

TEXTS = [f"😷{n:02}发热，咳嗽" for n in range(30)]
RANKED = sorted(TEXTS, key=lambda text: min(confidence(text, 3), confidence(text, 6)))


@pytest.fixture
def notes(medner):
    texts = [*TEXTS, "今日查房。", *TEXTS]
    return save(Path("notes.csv"), [["Patient_ID", "text"], *([t[1:3], t] for t in texts)])


@pytest.mark.parametrize("source", ["notes.csv", "tagged.jsonl", "tagged.spacy"])
def test_the_least_certain_go_to_doccano_and_come_back(medner, notes, source):
    if source != notes.name:
        medner("tag", notes, "-o", source)
    medner("review", source, "-n", 5, "-o", "review.jsonl")
    assert read(Path("review.jsonl"))[0]["label"] == [[4, 6, "SYM"], [7, 9, "SYM"]]
    assert "nobody reviewed" in medner("convert", "review.jsonl", "-o", "back.spacy")
    spans = [(3, 5, "SYM"), (6, 8, "SYM")]
    assert spans_in(Path("back.spacy")) == [(text, spans) for text in RANKED[:5]]
    assert patient_of(next(read_docs(Path("back.spacy"), Vocab()))) == RANKED[0][1:3]


def test_label_studio_gets_predictions_and_each_text_once(medner, notes):
    assert "30 texts" in medner("review", notes, "-o", "review.json")
    tasks = json.loads(Path("review.json").read_bytes())
    assert [task["data"]["text"] for task in tasks] == RANKED
    assert tasks[0]["predictions"][0]["result"][0]["value"]["text"] == "发热"


def test_what_cannot_be_ranked_is_refused(medner, notes):
    medner.rows(notes)
    assert "entities, not texts" in medner.refusal("review", "out.csv", "-o", "a.json")
    medner("tag", notes, "-o", "tagged.jsonl")
    arguments = ("tagged.jsonl", "--model", "blank", "-o", "a.json")
    assert "cannot be ranked" in medner.refusal("review", *arguments)


@pytest.mark.parametrize("tagged", ["tagged.jsonl", "tagged.spacy"])
def test_tagged_texts_are_exported_as_guesses(medner, tagged):
    save(Path("notes.csv"), [["住院号", "text"], ["007", "😷发热"], ["", "咳嗽"]])
    medner("tag", "notes.csv", "-o", tagged)
    medner("export", tagged, "-o", "a.json")
    assert [list(task) for task in json.loads(Path("a.json").read_bytes())] == [
        ["data", "predictions"]
    ] * 2
    medner("export", tagged, "-o", "a.jsonl")
    assert [(task["patient_id"], task["model_guesses"]) for task in read(Path("a.jsonl"))] == [
        ("007", [[2, 4, "SYM"]]),
        ("", [[0, 2, "SYM"]]),
    ]
