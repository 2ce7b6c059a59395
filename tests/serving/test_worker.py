import pytest
from spacy.language import Language

from medner_spacy.serving import worker as module
from medner_spacy.serving.worker import Worker
from tests.support import blank


@Language.component("fails_on_bad_for_worker")
def fail_on_bad(doc):
    if "坏" in doc.text:
        raise KeyError
    return doc


@pytest.fixture
def nlp():
    nlp = blank()
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "SYM", "pattern": "头痛"}])
    nlp.add_pipe("fails_on_bad_for_worker")
    return nlp


def starts(answer):
    return [[finding["start"] for finding in findings] for findings in answer.result(60)]


def test_a_failed_or_cancelled_request_spares_those_tagged_with_it(nlp):
    worker = Worker(nlp)
    requests = [["头痛", ""], ["坏"], [], ["头痛"], ["无头痛"]]
    first, bad, empty, cancelled, last = map(worker.submit, requests)
    cancelled.cancel()
    with worker:
        assert [starts(first), starts(empty), starts(last)] == [[[0], []], [], [[1]]]
        assert isinstance(bad.exception(60), KeyError)


def test_the_vocabulary_stays_level_and_labels_outlive_each_zone(nlp, monkeypatch):
    monkeypatch.setattr(module, "ZONE_CHARACTERS", 250)
    before = len(nlp.vocab.strings)
    with Worker(nlp) as worker:
        for first in range(0x5800, 0x6800, 64):
            text = "".join(map(chr, range(first, first + 64))) + "头痛"
            ((finding,),) = worker.submit([text]).result(60)
            assert tuple(finding.values())[:4] == ("头痛", "SYM", 64, 66)
            assert len(nlp.vocab.strings) < before + 400
