import pickle

import pytest
from spacy.tokens import Doc, DocBin, Span

from medner_spacy.schema.findings import ASSERTION
from tests.support import blank

TEXT = "咳嗽三天，否认发热。"
EXPECTED = [("present", None), ("negated", "否认")]


@pytest.fixture(scope="module")
def nlp():
    nlp = blank()
    patterns = [{"label": "SYMPTOM", "pattern": word} for word in ("咳嗽", "发热")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("medner_assertion")
    return nlp


def verdicts(doc):
    return [(span._.assertion, span._.assertion_cue) for span in doc.ents]


def test_values_survive_every_way_of_moving_a_doc(nlp):
    doc = nlp(TEXT)
    stored = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    copies = [
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        *DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab),
        Doc(nlp.vocab).from_json(doc.to_json(underscore=["assertion", "assertion_cue"])),
        Doc.from_docs([nlp("今日查房。"), doc]),
        nlp("查房。" + TEXT)[3:].as_doc(copy_user_data=True),
        *nlp.pipe([TEXT, TEXT], n_process=2, batch_size=1),
        pickle.loads(pickle.dumps(nlp))(TEXT),
    ]
    assert [verdicts(copy) for copy in copies] == [EXPECTED] * 8


def test_to_json_gives_plain_values(nlp):
    stored = nlp(TEXT).to_json(underscore=["assertion", "assertion_cue"])["underscore_span"]
    assert stored["assertion"][1] == {"start": 7, "end": 9, "value": "negated"}
    assert [each["value"] for each in stored["assertion_cue"]] == [None, "否认"]


def test_a_span_never_assessed_has_none(nlp):
    doc = nlp(TEXT)
    for span in (doc[2:4], Span(doc, 7, 9, "BODY")):
        assert (span._.assertion, span._.assertion_cue) == (None, None)
    columns = ASSERTION.read(doc, [(7, 9, "SYMPTOM"), (7, 9, "BODY")])
    assert list(zip(*columns, strict=True)) == [EXPECTED[1], (None, None)]


def test_a_value_can_be_corrected_and_a_new_run_replaces_it(nlp):
    doc = nlp(TEXT)
    doc.ents[0]._.assertion = "uncertain"
    doc.ents[0]._.assertion_cue = "三天"
    assert verdicts(doc) == [("uncertain", "三天"), EXPECTED[1]]
    assert verdicts(nlp(doc)) == EXPECTED


def test_inside_and_after_a_memory_zone(nlp):
    for _ in range(2):
        with nlp.memory_zone():
            assert verdicts(nlp(TEXT)) == EXPECTED
