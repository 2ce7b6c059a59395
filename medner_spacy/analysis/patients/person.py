"""The patient's own age and sex, among all those that a note mentions."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from ...io.writers.columns import Column
from ...schema.roles import Role, role_of
from ...text.folding import fold
from ...text.numerals import NUMBER, number_of
from .claims import gap_between, text_column, why_not_the_patients
from .facts import Decision, Evidence, Weighed, in_time_order

_AGE_LABELS = ("age", "年龄")
_OLDEST = 125
# 25岁结婚 and 育有1女 stand in these.
_PAST_SECTIONS = ("既往史", "个人史", "婚育史", "月经史", "流行病学史")
# The characters between the two in 性别：男  年龄：67岁.
_PAIR_GAP = 5
_IN_YEARS = {
    "岁": 1,
    "y": 1,
    "月": 1 / 12,
    "m": 1 / 12,
    "周": 7 / 365,
    "天": 1 / 365,
    "日": 1 / 365,
}
_AGE_PART = re.compile(rf"({NUMBER})\s*(?:个|周(?=岁))?(半?)([岁y月m周天日])(半?)\s*零?")
_SEXES = {
    "male": re.compile("男[性孩宝婴童士生]?宝?|m|male"),
    "female": re.compile("女[性孩宝婴童士生]?宝?|f|female"),
}


def is_age(label: str) -> bool:
    return fold(label) in _AGE_LABELS


def years_of(text: str) -> float | None:
    """None for what is only roughly said, as in 六十多岁, 七八岁 and 18～75岁."""
    rest, years = fold(text).strip(), 0.0
    if rest.replace(".", "", 1).isdecimal():
        rest += "岁"
    while part := _AGE_PART.match(rest):
        if (number := number_of(part[1])) is None:
            return None
        years += (number + 0.5 * bool(part[2] or part[4])) * _IN_YEARS[part[3]]
        if not (rest := rest[part.end() :]):
            return round(years, 3) if years <= _OLDEST else None
    return None


def sex_of(text: str) -> str | None:
    """Not from 0, 1 and 2, which hospitals use differently."""
    return next((sex for sex, words in _SEXES.items() if words.fullmatch(fold(text))), None)


def _is_from_column(evidence: Evidence) -> bool:
    return evidence.fact.start is None


def _why_not(evidence: Evidence) -> str:
    """A note introduces its patient before any finding, or by age and sex together."""
    passage, position, fact, _ = evidence
    if reason := why_not_the_patients(fact):
        return reason
    if fact.section in _PAST_SECTIONS or fact.assertion not in ("present", None, ""):
        return "not said of the patient now"
    for step in (-1, 1):
        if 0 <= position + step < len(passage.facts):
            other = passage.facts[position + step]
            gap = gap_between(*(fact, other)[::step])
            is_partner = role_of(other.label) is Role.DEMOGRAPHIC and other.label != fact.label
            if is_partner and gap <= _PAIR_GAP:
                return ""
    earlier = (passage.facts[index] for index in range(position - 1, -1, -1))
    opens = all(
        role_of(other.label) in (Role.IDENTIFIER, Role.DEMOGRAPHIC) and other.label != fact.label
        for other in earlier
    )
    return "" if opens or fact.section == "一般情况" else "does not introduce the patient"


def _candidates(
    evidence: Sequence[Evidence], read: Callable[[str], Any]
) -> tuple[list[tuple[Evidence, Any]], list[Weighed]]:
    """Those that may decide, the earliest first, and the others. A column outranks the text."""
    fit, unfit = [], []
    for item in in_time_order(evidence, [item.passage.day for item in evidence]):
        value = read(item.fact.text)
        if reason := _why_not(item) or ("not exact" if value is None else ""):
            unfit.append(Weighed(item, False, reason))
        else:
            fit.append((item, value))
    if stated := [(item, value) for item, value in fit if _is_from_column(item)]:
        unfit += [Weighed(item, False) for item, _ in fit if not _is_from_column(item)]
    return stated or fit, unfit


class Age:
    """In years, at the first record."""

    columns = (Column("age", [float], "float64"),)

    def decide(self, evidence: Sequence[Evidence]) -> Decision:
        fit, unfit = _candidates(evidence, years_of)
        age = fit[0][1] if fit else None
        return Decision([age], [*(Weighed(item, value == age) for item, value in fit), *unfit])


class Sex:
    columns = (text_column("sex"),)

    def decide(self, evidence: Sequence[Evidence]) -> Decision:
        fit, unfit = _candidates(evidence, sex_of)
        sexes = {sex for _, sex in fit}
        agree = len(sexes) == 1
        weighed = [Weighed(item, agree, "" if agree else "the notes disagree") for item, _ in fit]
        return Decision([sexes.pop() if agree else None], [*weighed, *unfit])
