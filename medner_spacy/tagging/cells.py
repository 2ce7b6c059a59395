"""Values as text, for formats that have no type for them."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import date, time
from typing import Any

from ..schema.findings import Findings

_REMEMBERED = 2**14
_CONFIDENCE = Findings._fields.index("confidences")
# A spreadsheet computes what starts like this, unless it is a lone sign or a plain number.
_FORMULA = re.compile(r"(?![-+]\d*\.?\d*\Z)\s*[-+=@＝＋－＠]|[\t\r]")
_NEEDS_QUOTES = re.compile('[",;\t\r\n]')


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool | dict | list | tuple):
        return to_json(value)
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, date | time):
        return value.isoformat().replace("T", " ")
    return str(value)


to_json = json.JSONEncoder(ensure_ascii=False, default=as_text).encode


def csv_cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from taking a text for a formula."""
    text = as_text(value)
    if isinstance(value, str) and _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def without_guard(cell: str) -> str:
    """Undo the apostrophe of `csv_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


class _Encodings(dict[Any, str]):
    """Mentions, labels, cues and offsets repeat, and a look-up is quicker than any encoding."""

    def __init__(self, template: str, encode: Callable[[Any], str]) -> None:
        self._template, self._encode = template, encode

    def __missing__(self, value: Any) -> str:
        if len(self) > _REMEMBERED:
            self.clear()
        self[value] = encoded = self._template % self._encode(value)
        return encoded


class RowFormat:
    """Findings as text, with no Python run for a row. Each column has a template with a `%s`."""

    def __init__(
        self, templates: Sequence[str], encode: Callable[[Any], str], score: str = "%.6f"
    ) -> None:
        self._general = [_Encodings(template, encode).__getitem__ for template in templates]
        self._scored: list[Callable[[Any], str]] = [*self._general]
        self._scored[_CONFIDENCE] = (templates[_CONFIDENCE] % score).__mod__
        self.blank = "".join(column(None) for column in self._general)

    def __call__(self, findings: Findings) -> list[str]:
        columns = self._general if None in findings.confidences else self._scored
        return list(map("".join, zip(*map(map, columns, findings), strict=True)))
