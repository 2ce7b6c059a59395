"""Telling which herbs make one prescription."""

import re
from collections.abc import Callable
from functools import lru_cache

from ...text.numerals import NUMBER
from .mentions import REMEMBERED, Details, Mention, Passage
from .usage import REACH, SCHEDULE_FIELDS, Order, Usage, fill

_NAME = r"(?:(?![方诊剂服加去减改])[\u3400-\u9fff]){1,5}"
# Between two herbs there may be one that was not found.
_BETWEEN_HERBS = re.compile(
    rf"""
    (?: [\s,、;+.|│及和与] | \([^()]{{1,12}}\) | \((?:或用?)?$ | [0-9]{{1,2}}[.、)]
      | (?:{_NAME})?各?\ ?(?:{NUMBER}[g克钱两分片枚]半?|[0-9]{{1,3}}) | (?<=、){_NAME}(?=、)
      | 各?等分 | 少许 | 适量 )*+""",
    re.VERBOSE,
)
_LEFT_OUT = re.compile("(?:[去减忌禁反畏恶]|去掉|减去|停用|[忌禁慎不]用)$")
_PRESCRIBED = re.compile("(?:[方用加予药]|组成|加入)[: ]*$")
_BEFORE_DIRECTIONS = re.compile(
    r"[\s。;,.]*+(?:(?:上药|上方|以上|煎服法|服法|用法):?)?(?:[上右]?共?[研为]为?[细粗]?[末粉])?"
)
_MOST_DIRECTIONS = 3


def number_prescriptions(
    orders: list[Order], passage: Passage, parse: Callable[[str, bool], Usage]
) -> None:
    number, herbs = 0, []
    for order in orders:
        if order.is_herb:
            herbs.append(order.mention)
        # A herb that was taken for a drug does not end the prescription, but directions do.
        has_directions = "route" in order.mention.details and order.gap.startswith((";", "\n"))
        if not herbs or (order is not orders[-1] and not has_directions and _goes_on(order.gap)):
            continue
        if _is_prescription(herbs, order.end, passage):
            number += 1
            directions = _directions(order, passage, parse) if order.is_herb else {}
            for herb in herbs:
                herb.details["prescription"] = number
                fill(herb.details, directions, SCHEDULE_FIELDS)
        herbs = []


@lru_cache(REMEMBERED)
def _goes_on(gap: str) -> bool:
    return len(gap) < REACH and gap.count("\n") < 2 and bool(_BETWEEN_HERBS.fullmatch(gap))


def _is_prescription(herbs: list[Mention], end: int, passage: Passage) -> bool:
    """Prose also names herbs side by side, and a changed prescription those that it drops."""
    if any("value" in herb.details for herb in herbs):
        return True
    before = passage.before(herbs[0].start, 4)
    if len(herbs) < 2 or _LEFT_OUT.search(before):
        return False
    stands_alone = len(herbs) > 2 and not passage.text[end : end + 1].isalpha()
    return stands_alone or bool(_PRESCRIBED.search(before))


def _directions(last: Order, passage: Passage, parse: Callable[[str, bool], Usage]) -> Details:
    """水煎服，分2次 after the last herb holds for them all, also in the next sentences."""
    text, end = passage.text, last.end
    directions = dict(last.mention.details)
    if text.endswith(("冲服", "冲服)", "吞服", "吞服)"), 0, end):
        # That is said of the last herb alone.
        directions.pop("route", None)
    for _ in range(_MOST_DIRECTIONS):
        opening = _BEFORE_DIRECTIONS.match(text, end)
        start = opening.end() if opening else end
        usage = parse(text[start : start + REACH], False)
        end = start + usage.end
        # 外洗方： and 口服阿司匹林 are about other medicines.
        if not usage.end or text[end : end + 1].isalpha() or text.startswith(":", end):
            break
        fill(directions, usage.details, SCHEDULE_FIELDS)
    return directions
