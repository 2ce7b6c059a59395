import random

import pytest

from medner_spacy.scoring.calibration import confidence_metrics


def test_hand_computed_case():
    outcomes = [(0.25, False), (1.0, True), (0.65, True), (0.9, False), (0.61, False), (0.95, True)]
    metrics = confidence_metrics(outcomes, n_gold=4, wanted_precision=0.75)
    assert [row["entities"] for row in metrics["reliability"]] == [1, 2, 3]
    assert metrics["calibration_error"] == pytest.approx((0.25 + 0.26 + 0.85) / 6)
    assert metrics["surer_half_p"] == pytest.approx(2 / 3)
    assert metrics["at_wanted_precision"] == {"threshold": 0.65, "p": 0.75, "r": 0.75}


def test_thresholds_give_the_precision_and_recall_they_promise():
    rng = random.Random(0)
    levels = [None, 0.0, 1e-40, 0.3, 0.5, 0.5 + 1e-12, 0.9999991, 0.9999992, 1.0]
    for _ in range(200):
        outcomes = [(rng.choice(levels), rng.random() < 0.7) for _ in range(12)]

        def applied(threshold, outcomes=outcomes):
            kept = [right for level, right in outcomes if level is None or level >= threshold]
            return {"threshold": threshold, "p": sum(kept) / len(kept), "r": sum(kept) / 20}

        metrics = confidence_metrics(outcomes, n_gold=20, wanted_precision=0.8)
        assert all(point == applied(point["threshold"]) for point in metrics["curve"])
        points = [applied(level) for level, _ in outcomes if level is not None]
        best = max((point["r"] for point in points if point["p"] >= 0.8), default=None)
        chosen = metrics["at_wanted_precision"]
        assert (chosen and chosen["r"]) == best
        assert chosen is None or chosen == applied(chosen["threshold"])


def test_no_threshold_is_offered_below_the_one_in_force():
    metrics = confidence_metrics(
        [(0.9, True)], n_gold=1, wanted_precision=0.9, current_threshold=0.6
    )
    assert metrics["at_wanted_precision"]["threshold"] == 0.6


def test_predictions_without_confidence_give_nothing():
    assert confidence_metrics([(None, True)], n_gold=1, wanted_precision=0.9) is None
