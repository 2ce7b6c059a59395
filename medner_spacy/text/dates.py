"""Calendar dates in folded text, as ISO text that is as precise as they are."""

import re
from datetime import date, timedelta
from functools import lru_cache

from .folding import fold
from .numerals import digits_of, number_of

_YEAR = "(?:19|20)[0-9]{2}"
_SMALL = "(?:[0-9]{1,2}|[一二三四五六七八九十廿]{1,3})"
MONTH_AND_DAY = rf"{_SMALL}\ ?月份?(?:\ ?{_SMALL}\ ?[日号]|[0-9]{{1,2}}(?=[行于在因予,]))?"
# With a point or a slash, a year and a month alone could be a number, such as 2010.5 pg/ml.
# Eight digits could be a specimen's number, as in 病理(20151216).
DATE = rf"""
    (?: (?:{_YEAR}|[一二][九〇零○o0][〇零○o0一二三四五六七八九]{{2}})\ ?年(?:\ ?{MONTH_AND_DAY})?
      | {_YEAR} (?: (?:\ ?[-/.—]{{1,2}}\ ?[0-9]{{1,2}}){{2}} (?:(?![0-9])|(?=[0-9]{{2}}:)) [日号]?
                  | [-/.][0-9]{{1,2}} (?![0-9]|\ ?(?:[a-zμ%]{{1,4}}/|m[gl]|[gu%](?![a-z]))) 月?
                  | (?<=\(....)(?=\))
                  | (?:0[1-9]|1[0-2])[0-3][0-9]
                    (?: (?=\ ?(?:[行于在因予日]|复查|[本我外]院|$))
                      | (?<=\(.{{8}})(?<![理检号化]\(.{{8}})(?=\)) ) )
    )"""

_PARTS = re.compile("[0-9]+|[一二三四五六七八九十廿]+")
_WHOLE_DAY = re.compile(rf"({DATE})(?:[\st,].*|[0-9]{{2}}:.*|[上下]午.*)?", re.VERBOSE)
_PACKED_DAY = re.compile(rf"({_YEAR}[0-9]{{4}})(?:\.0|[0-9]{{4}}|[0-9]{{6}}|[\st].*)?")
_EXCEL_DAY = re.compile(r"([2-6][0-9]{4})(?:\.[0-9]+)?")
_EXCEL_EPOCH = date(1899, 12, 30)
DAY_LENGTH = len("2021-03-05")


@lru_cache(maxsize=4096)
def iso_date(written: str) -> str | None:
    """What DATE has matched, as 2021-03-05, 2021-03 or 2021. None if there is no such day."""
    year, rest = written[:4], written[4:]
    if not year.isdecimal():
        year = digits_of(year).replace("○", "0").replace("o", "0")
    parts = [rest[:2], rest[2:]] if rest.isdecimal() else _PARTS.findall(rest)
    numbers = [int(number_of(part) or 0) for part in parts]
    try:
        day = date(int(year), *[*numbers, 1, 1][:2])
    except ValueError:
        return None
    return day.isoformat()[: 4 + 3 * len(numbers)]


def day_of(cell: object) -> date | None:
    """The day in a table's cell. None where the order is in doubt, as in 03/05/2021."""
    if isinstance(cell, date):
        return date(cell.year, cell.month, cell.day)
    text = fold(str(cell)).strip()
    if serial := _EXCEL_DAY.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(int(serial[1]))
    match = _PACKED_DAY.fullmatch(text) or _WHOLE_DAY.fullmatch(text)
    iso = iso_date(match[1]) if match else None
    return date.fromisoformat(iso) if iso and len(iso) == DAY_LENGTH else None
