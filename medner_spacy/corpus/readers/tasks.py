"""Of several annotations on one task, the ground truth counts, or else the latest."""

from collections.abc import Callable, Hashable, Mapping
from datetime import datetime
from typing import Any

from .objects import first

_TIME_KEYS = ("updated_at", "created_at", "_timestamp")


def superseded(
    annotations: Mapping[int, dict[str, Any]], task_of: Callable[[int], Hashable]
) -> set[int]:
    """The positions of the annotations that another on the same task outranks."""
    ranked = sorted(annotations, key=lambda position: _rank(annotations[position]))
    winners = {task_of(position): position for position in ranked}
    return set(annotations) - set(winners.values())


def is_set(flag: Any) -> bool:
    """In a CSV file a flag is text."""
    return str(flag).strip().lower() in ("true", "1")


def _rank(annotation: dict[str, Any]) -> tuple[bool, float, float]:
    return (
        is_set(annotation.get("ground_truth")),
        _number(first(annotation, _TIME_KEYS)),
        _number(annotation.get("annotation_id")),
    )


def _number(value: Any) -> float:
    """A number, or a time in seconds. Without either, the order of the file decides."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    try:
        return datetime.fromisoformat(str(value).strip()).timestamp()
    except (ValueError, OverflowError):
        return 0.0
