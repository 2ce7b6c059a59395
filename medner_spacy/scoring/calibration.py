"""How far confidence can be trusted, and what a threshold on it gains and costs."""

import math
from decimal import ROUND_FLOOR, Decimal
from itertools import count
from typing import Any

import numpy as np

from .matching import share

_BINS = 10
_CURVE_POINTS = 200


def confidence_metrics(
    outcomes: list[tuple[float | None, bool]],
    *,
    n_gold: int,
    wanted_precision: float,
    current_threshold: float = 0.0,
) -> dict[str, Any] | None:
    """`outcomes` has each prediction's confidence, and whether it is right.

    Predictions without a confidence, such as a ruler's, pass every threshold.
    """
    scored = [(confidence, right) for confidence, right in outcomes if confidence is not None]
    if not scored:
        return None
    unscored = [right for confidence, right in outcomes if confidence is None]
    confidence, right = np.array(sorted(scored, key=lambda outcome: -outcome[0])).T

    # A threshold cannot part equal confidences, so the curve has one point for each value.
    last = np.flatnonzero(np.diff(confidence, append=-np.inf))
    levels = confidence[last]
    hits = sum(unscored) + np.cumsum(right)[last]
    precision = hits / (len(unscored) + last + 1)

    def point(index: int) -> dict[str, float]:
        is_lowest = index == len(levels) - 1
        threshold = current_threshold if is_lowest else _short_decimal(*levels[index : index + 2])
        recall = share(float(hits[index]), n_gold)
        return {"threshold": threshold, "p": float(precision[index]), "r": recall}

    enough = np.flatnonzero(precision >= wanted_precision)
    drawn = np.unique(np.linspace(0, len(levels) - 1, _CURVE_POINTS).round().astype(int))
    bins = _reliability(confidence, right)
    gaps = sum(row["entities"] * abs(row["confidence"] - row["p"]) for row in bins)
    return {
        "entities": len(scored),
        "calibration_error": gaps / len(scored),
        "surer_half_p": float(right[: math.ceil(len(right) / 2)].mean()),
        "wanted_precision": wanted_precision,
        "at_wanted_precision": point(enough[-1]) if enough.size else None,
        "reliability": bins,
        "curve": [point(index) for index in drawn],
    }


def _reliability(confidence: np.ndarray, right: np.ndarray) -> list[dict[str, float]]:
    bin_of = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return [
        {
            "from": index / _BINS,
            "to": (index + 1) / _BINS,
            "entities": int((bin_of == index).sum()),
            "confidence": float(confidence[bin_of == index].mean()),
            "p": float(right[bin_of == index].mean()),
        }
        for index in np.unique(bin_of).tolist()
    ]


def _short_decimal(kept: float, dropped: float) -> float:
    """A threshold between two confidences that is easy to copy, and exact when copied."""
    exact = Decimal(str(kept))
    floors = (float(exact.quantize(Decimal(10) ** -digits, ROUND_FLOOR)) for digits in count(2))
    return next(floor for floor in floors if floor > dropped)
