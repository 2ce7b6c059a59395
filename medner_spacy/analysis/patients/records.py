"""What a record's own columns say: when it was written, and the patient's age and sex."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from ...io.cells import as_text
from ...io.headings import key_of
from ...io.tagged_columns import RECORD, SOURCE
from ...schema.notes import COLUMN
from ...text.dates import day_of
from ...text.folding import fold
from ..carried import column_named
from .facts import Fact, Passage

AGE, SEX = "AGE", "GENDER"
_STATING = {
    AGE: re.compile(r"(患者|病人)?年龄(\(岁\))?|age"),
    SEX: re.compile("(患者|病人)?性别|sex|gender"),
}
# The best first. A birthday, or the day of an export, says nothing of when a note was written.
_DATE_NAMES = [
    re.compile(pattern)
    for pattern in (
        "(记录|书写|病[历程]|文书)(日期|时间)|(note|record|chart)_?(date|time)",
        "日期|时间|(input_)?(date|time|datetime)",
        "(就诊|门诊|随访|检[查验]|采[样集]|报告)(日期|时间)|(visit|exam|report)_?(date|time)",
        "(入院|住院)(日期|时间)|(admission|admit)_?(date|time)",
    )
]
_MIDNIGHT = "00:00:00"
_TIME = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?")


@lru_cache(maxsize=4096)
def moment_of(cell: str) -> str:
    """The day, and the time if there is one, in a form that sorts as text. Or else empty."""
    day, time = day_of(cell), _TIME.search(fold(cell))
    if day is None:
        return ""
    clock = ":".join(part.zfill(2) for part in time.groups("0")) if time else _MIDNIGHT
    if time and "下午" in cell and int(time[1]) < 12:
        clock = f"{int(time[1]) + 12}{clock[2:]}"
    return day.isoformat() if clock == _MIDNIGHT else f"{day} {clock}"


class RecordColumns:
    """Which of a file's columns the table reads, beside the findings."""

    def __init__(self, names: Collection[str], by: Collection[str], date: str | None) -> None:
        self.ids = [column_named(names, wanted, "--by") for wanted in by]
        dates = (n for pattern in _DATE_NAMES for n in names if pattern.fullmatch(key_of(n)))
        self.date = column_named(names, date, "--date-column") if date else next(dates, None)
        self._stating = {
            name: label
            for label, pattern in _STATING.items()
            for name in names
            if pattern.fullmatch(key_of(name))
        }
        wanted = {RECORD, SOURCE, COLUMN, self.date, *self._stating}
        self.read = [name for name in names if name in wanted]

    def passage(self, fields: Mapping[str, Any], facts: list[Fact]) -> Passage:
        day = moment_of(as_text(fields.get(self.date))) if self.date else ""
        source, column = (str(as_text(fields.get(name))) for name in (SOURCE, COLUMN))
        return Passage(fields.get(RECORD), source, column, day, facts)

    def stated(self, fields: Mapping[str, Any]) -> list[Passage]:
        """The cells of age and sex, each as a finding that has no offsets."""
        return [
            self.passage({**fields, COLUMN: name}, [Fact(label, cell, assertion="present")])
            for name, label in self._stating.items()
            if (cell := as_text(fields[name]).strip().removesuffix(".0"))
        ]
