import random

import pytest
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from medner_spacy.schema.gold import Gold, longest_first
from medner_spacy.scoring.matching import judged, strict_scores
from tests.evaluation.samples import entities, gold_doc


def test_scores_equal_spacys_on_flat_entities():
    rng = random.Random(0)

    def draw():
        starts = rng.sample(range(6), 3)
        triples = [(start, start + rng.randint(1, 2), rng.choice("AB")) for start in starts]
        return longest_first(entities(*triples))[0]

    sides = [(draw(), draw()) for _ in range(50)]
    docs = [(gold_doc("字" * 8, *found), gold_doc("字" * 8, *wanted)) for found, wanted in sides]
    expected = get_ner_prf([Example(*pair) for pair in docs])
    scores = strict_scores(
        (found, Gold.of(doc)) for (found, _), (_, doc) in zip(sides, docs, strict=True)
    )
    assert 0 < scores["ents_f"] < 1
    for label, row in expected.pop("ents_per_type").items():
        assert scores["ents_per_type"][label] == pytest.approx(row)
    assert {key: scores[key] for key in expected} == pytest.approx(expected)


def test_a_hit_in_a_text_without_entities_is_wrong():
    hit = entities((0, 2, "A"))
    golds = [Gold.of(gold_doc("头痛", (0, 2, "A"))), Gold.of(gold_doc("无事"))]
    scores = strict_scores((hit, gold) for gold in golds)
    assert (scores["ents_p"], scores["ents_r"]) == (0.5, 1.0)


def test_predictions_that_the_gold_is_silent_about_are_left_out():
    gold = Gold.of(gold_doc("头痛伴恶心三天", (0, 2, "A"), unknown=(3, 5), marked=["A"]))
    predicted = entities((0, 2, "A"), (2, 4, "A"), (5, 7, "B"), (5, 7, "A"))
    assert judged(predicted, gold) == [((0, 2, "A"), True), ((5, 7, "A"), False)]


def test_unannotated_text_has_no_scores():
    gold = Gold.of(Doc(Vocab(), words=["痛"]))
    assert set(strict_scores([(entities((0, 1, "A")), gold)]).values()) == {None}
