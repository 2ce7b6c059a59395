from itertools import product

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Adam

from medner_spacy.util.errors import MednerError
from tests.support import NOTES, example, found, gold_doc, mentions, overfit, parse, tiny_pipeline


def gradients(nlp, examples):
    """The loss and gradients of one update, which is not applied."""
    pipe = nlp.get_pipe("ner_crf")
    loss = pipe.update(examples)["ner_crf"]
    arrays = [node.get_grad(name) for node in pipe.model.walk() for name in node.grad_names]
    result = np.concatenate([array.ravel() for array in arrays])
    for array in arrays:
        array[:] = 0
    return loss, result


def test_an_empty_doc_changes_no_gradient(nlp):
    cough, empty, fever = (example(nlp, note) for note in ("咳[嗽|SYM]", "", "发热三天"))
    loss, with_empty = gradients(nlp, [cough, empty, fever])
    assert loss > 1
    np.testing.assert_array_equal(with_empty, gradients(nlp, [cough, fever])[1])
    assert nlp.update([empty]) == {"ner_crf": 0}


@pytest.mark.parametrize(
    ("note", "options", "free"),
    [
        ("[头痛|SYM]伴[恶心|SYM]", {"unknown": [2]}, {2: "DRUG SYM TEST"}),
        ("头痛伴[恶心|SYM]", {"unknown": [0]}, {0: "DRUG SYM TEST"}),
        ("头痛伴[恶心|DRUG]", {"marked": ["DRUG"]}, dict.fromkeys(range(3), "SYM TEST")),
    ],
)
def test_partial_loss_agrees_with_enumeration(nlp, note, options, free):
    pipe, eg = nlp.get_pipe("ner_crf"), example(nlp, note, **options)
    scheme, potentials = pipe.scheme, pipe.model.predict([eg.predicted])
    emissions, moves = scheme.state_scores(potentials.emissions[:, 0], potentials.transitions[0])
    paths = np.array(list(product(range(len(scheme.tags)), repeat=5)))
    edged = np.pad(paths, ((0, 0), (1, 1)), constant_values=-1)
    scores = emissions[np.arange(5), paths].sum(1, dtype="d")
    scores += moves[edged[:, :-1], edged[:, 1:]].sum(1, dtype="d")
    fits = np.ones(len(paths), bool)
    for t, gold in enumerate(eg.get_aligned_ner()):
        labels = ["", *free[t].split()] if t in free else []
        fits &= np.array([tag == gold or tag[2:] in labels for tag in scheme.tags])[paths[:, t]]
    expected = np.logaddexp.reduce(scores) - np.logaddexp.reduce(scores[fits])
    assert pipe.get_loss([eg], potentials)[0] == pytest.approx(expected, abs=1e-5)


def test_unknown_text_teaches_nothing(nlp):
    never_set = Example(nlp.make_doc("头痛伴恶心"), nlp.make_doc("头痛伴恶心"))
    loss, gradient = gradients(nlp, [example(nlp, "头痛伴恶心", unknown=range(5)), never_set])
    assert loss == 0
    assert not gradient.any()


@pytest.mark.parametrize("scheme", ["BILUO", "BIO"])
def test_whole_model_gradient_agrees_with_finite_differences(scheme):
    nlp = overfit(tiny_pipeline(scheme=scheme), steps=3)
    pipe, examples = nlp.get_pipe("ner_crf"), [example(nlp, note) for note in NOTES[:3]]
    pipe.update(examples)
    for node in pipe.model.walk():
        for name in node.grad_names:
            gradient, weights, losses = node.get_grad(name), node.get_param(name), []
            norm = np.linalg.norm(gradient)
            for step in (0.01, -0.01):
                node.set_param(name, weights + step * gradient / norm)
                losses.append(
                    pipe.get_loss(examples, pipe.model.predict([e.x for e in examples]))[0]
                )
            node.set_param(name, weights)
            assert (losses[0] - losses[1]) / 0.02 == pytest.approx(norm, rel=0.02, abs=1e-3), name


def test_the_crf_rate_is_a_true_rate_and_transitions_survive_saving(tmp_path):
    moved = {}
    for rate in (1.0, 100.0):
        nlp = overfit(tiny_pipeline(crf_rate=rate), steps=0)
        nlp.update([example(nlp, note) for note in NOTES], sgd=Adam(1e-4, L2=0.0))
        nlp.to_disk(tmp_path)
        _, scores = spacy.load(tmp_path).get_pipe("ner_crf").transition_scores()
        moved[rate] = np.abs(scores[np.isfinite(scores)]).mean()
    assert moved[100.0] / moved[1.0] == pytest.approx(100, rel=0.01)


