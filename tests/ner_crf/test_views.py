"""The model reads the visible characters, whatever the tokenizer and the markup."""

import json
import pickle
import random

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from medner_spacy.annotation import to_json
from medner_spacy.schema.hidden import BREAKS, HIDDEN
from medner_spacy.training.corpus_files import sample_texts
from tests.support import READY_FOLDER, found, gold_doc, mentions

TEXTS = [text for text, _ in sample_texts("dev")[:60]]
JIEBA = {"nlp": {"tokenizer": {"@tokenizers": "medner.JiebaTokenizer.v1"}}}


@pytest.fixture(scope="module")
def ready():
    nlp = spacy.load(READY_FOLDER)
    nlp.select_pipes(enable=["ner_crf", "medner_assertion"])
    return nlp


def scored(doc):
    return [(s.start_char, s.end_char, s.label_, round(s._.confidence, 3)) for s in doc.ents]


def sourced(language="zh", config=JIEBA):
    nlp = spacy.blank(language, config=config)
    nlp.add_pipe("ner_crf", source=spacy.load(READY_FOLDER))
    return nlp


@pytest.mark.parametrize(("language", "config"), [("zh", JIEBA), ("zh", {}), ("xx", {})])
def test_another_tokenizer_gives_the_same_entities(ready, language, config, tmp_path):
    sourced(language, config).to_disk(tmp_path)
    for doc in spacy.load(tmp_path).pipe(TEXTS):
        assert found(doc) == found(ready(doc.text))
        assert [s._.confidence for s in doc.ents] == pytest.approx(
            [s._.confidence for s in ready(doc.text).ents], abs=1e-3
        )


def test_splitting_a_word_keeps_sentences_groups_and_a_rulers_entities():
    nlp = sourced()
    doc = Doc(nlp.vocab, ["咳嗽三天", "。", "无发热", "今日", "查房"], [False] * 5)
    doc[2].is_sent_start = True
    doc.spans["times"] = [Span(doc, 3, 4, "TIME", span_id="today")]
    doc.ents = [Span(doc, 4, 5, "ROUND", span_id="r")]
    doc = nlp(doc)
    assert mentions(doc) == [("咳嗽", "SYMPTOM"), ("发热", "SYMPTOM"), ("查房", "ROUND")]
    assert (doc.ents[-1].id_, doc.ents[-1]._.confidence) == ("r", 1)
    assert [sentence.text for sentence in doc.sents] == ["咳嗽三天。", "无发热今日查房"]
    assert [(span.text, span.id_) for span in doc.spans["times"]] == [("今日", "today")]
    best = nlp.get_pipe("ner_crf").n_best(doc, 1)[0]
    assert [span.text for span in best.ents] == ["咳嗽", "发热", "查房"]


def test_training_behind_a_word_tokenizer_has_the_loss_of_characters(ready):
    nlp, (text, gold) = sourced(), sample_texts("dev")[0]
    reference = gold_doc(nlp.vocab, text, gold.flat)
    losses = [
        nlp.get_pipe("ner_crf").update([Example(each.make_doc(text), reference)])["ner_crf"]
        for each in (nlp, ready)
    ]
    assert losses[0] == pytest.approx(losses[1])


def test_hidden_characters_change_nothing(ready):
    rng, ner = random.Random(0), ready.get_pipe("ner_crf")
    for text in TEXTS:
        marked, stretches, offsets = "", {HIDDEN: [], BREAKS: []}, []
        for char in text:
            offsets.append(len(marked))
            key, markup = (
                (BREAKS, "<br>") if char == "\n" else (HIDDEN, "<b>" * (rng.random() < 0.2))
            )
            marked += char * (key == HIDDEN) + markup
            stretches[key] += [(len(marked) - len(markup), len(marked))] * bool(markup)
        doc = ready.make_doc(marked)
        doc.user_data.update(stretches)
        expected = [(offsets[a], offsets[b - 1] + 1, *rest) for a, b, *rest in scored(ready(text))]
        assert scored(ner(doc)) == expected


def test_json_reads_back_whatever_the_white_space(ready):
    names = ["confidence", "assertion"]
    for text in ["咳嗽 发热", " 咳嗽  \n\n发热 ", " ", "今日查房", *TEXTS]:
        doc = ready(text)
        doc.spans["all"] = [doc[:]]
        for data in (doc.to_json(names), to_json(pickle.loads(pickle.dumps(doc)), names)):
            copy = Doc(ready.vocab).from_json(json.loads(json.dumps(data)))
            assert (copy.text, scored(copy)) == (text, scored(doc))
            assert [s._.assertion for s in copy.ents] == [s._.assertion for s in doc.ents]


def test_a_relabelled_span_exports_no_old_values(ready):
    doc = ready("无发热，咳嗽三天")
    doc.ents = [Span(doc, 1, 3, "DRUG"), doc.ents[1]]
    exported = doc.to_json(["confidence", "assertion"])["underscore_span"]
    assert [item["value"] for item in exported["assertion"]] == [None, "present"]
    assert [item["value"] is None for item in exported["confidence"]] == [True, False]


@pytest.mark.parametrize(
    ("action", "first"), [("", ("高血压性心脏病", "DISEASE")), ("force", ("高血压", "HTN"))]
)
def test_a_term_yields_to_a_longer_entity_unless_it_is_forced(action, first):
    nlp = spacy.load(READY_FOLDER)
    nlp.get_pipe("ner_crf").set_dictionary([("高血压", "HTN", action)])
    entities = mentions(nlp("诊断：高血压性心脏病。既往有高血压。"))
    assert (entities[0], entities[-1]) == (first, ("高血压", "HTN"))
