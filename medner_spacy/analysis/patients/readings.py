"""A test's result as a reading: a plain number, or something that can only be quoted."""

import re
from typing import NamedTuple

from ...io.cells import as_text
from ...text.folding import fold
from .claims import gap_between, why_not_the_patients
from .facts import Evidence, as_number
from .naming import Kind, kind_of

PRESSURE, SYSTOLIC, DIASTOLIC = "血压", "收缩压", "舒张压"
_INEXACT = re.compile(r"[<>≤≥≦≧＜＞:：+＋]|[大小高低]于|以[上下内]|不[到足]|超过|[多余]")
_RANGE = re.compile("[-~～－—–至到]")
# These name a test of the blood, unless they are listed under another specimen.
_OF_ANY_SPECIMEN = re.compile(
    "[白红](细胞|血球)(计数|总?数)?|wbc|rbc|葡萄糖|glu|总蛋白|氯(化物)?|胆红素"
)
_OTHER_SPECIMEN = re.compile(
    "(尿|小便|大?便|粪便?|脑脊|[胸腹][水腔]|白带|前列腺|精).*(规|检查?|分析|生化|沉渣|液)"
)
_BLOOD_PANEL = re.compile("血.*(规|分析|生化|象)|生化|[肝肾]功|电解质")
_BLOOD_COUNTS = ("10^9/L", "10^12/L")
# The characters between two tests of one report, and how many tests it may have.
_REPORT_GAP, _LONGEST_REPORT = 20, 20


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


def why_no_reading(evidence: Evidence) -> str:
    fact = evidence.fact
    if reason := why_not_the_patients(fact):
        return reason
    has_value = as_number(fact.value) is not None
    if fact.assertion == "uncertain" or (fact.assertion == "negated" and has_value):
        return fact.assertion
    if not (has_value or as_text(fact.result)):
        return "no result"
    return "of another specimen" if _is_of_other_specimen(evidence) else ""


def _is_of_other_specimen(evidence: Evidence) -> bool:
    """The 白细胞 of 尿常规：白细胞25/μL is no blood count."""
    passage, position, later, _ = evidence
    if later.unit in _BLOOD_COUNTS or not _OF_ANY_SPECIMEN.fullmatch(fold(later.text)):
        return False
    for fact in reversed(passage.facts[max(0, position - _LONGEST_REPORT) : position]):
        if gap_between(fact, later) > _REPORT_GAP or _BLOOD_PANEL.match(fact.text):
            break
        if kind_of(fact.label) is Kind.TEST and _OTHER_SPECIMEN.fullmatch(fold(fact.text)):
            return True
        later = fact
    return False


def readings_of(key: str, evidence: Evidence) -> dict[str, Reading]:
    """By the test's key. A blood pressure is a reading of two tests."""
    if why_no_reading(evidence):
        return {}
    fact = evidence.fact
    low, high, unit = as_number(fact.value), as_number(fact.value_to), fact.unit or ""
    if f"{unit}/L" in _BLOOD_COUNTS:
        # Notes often leave out the litre.
        unit += "/L"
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
