import random

import numpy as np
import pytest

from medner_spacy.scoring.resampling import Verdict, f_interval, paired_difference


def two_runs(seed, size, recalls):
    """Texts differ much in length and difficulty, and both runs share that."""
    rng = np.random.default_rng(seed)
    gold = rng.integers(0, 12, size)
    shared = rng.binomial(gold, rng.beta(2, 1, size))
    runs = []
    for recall in recalls:
        right = shared + rng.binomial(gold - shared, recall)
        runs.append(np.column_stack([right, right + rng.poisson(0.3, size), gold]))
    return runs


def f1(rows):
    right, predicted, gold = map(sum, zip(*rows, strict=True))
    return 2 * right / (predicted + gold)


def reference(size, statistic):
    rng = random.Random(1)
    values = sorted(statistic(rng.choices(range(size), k=size)) for _ in range(4000))
    return [values[100], values[-101]]


def test_the_intervals_are_those_of_a_plain_bootstrap_over_texts():
    first, second = two_runs(0, 80, [0.1, 0.25])
    a, b = first.tolist(), second.tolist()
    difference = paired_difference(first, second)
    assert difference.value == pytest.approx(f1(b) - f1(a))
    paired = reference(80, lambda drawn: f1(b[i] for i in drawn) - f1(a[i] for i in drawn))
    assert difference.interval == pytest.approx(paired, abs=0.002)
    alone = reference(80, lambda drawn: f1(a[i] for i in drawn))
    assert f_interval(first) == pytest.approx(alone, abs=0.004)
    assert paired_difference(first, second) == difference


def test_a_real_gain_is_clear_though_the_runs_own_intervals_overlap():
    first, second = two_runs(0, 200, [0.1, 0.22])
    assert f_interval(second)[0] < f_interval(first)[1]
    gain, loss = paired_difference(first, second), paired_difference(second, first)
    assert (gain.verdict, loss.verdict) == (Verdict.BETTER, Verdict.WORSE)
    assert loss.value == -gain.value


def test_equal_runs_are_told_apart_about_once_in_twenty(monkeypatch):
    monkeypatch.setattr("medner_spacy.scoring.resampling.RESAMPLES", 400)
    verdicts = [paired_difference(*two_runs(seed, 100, [0.1, 0.1])).verdict for seed in range(200)]
    assert 0.9 <= verdicts.count(Verdict.UNCLEAR) / 200 < 0.99


@pytest.mark.parametrize(
    ("wins", "verdict"), [(0, Verdict.SAME), (5, Verdict.TOO_FEW), (6, Verdict.BETTER)]
)
def test_a_few_texts_prove_nothing(wins, verdict):
    first = np.array([[1, 1, 2]] * 50)
    second = np.array([[2, 2, 2]] * wins + [[1, 1, 2]] * (50 - wins))
    assert paired_difference(first, second).verdict == verdict
