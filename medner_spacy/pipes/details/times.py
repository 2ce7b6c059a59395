"""The points in time that a note names, and the day that relative ones count from."""

import re
from bisect import bisect_right
from datetime import date, timedelta
from typing import NamedTuple

from ...text.dates import DATE, DAY_LENGTH, MONTH_AND_DAY, iso_date
from ...text.numerals import NUMBER, NUMERALS, number_of
from ...text.patterns import matches_near

_DAYS_AGO = {"今": 0, "昨": 1, "前": 2, "大前": 3}
_YEARS_AGO = {"今": 0, "本": 0, "去": 1, "前": 2}
_SPAN = rf"{NUMBER}(?:[-~至到]{NUMBER})?[余多+]?个?半?多?\ ?(?:[年月周天日]|星期|小时)半?[余多+]?"
# 5-4 and 05.19 are days only where an act follows, or a list of more days.
MONTH_DAY = "(?:0?[1-9]|1[0-2])[-./][0-3]?[0-9]"
_ACT = "日?(?:行|给?予)|[在始起]|复查"
_SHORT_DAY = rf"""
    (?: (?<=[于,、。;]) {MONTH_DAY} (?=(?:、{MONTH_DAY}){{0,5}}(?:{_ACT}))
      | (?<=\() 0[1-9]-[0-3][0-9] (?=\)) )"""
_TIME = re.compile(
    rf"""
    (?=[{NUMERALS}入今本去前同昨大上])
    (?<![{NUMERALS}a-z](?=[{NUMERALS}]))(?<![0-9]\.(?=[0-9]{{1,3}}(?![0-9])))
    (?: (?P<absolute>{DATE})
      | (?P<ago>{_SPAN})\ ?[之以]?前
      | 入院前\ ?(?P<before_admission>{_SPAN})前?
      | (?P<year>[今本去前同])年(?P<in_year>{MONTH_AND_DAY})?
      | (?P<day>今|昨|大前|(?<![\u3400-\u9fff])前(?=[天日]))[天日晨早晚夜]
      | (?P<month>[上本])个?月(?:(?P<in_month>[0-9]{{1,2}})[日号])?
      | (?P<yearless>[0-9]{{1,2}}月[0-9]{{1,2}}[日号] | {_SHORT_DAY})
      | [0-9]{{1,2}}月份
    )""",
    re.VERBOSE,
)
# Every time has one of these, at most 8 characters from its start.
_SIGN = re.compile(
    r"[-./年月前今昨12](?:(?<=[年月])|(?<=[今昨])[天日晨早晚夜年]|(?<=1)9[0-9]{2}|(?<=2)0[0-9]{2}"
    r"|(?<=[0-9][-./])[0-9]{1,2}[、日行予在始起给复)]"
    r"|(?<=[年月周天日期时余多半+之以院 ]前)|(?<=前)[天日])"
)
_SPAN_PARTS = re.compile(rf"({NUMBER})个?(半)?多? ?([年月周天日]|星期)(半)?[余多+]?")
_WRITTEN = re.compile(
    r"(?:(?:记录|书写|就诊|查房|接诊|会诊|门诊|采集)(?:日期|时间)|(?<![\u3400-\u9fff])日期)[: ]*$"
)
_ADMITTED = re.compile(r"入院(?:日期|时间)[: ]*$")
_ADMITTED_AFTER = re.compile(r"[ ,]*(?:[0-9:时分 ]{2,9})?(?:入院|收入院|收住)")
_OPENS_ENTRY = re.compile(
    r"[ ,]*(?:[0-9]{1,2}:[0-9]{2}|\n|[^\n,。]{0,12}(?:记录|查房)|[初复二三四五]诊)"
)
_LONGEST_YEARLESS = timedelta(183)
# A birthday lends its year to nothing, nor does a date from which the story has jumped.
_BREAKS_STORY = re.compile("生[于日]|出生|[年月余][前后]|[今去次]年|现病史|主诉|[此本这]次")
_STORY_REACH = 600


class Time(NamedTuple):
    """`iso` is None where the time cannot be told."""

    start: int
    end: int
    iso: str | None


def find_times(text: str, written_on: date | None) -> list[Time]:
    stated, relative = [], []
    for match in matches_near(_TIME, _SIGN, text, 8):
        if written := match["absolute"]:
            stated.append(Time(match.start(), match.end(), iso_date(written)))
        else:
            relative.append(match)
    if not relative:
        return stated
    calendar = _Calendar(text, stated, written_on)
    return sorted([*stated, *(Time(*m.span(), calendar.resolved(m)) for m in relative)])


