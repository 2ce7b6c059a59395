"""A test's result as a reading: a plain number, or something that can only be quoted."""

import re
from typing import NamedTuple

from ...io.cells import as_text
from .claims import why_not_the_patients
from .facts import Fact, as_number

PRESSURE, SYSTOLIC, DIASTOLIC = "血压", "收缩压", "舒张压"
_INEXACT = re.compile(r"[<>≤≥≦≧＜＞:：+＋]|[大小高低]于|以[上下内]|不[到足]|超过|[多余]")
_RANGE = re.compile("[-~～－—–至到]")


class Reading(NamedTuple):
    """`low` and `high` differ for a range, and are None for a word such as 阴性."""

    low: float | None
    high: float | None
    is_exact: bool
    unit: str
    result: str

    @property
    def written(self) -> str:
        return f"{self.result} {self.unit}".strip()


def why_no_reading(fact: Fact) -> str:
    if reason := why_not_the_patients(fact):
        return reason
    has_value = as_number(fact.value) is not None
    if fact.assertion == "uncertain" or (fact.assertion == "negated" and has_value):
        return fact.assertion
    return "" if has_value or as_text(fact.result) else "no result"


def readings_of(key: str, fact: Fact) -> dict[str, Reading]:
    """By the test's key. A blood pressure is a reading of two tests."""
    if why_no_reading(fact):
        return {}
    low, high, unit = as_number(fact.value), as_number(fact.value_to), fact.unit or ""
    result = as_text(fact.result) or "-".join(f"{n:g}" for n in (low, high) if n is not None)
    is_plain = low is not None and not _INEXACT.search(result.removeprefix("+"))
    if key != PRESSURE:
        ends = (low, low) if high is None else (low, high)
        return {key: Reading(*ends, is_plain and high is None, unit, result)}
    if low is None or high is None or low <= high or _RANGE.search(as_text(fact.result)):
        return dict.fromkeys((SYSTOLIC, DIASTOLIC), Reading(None, None, False, unit, result))
    return {
        SYSTOLIC: Reading(low, low, is_plain, unit, result),
        DIASTOLIC: Reading(high, high, is_plain, unit, result),
    }
