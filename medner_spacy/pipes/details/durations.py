"""Giving findings and habits how long they have lasted, and habits their amount a day."""

import re

from ...schema.roles import Role
from ...text.numerals import NUMBER, NUMERALS, RANGE_MARK, number_of
from ...text.patterns import matches_near
from ...text.units import Units
from .mentions import FINDINGS, JOINER, Mention, Passage
from .words import Words

DAYS = {"年": 365, "载": 365, "月": 30, "周": 7, "星期": 7, "礼拜": 7, "天": 1, "日": 1, "d": 1}
DAYS |= {"w": 7}
_PARTS_OF_A_DAY = {"小时": 24, "钟头": 24, "h": 24, "分钟": 1440, "min": 1440}
_UNIT = f"(?:{'|'.join([*DAYS, *_PARTS_OF_A_DAY])})(?![a-z])"
_PART = re.compile(
    rf"({NUMBER})(?:{RANGE_MARK}{NUMBER})?(?:[余多+来 ]|(?<=十)几)?个?(半)?多?"
    rf"({_UNIT})(半(?![月年天个]))?[余多+]?零?"
)
# Not a date, a time ago, a rate or a frequency.
DURATION = re.compile(
    rf"""
    (?=[{NUMERALS}])(?<![{NUMERALS}./第每-])(?!(?:19|20)[0-9]{{2}}|[0-9]{{1,2}}月[0-9]{{1,2}}[日号])
    (?P<length>(?:{_PART.pattern}){{1,2}}+)
    (?![之以]?[前后内]|[/期岁龄份支]|[0-9]|{NUMBER}(?:{RANGE_MARK}{NUMBER})?[次支包根])""",
    re.VERBOSE,
)
# Dates and doses are common, so the sign already leaves them out.
_UNIT_SIGN = re.compile(
    rf"""
    [年载月周星礼天日dw小钟h分m] (?<=[{NUMERALS}余多+来几个\ ].)
    (?![余多+]?[前后]|[0-9]{{1,2}}[日号])
    (?: (?<=m)in | (?<=分)钟 | (?<=[dwh])(?![a-z0-9])
      | (?<![m分dwh]) (?<![0-9]{{4}}年) (?<![月.-][0-9]日) (?<![月.-][0-9]{{2}}日) )""",
    re.VERBOSE,
)
_LASTING = frozenset([*FINDINGS, Role.FEELING])
_UP_TO_DURATION = re.compile(
    r"[\"”) ]*(?:,(?=病[史程]|已))?(?:等?(?:不适|症状)|等|病?史|病程|反复发作|间断发作|发作"
    r"|持续|已经?|有|了|约|近|达|长达|大约|大概|将近|快|都|共|[:( ])*+"
)
_DEGREE = (
    "(?:(?:间断|间歇|阵发|持续|进行|发作)性?|反复|轻度|明显|剧烈|活动后|劳累后|[左右双]侧?|部|区)*"
)
_LINKED = re.compile(rf"(?:不适)?[\"”]?(?:{JOINER}|,?伴有?|并|合并| )?[\"“]?{_DEGREE}")
_LINKED_BY_COMMA = re.compile(f",{_DEGREE}")
_OPENS_COMPLAINT = re.compile(rf"(?:^|主诉|因|\n)[:\"“ ]*{_DEGREE}$")
_DENIED = re.compile("(?:无|否认|未|没有?|不伴)[^,。;]{0,3}$")
_LEADS_IN = re.compile(rf"(?P<since>以?来)?,?(?:患者|一直|自觉|出现|[有感的]|常|总是)*{_DEGREE}")
_LONGEST_LIST = 24
_HABIT_REACH = 50
_AND_ANOTHER = re.compile("[、及和]?")


def days_in(length: str) -> float | None:
    """A range counts as its lower end, and 10余年 as ten years."""
    days = 0.0
    for written, half, unit, trailing_half in _PART.findall(length):
        number = number_of(written)
        if number is None:
            return None
        number += 0.5 if half or trailing_half else 0
        days += number * DAYS[unit] if unit in DAYS else number / _PARTS_OF_A_DAY[unit]
    return round(days, 6) or None


def read_durations(passage: Passage) -> None:
    for duration in matches_near(DURATION, _UNIT_SIGN, passage.text, 8):
        findings = _listed_before(duration, passage) or _listed_after(duration, passage)
        if findings and (days := days_in(duration["length"])):
            for finding in findings:
                finding.details.setdefault("duration_days", days)


