import gc
import tracemalloc

import numpy as np
import pytest
import spacy
from spacy.tokens import Span

from medner_spacy.pipes.ner_crf.encoding import BATCH_TOKENS
from medner_spacy.schema.gold import all_entities
from medner_spacy.util.batching import MARGIN, WINDOW, windows
from medner_spacy.util.errors import MednerError
from tests.support import (
    NOTES,
    TINY_TOK2VEC,
    Example,
    blank,
    found,
    gold_doc,
    mentions,
    overfit,
    parse,
    scripted,
    tiny_pipeline,
)

LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    **{"width": 16, "depth": 1, "embed_size": 300, "window_size": 1, "maxout_pieces": 2},
    **{"subword_features": True, "pretrained_vectors": None},
}


def assert_knows_the_notes(nlp):
    for text, entities in map(parse, NOTES):
        doc = nlp(text)
        assert (doc.text, found(doc)) == (text, entities)


def test_offsets_survive_odd_characters_and_spaces(nlp):
    assert_knows_the_notes(nlp)
    assert found(nlp("体温38℃，Ⅱ度烧伤，查ＣＴ")) == [(6, 10, "SYM"), (12, 14, "TEST")]
    assert found(nlp("   乏力    纳差")) == [(3, 5, "SYM"), (9, 11, "SYM")]


@pytest.mark.parametrize("settings", [{"scheme": "BIO"}, {"crf": False}, {"tok2vec": CNN}])
def test_other_settings_learn_too(settings):
    nlp = overfit(tiny_pipeline(**settings), steps=120)
    assert_knows_the_notes(nlp)
    assert found(nlp("今日查房。" * 200 + "头痛")) == [(1000, 1002, "SYM")]
    assert (nlp.get_pipe("ner_crf").transition_scores() is None) == ("crf" in settings)


def test_listener_learns_and_refuses_to_run_without_its_encoder():
    nlp = blank()
    nlp.add_pipe("tok2vec", config={"model": TINY_TOK2VEC})
    overfit(tiny_pipeline(LISTENER, nlp))
    assert_knows_the_notes(nlp)
    assert [len(doc.ents) for doc in nlp.pipe(["", "痛"])] == [0, 1]
    with pytest.raises(MednerError, match="encoder that has not run"):
        nlp("头痛", disable=["tok2vec"])
    nlp.replace_listeners("tok2vec", "ner_crf", ["model.tok2vec"])
    nlp.remove_pipe("tok2vec")
    assert_knows_the_notes(nlp)


@pytest.mark.parametrize("scheme", ["BILUO", "BIO"])
def test_no_entity_starts_or_ends_on_white_space(scheme):
    def emit(doc, tags):
        return np.tile([-50 * (tag == "O") + (tag[0] in "IL") for tag in tags], (len(doc), 1))

    assert found(scripted(["SYM"], emit, scheme=scheme)("\n\n\u3000头晕\n")) == [(3, 5, "SYM")]


def test_a_batch_gives_the_results_of_single_calls(nlp):
    texts = ["咳嗽", "", " \n", "痛", "心悸失眠", "今日查房。" * 80, "咳嗽，发热三天" * 200]
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        alone = nlp(text)
        assert (doc.text, found(doc)) == (text, found(alone))
        confidences = [span._.confidence for span in alone.ents]
        assert [span._.confidence for span in doc.ents] == pytest.approx(confidences, abs=1e-4)


def test_an_entity_at_the_end_of_a_long_text(nlp):
    assert found(nlp("今日查房。" * 2000 + "头痛")) == [(10000, 10002, "SYM")]


def test_a_cut_never_halves_an_entity(nlp):
    cut = windows([1000], WINDOW, MARGIN)[1].own.start
    near_cut = [(k, 995 - k) for k in range(cut - MARGIN - 6, cut + MARGIN + 2)]
    near_limit = [(k, 50) for k in range(WINDOW - 60, WINDOW + 5)]
    texts = [("之" * k + "半夏泻心汤" + "之" * after, k) for k, after in near_cut + near_limit]
    for doc, k in nlp.pipe(texts, as_tuples=True):
        assert found(doc) == [(k, k + 5, "DRUG")]


