import gc
import weakref

import pytest
from spacy.language import Language
from spacy.tokens import Span

from medner_spacy.schema.notes import WRITTEN_ON
from medner_spacy.util.errors import MednerError
from tests.support import blank

TEXTS = [f"第{day}天，否认高血压，头痛{day}天" for day in range(1, 150)]


@Language.component("only_the_first_two_characters")
def only_the_first_two_characters(doc):
    doc.ents = [Span(doc, span.start, span.start + 2, span.label) for span in doc.ents]
    return doc


@pytest.fixture
def nlp():
    nlp = blank()
    nlp.add_pipe("medner_layout")
    patterns = [{"label": "DISEASE", "pattern": "高血压"}, {"label": "SYMPTOM", "pattern": "头痛"}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    for name in ("medner_assertion", "medner_linker", "medner_details"):
        nlp.add_pipe(name)
    return nlp


def findings(doc):
    return [(s.text, s._.assertion, s._.concept, s.kb_id_, s._.details) for s in doc.ents]


def test_a_stream_gives_what_single_calls_give(nlp):
    assert list(map(findings, nlp.pipe(TEXTS))) == [findings(nlp(text)) for text in TEXTS]
    assert findings(nlp(TEXTS[2]))[1][-1]["duration_days"] == 3


def test_later_components_see_the_entities_as_they_have_been_edited(nlp):
    nlp.add_pipe("only_the_first_two_characters", before="medner_linker")
    for doc in nlp.pipe(TEXTS):
        assert [(span.text, span._.concept) for span in doc.ents] == [
            ("高血", nlp.get_pipe("medner_linker").link("高血", "DISEASE")[0]),
            ("头痛", "头痛"),
        ]


def test_no_doc_is_kept_and_memory_zones_change_nothing(nlp):
    results = []
    for _ in range(2):
        with nlp.memory_zone():
            docs = list(nlp.pipe(TEXTS[:3]))
            results.append(list(map(findings, docs)))
            kept = list(map(weakref.ref, docs))
            del docs
            gc.collect()
        assert [reference() for reference in kept] == [None] * 3
    assert results[0] == results[1]


def test_only_the_doc_that_fails_goes_to_the_error_handler(nlp):
    docs, failed = [nlp.make_doc(text) for text in TEXTS[:3]], []
    docs[1].user_data[WRITTEN_ON] = "no day"
    stream = nlp.pipe(docs)
    assert next(stream) is docs[0]
    with pytest.raises(MednerError, match="must be a day"):
        next(stream)
    nlp.set_error_handler(lambda name, pipe, docs, error: failed.append((name, docs)))
    assert list(nlp.pipe(docs)) == [docs[0], docs[2]]
    assert failed == [("medner_details", [docs[1]])]