def _listed_before(duration: re.Match[str], passage: Passage) -> list[Mention]:
    """As in 咳嗽、咳痰半月. Only a chief complaint's list runs across commas."""
    text, index = passage.text, passage.index_from(duration.start())
    last = passage.mentions[index - 1] if index else None
    if not last or last.role not in _LASTING:
        return []
    if not _UP_TO_DURATION.fullmatch(text, last.end, duration.start()):
        return []
    listed, start, within_clause = [last], last.start, 0
    for mention in reversed(passage.mentions[max(index - _LONGEST_LIST, 0) : index - 1]):
        if mention.role not in _LASTING and mention.role is not Role.SITE:
            break
        if not _LINKED.fullmatch(text, mention.end, start):
            if last.role is Role.DIAGNOSIS or not _LINKED_BY_COMMA.fullmatch(
                text, mention.end, start
            ):
                break
            within_clause = within_clause or len(listed)
        listed.append(mention)
        start = mention.start
    if within_clause and not _OPENS_COMPLAINT.search(text, max(start - 10, 0), start):
        del listed[within_clause:]
    before = passage.before(listed[-1].start, 5)
    if _DENIED.search(before) or before.endswith("每次"):
        return []
    return [mention for mention in listed if mention.role is not Role.SITE]


def _listed_after(duration: re.Match[str], passage: Passage) -> list[Mention]:
    """As in 近3天咳嗽、咳痰, 3年来胸闷 and 10年高血压病史."""
    text, lead = passage.text, _LEADS_IN.match(passage.text, duration.end())
    assert lead is not None
    listed: list[Mention] = []
    end, index = duration.end(), passage.index_from(duration.end())
    for mention in passage.mentions[index : index + _LONGEST_LIST]:
        gap = _LINKED if listed else _LEADS_IN
        if mention.role not in (*_LASTING, Role.SITE) or not gap.fullmatch(
            text, end, mention.start
        ):
            break
        listed.append(mention)
        end = mention.end
    is_recent = passage.before(duration.start(), 1) in ("近", "这") and "," not in lead[0]
    is_history = text.startswith(("史", "病史"), end) and "," not in lead[0]
    if lead["since"] or is_recent or is_history:
        return [mention for mention in listed if mention.role is not Role.SITE]
    return []


class HabitReader:
    def __init__(self, words: Words) -> None:
        self._units = Units(words.dose_units, {})
        numbers = rf"(?<![{NUMERALS}.])({NUMBER})(?:{RANGE_MARK}({NUMBER}))?"
        amount = rf"{numbers}[余多+ ]?({words.pattern('habit_units')})(半)?"
        self._amounts = [
            re.compile(rf"{amount}[余多]?(?:左右)? ?[/每一] ?[日天d]"),
            re.compile(
                rf"(?:[每一1][日天]|日均?|每晚)(?:(?![周月年次])[^{NUMERALS},;]){{0,7}}{amount}"
            ),
        ]

    def read(self, passage: Passage) -> None:
        habits, text = passage.by_role[Role.HABIT], passage.text
        for habit in habits:
            end = _habit_end(habit, passage)
            before = re.split("[,;。、\n]", passage.before(habit.start, 10))[-1]
            if _DENIED.search(before):
                continue
            duration = DURATION.search(text, habit.end, end)
            if not duration and _AND_ANOTHER.fullmatch(text, habit.end, end):
                duration = _shared_duration(habit, passage)
            if not duration and text.startswith("史", habit.end):
                duration = DURATION.search(before)
            if duration and (days := days_in(duration["length"])):
                habit.details["duration_days"] = days
            # 每天 may stand before the habit, as in 每天吸烟20支.
            daily = re.search("(?:[每一][日天].?|日均?)$", before)
            self._read_amount(
                habit, text[habit.start - len(daily[0]) if daily else habit.end : end]
            )

    def _read_amount(self, habit: Mention, words: str) -> None:
        amount = self._amounts[0].search(words) or self._amounts[1].search(words)
        if amount and (value := number_of(amount[1])):
            habit.details["value"] = value + 0.5 * bool(amount[4])
            habit.details["unit"] = self._units.standard("支" if amount[3] == "根" else amount[3])
            if amount[2] and (value_to := number_of(amount[2])):
                habit.details["value_to"] = value_to


def _shared_duration(habit: Mention, passage: Passage) -> re.Match[str] | None:
    """As in 吸烟、饮酒20年."""
    other = passage.mentions[min(habit.index + 1, len(passage.mentions) - 1)]
    lead = _UP_TO_DURATION.match(passage.text, other.end)
    is_habit = other.role is Role.HABIT and "戒" not in passage.name_of(other)
    return DURATION.match(passage.text, lead.end()) if lead and is_habit else None


def _habit_end(habit: Mention, passage: Passage) -> int:
    """Its words end at the next subject, or at giving it up. 饮酒 goes on past 白酒."""
    text = passage.text
    end = min(passage.sentence_end(habit.start), habit.end + _HABIT_REACH)
    for other in passage.mentions[habit.index + 1 : habit.index + 6]:
        is_same = other.role is Role.HABIT and text[other.end - 1] == text[habit.end - 1]
        if not is_same and other.role is not Role.DOSE and other.start >= habit.end:
            end = min(end, other.start)
    stop = re.search("[戒;]|,[^,]{0,2}(?:结婚|居住|工作|从事|接触)", text[habit.end : end])
    return habit.end + stop.start() if stop else end
