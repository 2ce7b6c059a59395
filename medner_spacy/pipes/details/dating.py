"""Giving each time to the mentions that it speaks of."""

import re
from datetime import date

from ...schema.roles import Role
from .mentions import FINDINGS, Mention, Passage
from .times import Time, find_times

_DATED = frozenset(
    [*FINDINGS, Role.TEST, Role.MEDICINE, Role.TREATMENT, Role.PATHOGEN, Role.HABIT, Role.FEELING]
)
# Dates of a form's head say nothing of what follows them.
_OF_THE_FORM = re.compile(
    r"(?:生于|(?:出生|记录|书写|入院|出院|就诊|打印)(?:日期|时间|年月)?:"
    r"|出生于?|末次月经|lmp|预产期|较|与|对比|[至到])[: ]*$"
)
_SERIES = re.compile(r" ?(?:[-~—至到、,及和]|--) ?")
_TRAILING = re.compile(r"(?:检查)? ?(?:\([^()]{0,8}|(?:时间|日期)?[:于为]?)")
_ENDS_CLAUSE = re.compile(r"[,。;\n]|\.(?![0-9])|$")
_MOVES_ON = re.compile(
    r"[此随之其尔术天日周月年疗药]后|(?:^|,) ?(?:后|[现今近](?!端))|目前|现在|至今"
    r"|既往|平素|曾|期间|[次翌]日|末次|出院|再次|建议|拟|计划"
    r"|[0-9][-./][0-9]{1,2}日?(?:[行于予]|复查)"
)
# In a later clause, another act may have been on another day.
_ANOTHER_ACT = re.compile(
    "(?<!进)行|[予服查至遂]|就诊|入院|收入|来我|治疗|门诊|为求|患者|术前|使用|应用"
)
_REACH = 300


def read_dates(passage: Passage, written_on: date | None) -> None:
    times = find_times(passage.text, written_on)
    text, first = passage.text, None
    for place, time in enumerate(times):
        limit = times[place + 1].start if place + 1 < len(times) else len(text)
        # A range or a list of dates counts as its first.
        first = first or time
        if limit < len(text) and _SERIES.fullmatch(text, time.end, limit):
            continue
        time, first = Time(first.start, time.end, first.iso), None
        if not time.iso or _OF_THE_FORM.search(passage.before(time.start, 8)):
            continue
        if not passage.is_in_mention(time.start) and not _is_a_result(time, passage):
            for mention in _spoken_of(time, limit, passage):
                mention.details["date"] = time.iso


def _is_a_result(time: Time, passage: Passage) -> bool:
    """The 2010.5 of a test with no unit, and the (2010), only look like dates."""
    index = passage.index_from(time.start)
    previous = passage.mentions[index - 1] if index else None
    result = passage.written[time.start : time.end]
    return previous is not None and previous.details.get("result") == result


def _trailed(time: Time, passage: Passage) -> Mention | None:
    """The mention that a time stands after, as in CT(2021-03-05) and 末次化疗2014-2-13."""
    text, index = passage.text, passage.index_from(time.start)
    previous = passage.mentions[index - 1] if index else None
    if not previous or previous.role not in _DATED:
        return None
    if not (gap := _TRAILING.fullmatch(text, previous.end, time.start)):
        return None
    is_reported = previous.role is Role.TEST and text.startswith(("示", "提示", ":"), time.end)
    is_diagnosed = "于" in gap[0] and text.startswith(("确诊", "发现", "发病"), time.end)
    is_closed = "(" in gap[0] or _ENDS_CLAUSE.match(text, time.end)
    return previous if is_reported or is_diagnosed or is_closed else None


def _spoken_of(time: Time, limit: int, passage: Passage) -> list[Mention]:
    text, index = passage.text, passage.index_from(time.start)
    dated: list[Mention] = []
    if trailed := _trailed(time, passage):
        dated.append(trailed)
        # Only a test passes its date on, to what it has shown.
        if trailed.role is not Role.TEST:
            return dated
    limit = min(limit, passage.sentence_end(time.end - 1), time.end + _REACH)
    position, is_later_clause = time.end, False
    for mention in passage.mentions[index : passage.index_from(limit)]:
        gap = text[position : mention.start]
        if len(gap) > 1:
            event, comma, later = gap.replace(";", ",").partition(",")
            is_past_event = bool(dated) or "入院" in event
            if _MOVES_ON.search(gap) and (dated or comma):
                break
            if not dated and comma and mention.role is Role.SYMPTOM and _ANOTHER_ACT.search(event):
                break
            if is_past_event and _ANOTHER_ACT.search(gap if is_later_clause else later):
                break
        is_later_clause = is_later_clause or (bool(dated) and ("," in gap or ";" in gap))
        if mention.role in _DATED:
            is_act = mention.role in (Role.TREATMENT, Role.MEDICINE)
            if is_later_clause and is_act and dated[-1].role is not mention.role:
                break
            if not text.startswith(("史", "病史"), mention.end):
                dated.append(mention)
        position = max(position, mention.end)
    return dated
