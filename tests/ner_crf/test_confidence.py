from collections import Counter

import numpy as np
import pytest
from spacy.tokens import Doc, DocBin, Span

from medner_spacy.schema.gold import Entity, Gold
from medner_spacy.training.calibration import calibrate
from tests.support import all_zero, found, scripted


def noise(doc, tags):
    return np.random.default_rng(sum(map(ord, doc.text))).normal(size=(len(doc), len(tags))) * 2


def test_two_tokens_with_no_scores_have_five_equal_readings():
    nlp = scripted(["SYM"], all_zero)
    readings = nlp.get_pipe("ner_crf").n_best(nlp.make_doc("头痛"), 10)
    assert [reading.probability for reading in readings] == pytest.approx([0.2] * 5)
    assert ["头痛"] in [[span.text for span in reading.ents] for reading in readings]

    def nudge(doc, tags):
        return np.tile([1e-5 * (tag == "B-SYM") for tag in tags], (len(doc), 1))

    (span,) = scripted(["SYM"], nudge)("头痛").ents
    assert (span.text, span._.confidence) == ("头痛", pytest.approx(0.2, abs=1e-4))


@pytest.mark.parametrize("settings", [{}, {"scheme": "BIO"}, {"scheme": "BIO", "crf": False}])
@pytest.mark.parametrize("text", ["头痛 三天", "咳嗽发热", "痛"])
def test_confidence_is_the_total_probability_of_the_readings_with_the_span(text, settings):
    nlp = scripted(["A", "B"], noise, **settings)
    pipe = nlp.get_pipe("ner_crf")
    untempered = found(nlp(text))
    pipe.cfg["temperature"] = 1.5
    readings = pipe.n_best(nlp.make_doc(text), 10_000)
    assert sum(reading.probability for reading in readings) == pytest.approx(1)
    totals = Counter()
    for spans, probability in readings:
        totals.update({(span.start, span.end, span.label_): probability for span in spans})
    doc = nlp(text)
    assert found(doc) == untempered
    assert [p for _, p in pipe.n_best(doc, 10_000)] == [p for _, p in readings]
    assert list(doc.ents) == [Span(doc, s.start, s.end, s.label) for s in readings[0].ents]
    for span, key in zip(doc.ents, found(doc), strict=True):
        assert type(span._.confidence) is float
        assert span._.confidence == pytest.approx(totals[key], abs=1e-5)


def test_a_threshold_drops_only_the_unsure_entities():
    text = "头痛伴恶心三天，咳嗽发热，心悸失眠"
    every = scripted(["A", "B"], noise)(text).ents
    middle = sorted(span._.confidence for span in every)[len(every) // 2]
    sure = [(s.start, s.end, s.label_) for s in every if s._.confidence >= middle]
    assert 0 < len(sure) < len(every)
    assert found(scripted(["A", "B"], noise, threshold=middle)(text)) == sure


def test_scores_survive_serialisation_merging_and_a_second_pass(nlp):
    doc = nlp("头痛伴恶心三天")
    scores = [span._.confidence for span in doc.ents]
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    for copy in [
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        next(DocBin().from_bytes(stored).get_docs(nlp.vocab)),
        Doc(nlp.vocab).from_json(doc.to_json(underscore=["confidence"])),
        Doc.from_docs([nlp("之之之"), doc]),
        nlp(doc.copy()),
    ]:
        assert [span._.confidence for span in copy.ents] == scores


def test_a_relabelled_span_has_no_score(nlp):
    doc = nlp("头痛伴恶心三天")
    doc.ents = [Span(doc, 0, 2, "DRUG"), doc.ents[1]]
    assert doc.ents[0]._.confidence is None
    assert doc.ents[1]._.confidence > 0.9


def test_calibration_finds_the_temperature_that_made_the_gold():
    nlp, rng = scripted(["A"], lambda doc, tags: 2 * noise(doc, tags)), np.random.default_rng(0)
    pipe, texts = nlp.get_pipe("ner_crf"), []
    pipe.cfg["temperature"] = 2.0
    for text in (chr(0x4E00 + n) + "痛痛" for n in range(700)):
        readings = pipe.n_best(nlp.make_doc(text), 100)
        drawn = rng.multinomial(1, [reading.probability * 0.9999 for reading in readings]).argmax()
        entities = [Entity(span.start, span.end, "A") for span in readings[drawn].ents]
        texts.append((text, Gold(entities, entities, np.zeros(3, bool), None)))
    pipe.cfg["temperature"] = 1.0
    # It errs on the cautious side, by about two standard errors of the estimate.
    assert 2.0 <= calibrate(nlp, pipe, texts) < 2.5


@pytest.mark.parametrize("earlier", [1.0, 2.0])
def test_gold_that_judges_nothing_leaves_the_temperature(earlier):
    nlp = scripted(["A"], noise)
    pipe = nlp.get_pipe("ner_crf")
    pipe.cfg["temperature"] = earlier
    silent = Gold([], [], np.zeros(5, bool), frozenset("B"))
    assert calibrate(nlp, pipe, [("头痛伴恶心", silent)] * 50) == earlier
