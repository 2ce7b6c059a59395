"""What findings claim of the patient: the cells that say yes or no, and the allergies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...io.writers.columns import Column
from ...schema.findings import RELATIVE
from .facts import Decision, Evidence, Fact, Passage, Weighed, as_number
from .naming import GIVEN_UP, Kind, Naming, kind_of, naming_of

# Strongest first. `mentioned` is all that is known if the pipeline did not assess negation.
YES, UNCERTAIN, MENTIONED, NO = ANSWERS = ("yes", "uncertain", "mentioned", "no")
_BY_ASSERTION = {"present": YES, "historical": YES, "uncertain": UNCERTAIN, "negated": NO}
_UNCOUNTED = {"family": "a relative's", "hypothetical": "not yet so", "allergy": "an allergy"}
_ADVICE_SECTIONS = ("出院医嘱", "诊疗计划", "处方", "注意事项")
_ANY_ALLERGY = ("过敏", "药物过敏", "食物过敏")
# 牙本质过敏 and 光过敏 are sensitivities.
_ALLERGY = re.compile("(?!.*(牙本质|[觉光])过敏).*过敏")
# The characters between two items of a list, as in 青霉素类及头孢.
_LIST_GAP = 3
_LONGEST_LIST = 12


def text_column(heading: str) -> Column:
    return Column(heading, [str], "string")


def why_not_the_patients(fact: Fact) -> str:
    """Empty if it speaks of the patient as they are or were."""
    if fact.about == RELATIVE or fact.section == "家族史":
        return _UNCOUNTED["family"]
    if fact.section == "鉴别诊断" and fact.assertion != "uncertain":
        return "describes another disease"
    return _UNCOUNTED.get(fact.assertion or "", "")


def claim_of(evidence: Evidence) -> tuple[str | None, str]:
    """One of `ANSWERS`, or None and the reason."""
    passage, position, fact, is_narrower = evidence
    if reason := why_not_the_patients(fact):
        return None, reason
    answer = _BY_ASSERTION.get(fact.assertion or "", MENTIONED)
    if (fact.concept or fact.text) in GIVEN_UP and fact.section in _ADVICE_SECTIONS:
        return None, "advice"
    if answer == NO:
        kind = kind_of(fact.label)
        if kind is Kind.TEST and fact.result:
            return YES, "done, and negative"
        if kind is Kind.MEDICINE and _denies_allergy(passage, position):
            return None, "denies an allergy"
        if is_narrower:
            return None, "denies only one kind of it"
    return answer, ""


def _denies_allergy(passage: Passage, position: int) -> bool:
    """否认青霉素、头孢过敏 does not say that they are not taken."""
    last, *following = passage.facts[position : position + _LONGEST_LIST]
    if last.section == "过敏史":
        return True
    for fact in following:
        if gap_between(last, fact) > _LIST_GAP or fact.assertion != "negated":
            break
        if "过敏" in fact.text:
            return True
        last = fact
    return False


def gap_between(first: Fact, second: Fact) -> float:
    return (as_number(second.start) or 0) - (as_number(first.end) or 0)


def _strongest(evidence: Sequence[Evidence], claims: Sequence[tuple[str | None, str]]) -> Decision:
    answers = {answer for answer, _ in claims}
    best = next((answer for answer in ANSWERS if answer in answers), None)
    weighed = [
        Weighed(item, answer is not None and answer == best, remark)
        for item, (answer, remark) in zip(evidence, claims, strict=True)
    ]
    return Decision([best], weighed)


@dataclass
class Status:
    """Whether the patient has a disease, takes a drug, had an operation and so on."""

    heading: str
    same: frozenset
    narrower: frozenset

    @property
    def columns(self) -> list[Column]:
        return [text_column(self.heading)]

    def is_narrower(self, naming: Naming) -> bool | None:
        """None if it has nothing to do with this column."""
        if naming.same & self.same:
            return False
        is_under = (naming.same | naming.wider) & self.narrower or naming.wider & self.same
        return True if is_under else None

    def decide(self, evidence: Sequence[Evidence]) -> Decision:
        return _strongest(evidence, [claim_of(item) for item in evidence])


def is_allergy(naming: Naming) -> bool:
    return naming.name.kind is Kind.CONDITION and bool(_ALLERGY.fullmatch(naming.name.key))


class Allergies:
    """What the patient is allergic to or, where nothing is named, whether there is an allergy."""

    columns = (text_column("allergies"),)

    def decide(self, evidence: Sequence[Evidence]) -> Decision:
        claims = [self._claim(item) for item in evidence]
        shown = [self._shown(item.fact) for item in evidence]
        named = [
            name.removesuffix("过敏")
            for name, (answer, _) in zip(shown, claims, strict=True)
            if answer == YES and name not in _ANY_ALLERGY
        ]
        decision = _strongest(evidence, claims)
        return decision._replace(cells=["、".join(dict.fromkeys(named))]) if named else decision

    def _shown(self, fact: Fact) -> str:
        naming = naming_of(*fact.term)
        return naming.shown if naming else fact.text

    def _claim(self, evidence: Evidence) -> tuple[str | None, str]:
        passage, position, fact, _ = evidence
        if fact.assertion == "allergy" and fact.section != "家族史":
            return YES, ""
        answer, remark = claim_of(evidence)
        opens_section = fact.section == "过敏史" and (
            position == 0 or passage.facts[position - 1].section != fact.section
        )
        if answer == YES and opens_section and self._shown(fact) in _ANY_ALLERGY:
            return None, "the section's heading"
        return answer, remark
