import math

import pytest

from medner_spacy.evaluation.metrics import accuracy_metrics, mention_recall, mentions_of
from medner_spacy.scoring.mistakes import find_mistakes
from tests.evaluation.samples import gold_doc, tagged


def measure(*texts):
    mistakes = [found for text in texts for found in find_mistakes(text.predicted, text.gold)]
    return accuracy_metrics(list(texts), mistakes)


def test_one_error_of_each_kind():
    doc = gold_doc("字" * 12, (0, 2, "A"), (2, 4, "A"), (5, 7, "A"), (7, 8, "B"), (8, 9, "B"))
    metrics = measure(tagged(doc, (0, 2, "A"), (2, 5, "A"), (5, 7, "B"), (10, 11, "C")))
    assert metrics["counts"] == {"right": 1, "predicted": 4, "gold": 5}
    assert metrics["errors"] == {"boundary": 1, "type": 1, "missed": 2, "spurious": 1}
    assert metrics["ents_f"] == pytest.approx(2 / 9)
    assert metrics["macro"] == pytest.approx({"p": 1 / 4, "r": 1 / 6, "f": 1 / 5})
    assert metrics["relaxed"] == pytest.approx({"p": 2 / 4, "r": 2 / 5, "f": 4 / 9})
    assert metrics["token_accuracy"] == pytest.approx(5 / 12)  # offsets 0, 1, 2, 9 and 11
    assert metrics["confusion"] == {
        "labels": ["A", "B", "C"],
        "matrix": [[2, 1, 0, 0], [0, 0, 0, 2], [0, 0, 0, 0], [0, 0, 1, 0]],
    }
    assert metrics["flat"] is None
    assert metrics["ents_f_interval"] is None


def test_nested_gold_is_scored_whole_and_flat():
    metrics = measure(tagged(gold_doc("胃溃疡", (0, 3, "病"), (0, 1, "部位")), (0, 3, "病")))
    assert (metrics["ents_r"], metrics["flat"]["r"]) == (0.5, 1.0)


def test_token_accuracy_counts_only_what_the_gold_knows():
    doc = gold_doc("字" * 8, (0, 2, "A"), unknown=(2, 4), marked=["A"])
    metrics = measure(tagged(doc, (0, 2, "A"), (2, 4, "A"), (4, 6, "B"), (7, 8, "A")))
    assert metrics["token_accuracy"] == pytest.approx(5 / 6)


def test_the_interval_resamples_texts_and_repeats():
    doc = gold_doc("字" * 5, *[(start, start + 1, "A") for start in range(5)])
    hit, miss = (tagged(doc, *[(start, start + 1, label) for start in range(5)]) for label in "AB")
    texts = [hit, miss] * 50
    # F1 is then the mean of 100 coin tosses; over entities it would be that of 500.
    margin = 1.96 * math.sqrt(0.25 / 100)
    interval = measure(*texts)["ents_f_interval"]
    assert interval == pytest.approx([0.5 - margin, 0.5 + margin], abs=0.015)
    assert interval == measure(*texts)["ents_f_interval"]


def test_recall_on_unseen_mentions():
    seen = mentions_of([gold_doc("头痛，恶心", (0, 2, "B"))])
    doc = gold_doc("头痛恶心乏力", (0, 2, "A"), (2, 4, "A"), (4, 6, "A"))
    assert mention_recall([tagged(doc, (0, 2, "A"), (2, 4, "A"))], seen) == {
        "seen": {"gold": 1, "r": 1.0},
        "unseen": {"gold": 2, "r": 0.5},
    }
