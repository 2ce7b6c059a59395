"""Giving each time to the mentions that it speaks of."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...schema.roles import Role
from .mentions import FINDINGS, REMEMBERED, Mention, Passage
from .times import MONTH_DAY, Time, find_times

_DATED = frozenset(
    [*FINDINGS, Role.TEST, Role.MEDICINE, Role.TREATMENT, Role.PATHOGEN, Role.HABIT, Role.FEELING]
)
# Dates of a form's head say nothing of what follows them.
_OF_THE_FORM = re.compile(
    r"(?:生于|(?:出生|记录|书写|入院|出院|就诊|打印)(?:日期|时间|年月)?:"
    r"|出生于?|末次月经|lmp|预产期|[至到])[: ]*$"
)
# The day of an earlier image, which a report is compared with.
_COMPARED = re.compile(r"(?<=[较与])|(?<=对比)|(?<=[较与比][:( ])|(?<=[较与][本我外]院)")
_SERIES = re.compile(rf"(?:[、,]{MONTH_DAY}日?)* ?(?:[-~—至到、,及和]|--) ?")
_TRAILING = re.compile(r"(?:检查)? ?(?:\([^()]{0,8}|(?:时间|日期)?[:于为]?)")
_ENDS_CLAUSE = re.compile(r"[,。;\n]|\.(?![0-9])|$")
_MOVES_ON = re.compile(
    r"[此随之其尔术天日周月年疗药期程]后|(?:^|,) ?(?:后|[现今近](?![端约]))|目前|现在|至今"
    r"|既往|平素|曾|期间|[次翌]日|末次|出院|再次|[此本这]次|为求|建议|拟|计划"
    r"|[0-9][-./][0-9]{1,2}日?(?:[行于予]|复查)"
)
# In a later clause, another act may have been on another day.
_ANOTHER_ACT = re.compile(
    "(?<!进)行|[予服查至遂]|就诊|入院|收入|来我|治疗|门诊|为求|患者|术前|使用|应用"
)
_REPORTED = (Role.FINDING, Role.DIAGNOSIS)
_ENDS_REPORT = re.compile(r"[\n”\"术示现今后]|诊断|门诊|以")
_ACTS = frozenset([Role.TREATMENT, Role.MEDICINE])
_REACH = 300


class _Gap(NamedTuple):
    """The words between two mentions. An act is in their first clause, or in a later one."""

    has_comma: bool
    moves_on: bool
    has_first_act: bool
    has_later_act: bool


def read_dates(passage: Passage) -> None:
    text, first = passage.text, None
    times = [
        time
        for time in find_times(text, passage.written_on)
        if not _COMPARED.match(text, time.start)
    ]
    for place, time in enumerate(times, 1):
        limit = times[place].start if place < len(times) else len(text)
        # A range or a list of dates counts as its first.
        if place < len(times) and _SERIES.fullmatch(text, time.end, limit):
            first = first or time
            continue
        if first:
            time, first = Time(first.start, time.end, first.iso), None
        if not time.iso or _OF_THE_FORM.search(passage.before(time.start, 8)):
            continue
        index = passage.index_from(time.start)
        if not passage.is_in_mention(time.start) and not _is_a_result(time, index, passage):
            for mention in _spoken_of(time, index, limit, passage):
                mention.details["date"] = time.iso


def _is_a_result(time: Time, index: int, passage: Passage) -> bool:
    """The 2010.5 of a test with no unit, and the (2010), only look like dates."""
    previous = passage.mentions[index - 1] if index else None
    result = passage.written[time.start : time.end]
    return previous is not None and previous.details.get("result") == result


def _trailed(time: Time, index: int, passage: Passage) -> Mention | None:
    """The mention that a time stands after, as in CT(2021-03-05) and 末次化疗2014-2-13."""
    text = passage.text
    previous = passage.mentions[index - 1] if index else None
    if not previous or previous.role not in _DATED:
        return None
    if not (gap := _TRAILING.fullmatch(text, previous.end, time.start)):
        return None
    is_reported = previous.role is Role.TEST and text.startswith(("示", "提示", ":"), time.end)
    is_diagnosed = "于" in gap[0] and text.startswith(("确诊", "发现", "发病"), time.end)
    is_closed = "(" in gap[0] or _ENDS_CLAUSE.match(text, time.end)
    return previous if is_reported or is_diagnosed or is_closed else None


def _spoken_of(time: Time, index: int, limit: int, passage: Passage) -> list[Mention]:
    """`index` is that of the first mention after the time, and `limit` the next time's start."""
    text = passage.text
    dated: list[Mention] = []
    if trailed := _trailed(time, index, passage):
        dated.append(trailed)
        # Only a test passes its date on, to what it has shown.
        if trailed.role is not Role.TEST:
            return dated
    elif text.endswith(("末次", "时间"), 0, time.start) and text.startswith(".", time.end):
        # The point of 末次2015.2.17.现复查 ends a sentence.
        return dated
    limit = min(limit, time.end + _REACH)
    sentence_end = passage.sentence_end(time.end - 1)
    position, is_later_clause = time.end, False
    for mention in passage.mentions[index : passage.index_from(limit)]:
        role, words = mention.role, text[position : mention.start]
        if mention.start >= sentence_end and not _goes_on_reporting(dated, words, mention):
            break
        if words:
            gap = _gap_of(words)
            if dated:
                if gap.moves_on or gap.has_later_act or (is_later_clause and gap.has_first_act):
                    break
                is_later_clause = is_later_clause or gap.has_comma
            elif gap.has_comma and (
                gap.moves_on
                or (gap.has_first_act and role is Role.SYMPTOM)
                or (gap.has_later_act and "入院" in words.partition(",")[0])
            ):
                break
        if role in _DATED:
            if is_later_clause and role in _ACTS and dated[-1].role is not role:
                break
            if not text.startswith(("史", "病史"), mention.end):
                dated.append(mention)
        if mention.end > position:
            position = mention.end
    return dated


@lru_cache(REMEMBERED)
def _gap_of(words: str) -> _Gap:
    first, comma, later = words.replace(";", ",").partition(",")
    if len(words) == 1:
        return _Gap(bool(comma), False, False, False)
    acts = bool(_ANOTHER_ACT.search(first)), bool(later and _ANOTHER_ACT.search(later))
    return _Gap(bool(comma), bool(_MOVES_ON.search(words)), *acts)


def _goes_on_reporting(dated: list[Mention], gap: str, mention: Mention) -> bool:
    """A test's report may have several sentences, each with a site and what was seen there."""
    if len(dated) < 2 or dated[0].role is not Role.TEST or dated[-1].role not in _REPORTED:
        return False
    may_open = mention.role in (Role.SITE, Role.FINDING)
    is_reported = may_open or (mention.role is Role.DIAGNOSIS and "。" not in gap)
    return is_reported and not _ENDS_REPORT.search(gap) and not _ANOTHER_ACT.search(gap)