def test_gold_from_another_tokenizer_or_only_in_a_span_group(nlp):
    expected = gradients(nlp, [example(nlp, "咳[嗽 发热|DRUG] 三天")])
    words = Doc(nlp.vocab, words=["咳", "嗽", "发热", "三天"], spaces=[False, True, True, False])
    in_group = words.copy()
    words.ents = [Span(words, 1, 3, "DRUG")]
    in_group.spans["sc"] = [Span(in_group, 1, 3, "DRUG")]
    for gold in (words, in_group):
        loss, gradient = gradients(nlp, [Example(nlp.make_doc(gold.text), gold)])
        assert loss == expected[0]
        np.testing.assert_array_equal(gradient, expected[1])


def test_white_space_at_a_gold_edge_is_trimmed(nlp):
    padded, exact = (
        example(nlp, note) for note in ("有[ 头痛\n|DRUG][ |SYM]", "有 [头痛|DRUG]\n ")
    )
    assert gradients(nlp, [padded])[0] == gradients(nlp, [exact])[0]


def test_an_entity_that_the_tokenizer_cuts_is_unknown_and_a_miss(nlp, monkeypatch):
    monkeypatch.setitem(nlp.get_pipe("ner_crf").cfg, "characters", False)
    gold = example(nlp, "头[痛|SYM]").reference
    eg = Example(Doc(nlp.vocab, words=["头痛"], spaces=[False]), gold)
    assert gradients(nlp, [eg])[0] == 0
    assert nlp.evaluate([eg])["ents_r"] == 0


def test_a_word_tokenizer_in_another_language():
    nlp = tiny_pipeline(nlp=spacy.blank("en"))
    notes = ["Take [folic acid|DRUG] for  [anaemia|DISEASE].", "No [anaemia|DISEASE] "]
    overfit(nlp, [example(nlp, note) for note in notes], steps=40)
    for text, entities in map(parse, notes):
        assert found(nlp(text)) == entities


def test_a_reference_with_other_text_is_refused(nlp):
    with pytest.raises(MednerError, match="differs in length"):
        nlp.update([Example(nlp.make_doc("头 痛"), example(nlp, "[头痛|SYM]").reference)])


def test_a_false_hit_in_a_text_without_entities_counts(nlp):
    scores = nlp.evaluate([example(nlp, "[痛|SYM]"), example(nlp, "痛")])
    assert (scores["ents_p"], scores["ents_r"]) == (0.5, 1)
    silent = [example(nlp, "[痛|SYM]"), example(nlp, "痛", marked=["DRUG"])]
    assert nlp.evaluate(silent)["ents_p"] == 1


def test_adding_a_label_keeps_predictions_and_it_can_be_learned(nlp):
    pipe, optimizer = nlp.get_pipe("ner_crf"), Adam(0.02)
    examples = [example(nlp, note) for note in NOTES]
    nlp.update(examples, sgd=optimizer)
    before = [found(nlp(eg.text)) for eg in examples]
    assert (pipe.add_label("AGE"), pipe.add_label("AGE")) == (1, 0)
    assert pipe.labels == ("AGE", "DRUG", "SYM", "TEST")
    assert [found(nlp(eg.text)) for eg in examples] == before
    for _ in range(40):
        nlp.update([*examples, example(nlp, "[五岁|AGE]，[舌红|TONGUE]")], sgd=optimizer)
    assert mentions(nlp("五岁，舌红")) == [("五岁", "AGE"), ("舌红", "TONGUE")]


def test_corpora_that_mark_different_labels_train_one_model():
    nlp = tiny_pipeline()
    examples = [
        example(nlp, "[头痛|SYM]服桂枝汤", marked=["SYM"]),
        example(nlp, "头痛服[桂枝汤|DRUG]", marked=["DRUG"]),
    ]
    doc = overfit(nlp, examples, steps=60)("头痛服桂枝汤")
    assert mentions(doc) == [("头痛", "SYM"), ("桂枝汤", "DRUG")]
    assert min(span._.confidence for span in doc.ents) > 0.9


def test_a_coarse_label_permits_each_that_it_covers(nlp):
    def probability(label):
        return np.exp(-gradients(nlp, [example_with(label)])[0])

    def example_with(label):
        gold = gold_doc(nlp.vocab, "查头晕", [(1, 3, label)])
        return Example(nlp.make_doc(gold.text), gold)

    either = probability("any(DRUG|TEST)")
    assert either == pytest.approx(probability("DRUG") + probability("TEST"), rel=1e-3)
    assert nlp.get_pipe("ner_crf").labels == ("DRUG", "SYM", "TEST")


@pytest.mark.parametrize(("label", "f1"), [("any(DRUG|SYM)", 1), ("any(DRUG|TEST)", 0)])
def test_a_coarse_label_accepts_each_that_it_covers(nlp, label, f1):
    gold = gold_doc(nlp.vocab, "痛", [(0, 1, label)], marked=[label])
    assert nlp.evaluate([Example(nlp.make_doc("痛"), gold)])["ents_f"] == f1