class _Calendar:
    """A dated entry has its own day. Otherwise `written_on` comes before what the note says."""

    def __init__(self, text: str, stated: list[Time], written_on: date | None) -> None:
        self._stated = [time for time in stated if time.iso]
        self._entries: list[tuple[int, date]] = []
        self._written, self._admitted = written_on, None
        latest = max((time.iso or "" for time in stated), default="")
        for start, end, iso in stated:
            if not iso or len(iso) < DAY_LENGTH:
                continue
            day, before = date.fromisoformat(iso), text[max(start - 10, 0) : start]
            is_field = "日期" in before or "时间" in before
            if is_field and _WRITTEN.search(before):
                self._written = self._written or day
                if not written_on:
                    self._entries.append((start, day))
            elif (is_field and _ADMITTED.search(before)) or (
                iso == latest and _ADMITTED_AFTER.match(text, end)
            ):
                self._admitted = self._admitted or day
            elif before[-1:] in ("", "\n") and _OPENS_ENTRY.match(text, end):
                self._entries.append((start, day))
        # A note that goes on past the admission was not written on that day.
        if self._admitted and self._admitted.isoformat() == latest and "出院" not in text:
            self._written = self._written or self._admitted

    def resolved(self, time: re.Match[str]) -> str | None:
        earlier = bisect_right(self._stated, time.start(), key=lambda stated: stated.start)
        last = self._stated[earlier - 1] if earlier else Time(0, 0, None)
        last_year = (last.iso or "")[:4]
        if time["year"] == "同":
            return iso_date(f"{last_year}年{time['in_year'] or ''}") if last_year else None
        entry = bisect_right(self._entries, time.start(), key=lambda entry: entry[0])
        today = self._entries[entry - 1][1] if entry else self._written
        if span := time["before_admission"] or time["ago"]:
            day = (
                (self._admitted or today) if time["before_admission"] else (today or self._admitted)
            )
            return _counted_back(day, span) if day else None
        if time["yearless"]:
            return self._in_its_year(time, today, last)
        return _named(time, today) if today else None

    @staticmethod
    def _in_its_year(time: re.Match[str], today: date | None, last: Time) -> str | None:
        """Within half a year before the day of writing, or after the `last` date in the text."""
        recent = _day_from(today - _LONGEST_YEARLESS, time["yearless"]) if today else None
        if not last.iso or (today and last.iso.startswith(str(today.year))):
            return recent
        if "-" not in last.iso or time.start() - last.end > _STORY_REACH:
            return None
        if _BREAKS_STORY.search(time.string, max(last.start - 6, 0), time.start()):
            return None
        following = _day_from(date.fromisoformat(f"{last.iso}-01"[:DAY_LENGTH]), time["yearless"])
        return following if recent in (None, following) else None


def _named(time: re.Match[str], today: date) -> str | None:
    if time["day"]:
        return (today - timedelta(_DAYS_AGO[time["day"]])).isoformat()
    if time["year"]:
        return iso_date(f"{today.year - _YEARS_AGO[time['year']]}年{time['in_year'] or ''}")
    if time["month"]:
        month = _months_before(today, int(time["month"] == "上"))
        return iso_date(f"{month}-{time['in_month']}") if time["in_month"] else month
    return None


def _day_from(earliest: date, written: str) -> str | None:
    for year in (earliest.year, earliest.year + 1):
        iso = iso_date(f"{year}年{written}")
        if iso and timedelta() <= date.fromisoformat(iso) - earliest <= _LONGEST_YEARLESS:
            return iso
    return None


def _counted_back(day: date, span: str) -> str | None:
    """As precise as the span: 3年前 is a year. 10余年前 and 2-3天前 are too vague."""
    parts = _SPAN_PARTS.fullmatch(span)
    number = number_of(parts[1]) if parts else None
    if not parts or number is None or number > 999:
        return None
    number += 0.5 if parts[2] or parts[4] else 0
    unit = parts[3]
    if unit == "年" and number.is_integer():
        return str(day.year - int(number)) if number < 150 else None
    if unit == "年" or (unit == "月" and number.is_integer()):
        return _months_before(day, int(number * (12 if unit == "年" else 1)))
    days = number * {"月": 30, "周": 7, "星期": 7}.get(unit, 1)
    return (day - timedelta(int(days))).isoformat() if days >= 1 else None


def _months_before(day: date, months: int) -> str:
    year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
    return f"{year:04}-{month + 1:02}"