def test_the_encoder_never_sees_more_than_a_batch(nlp, monkeypatch):
    model, sizes = nlp.get_pipe("ner_crf").model, []
    forward = model._func

    def spy(model, docs, is_train):
        sizes.append(sum(map(len, docs)))
        return forward(model, docs, is_train)

    monkeypatch.setattr(model, "_func", spy)
    text = "今日查房。" * 6000 + "头痛"
    gold = gold_doc(nlp.vocab, text, [(30000, 30002, "SYM")])
    assert found(nlp(text)) == found(gold)
    nlp.update([Example(nlp.make_doc(text), gold)])
    assert max(sizes) <= BATCH_TOKENS
    assert sum(sizes) >= 2 * len(text)


@pytest.mark.parametrize("in_zone", [False, True])
def test_memory_levels_off(nlp, in_zone):
    def tag(numbers):
        return sum(len(doc.ents) for doc in nlp.pipe(f"头痛伴恶心{n}" for n in numbers))

    def traced_after(numbers):
        if in_zone:
            with nlp.memory_zone():
                assert tag(numbers)
        else:
            assert tag(numbers)
        gc.collect()
        return tracemalloc.get_traced_memory()[0], len(nlp.vocab.strings)

    traced_after(range(45_000))
    tracemalloc.start()
    early, late = traced_after(range(45_000, 47_000)), traced_after(range(47_000, 50_000))
    tracemalloc.stop()
    assert late[0] - early[0] < 100_000
    assert late[1] == early[1]
    assert mentions(nlp("痛")) == [("痛", "SYM")]


def test_a_label_added_in_a_memory_zone_outlives_it(nlp):
    with nlp.memory_zone():
        nlp.get_pipe("ner_crf").add_label("舌象")
    assert nlp.vocab.strings[spacy.strings.hash_string("舌象")] == "舌象"


def test_a_rulers_entity_keeps_bounds_label_and_id(nlp):
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns(
        [
            {"label": "FORMULA", "pattern": "自拟安神汤", "id": "f1"},
            {"label": "DRUG", "pattern": "痛伴", "id": "d1"},
        ]
    )
    nlp.add_pipe("sentencizer", first=True)
    doc = nlp("予自拟安神汤后失眠减轻。好")
    assert [(span.text, span.label_, span.id_) for span in doc.ents] == [
        ("自拟安神汤", "FORMULA", "f1"),
        ("失眠", "SYM", ""),
    ]
    assert [len(sentence) for sentence in doc.sents] == [12, 1]
    assert {("痛伴", "DRUG"), ("恶心", "SYM")} <= set(mentions(nlp("头痛伴恶心三天")))


def test_blocked_tokens_stay_out_of_entities(nlp):
    doc = nlp.make_doc("头痛伴恶心三天")
    doc.set_ents([], blocked=[Span(doc, 0, 2)], default="missing")
    assert mentions(nlp(doc)) == [("恶心", "SYM")]


def test_nested_entities_fill_the_span_group_and_leave_ents_flat():
    nlp, text = tiny_pipeline(chains=2), "左肺腺癌术后头痛"
    entities = [(0, 2, "BODY"), (0, 4, "DISEASE"), (6, 8, "DISEASE"), (6, 8, "SYM")]
    examples = [Example(nlp.make_doc(text), gold_doc(nlp.vocab, text, entities))]
    doc = overfit(nlp, examples, steps=40)(text)
    assert found(doc) == [(0, 4, "DISEASE"), (6, 8, "DISEASE")]
    assert all_entities(doc) == entities
    assert len(doc.spans["sc"]) == 4
    assert all(0.9 < span._.confidence <= 1 for span in doc.spans["sc"])
    assert nlp.evaluate(examples)["ents_f"] == 1


def test_an_untrained_component_says_so():
    with pytest.raises(MednerError, match="no weights"):
        tiny_pipeline()("头痛")


@pytest.mark.parametrize("labels", [(), ("SYM",)])
def test_initialize_needs_no_examples(labels):
    nlp = blank()
    pipe = nlp.add_pipe("ner_crf")
    for label in labels:
        pipe.add_label(label)
    nlp.initialize()
    assert pipe.labels == labels
    assert nlp("头痛").has_annotation("ENT_IOB", require_complete=True)
