"""Intervals of F1, by resampling whole texts, whose entities are not independent."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

RESAMPLES = 10_000
# Chance alone puts five texts on one side once in 16 times, yet the interval would leave out zero.
FEWEST_DIFFERING = 6
_WEIGHTS_AT_ONCE = 2**21


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "unclear"
    TOO_FEW = "too-few"
    SAME = "same"


class Difference(NamedTuple):
    """Of F1, as a fraction. `differing` counts the texts on which the two runs' counts differ."""

    value: float
    interval: list[float] | None
    differing: int

    @property
    def verdict(self) -> Verdict:
        if not self.differing:
            return Verdict.SAME
        if self.interval is None:
            return Verdict.TOO_FEW
        low, high = self.interval
        return Verdict.BETTER if low > 0 else Verdict.WORSE if high < 0 else Verdict.UNCLEAR


def f_interval(counts: np.ndarray) -> list[float] | None:
    """The middle 95% of F1. `counts` has a row for each text: right, predicted and gold."""
    return _middle(_f(_resampled_totals(counts))) if len(counts) > 1 else None


def paired_difference(baseline: np.ndarray, other: np.ndarray) -> Difference:
    """The other's F1 less the baseline's. Each resample scores both on the same texts."""
    value = float(_f(other.sum(axis=0)) - _f(baseline.sum(axis=0)))
    differing = int((baseline != other).any(axis=1).sum())
    if differing < FEWEST_DIFFERING:
        return Difference(value, None, differing)
    of_baseline, of_other = np.hsplit(_resampled_totals(np.hstack([baseline, other])), 2)
    return Difference(value, _middle(_f(of_other) - _f(of_baseline)), differing)


def _resampled_totals(counts: np.ndarray) -> np.ndarray:
    """Texts with equal counts are interchangeable, so draw only how often each kind is taken."""
    kinds, sizes = np.unique(counts, axis=0, return_counts=True)
    rng, step = np.random.default_rng(0), max(1, _WEIGHTS_AT_ONCE // len(kinds))
    totals = [
        rng.multinomial(len(counts), sizes / len(counts), min(step, RESAMPLES - done)) @ kinds
        for done in range(0, RESAMPLES, step)
    ]
    return np.concatenate(totals)


def _f(totals: np.ndarray) -> np.ndarray:
    right, predicted, gold = totals.T
    return 2 * right / np.maximum(predicted + gold, 1)


def _middle(values: np.ndarray) -> list[float]:
    return np.quantile(values, [0.025, 0.975]).tolist()
