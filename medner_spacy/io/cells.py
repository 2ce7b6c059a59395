"""Values as text, for formats that have no type for them."""

import json
import re
from datetime import date, time
from typing import Any

from .tables import Uncomputed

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


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip() and not isinstance(cell, Uncomputed)
    return cell is None


def csv_cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from taking a text for a formula."""
    text = as_text(value)
    if isinstance(value, str) and _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def without_guard(cell: str) -> str:
    """Undo the apostrophe of `csv_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
