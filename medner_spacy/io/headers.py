"""Which row is the header of a table whose columns may have any names."""

import re
from collections.abc import Sequence
from typing import Any

from .cells import as_text, is_blank
from .headings import CHINESE, could_be_name, ends_like_name, is_known_name, is_usual_name, matching
from .tables import Repeated

_DIGITS = re.compile(r"\d+")


def header_of_notes(wanted: Sequence[str], cells: list[list[Any]]) -> int | None:
    """A title, or a line such as "Exported: today", is narrower than the header under it."""
    name = wanted[0] if wanted else None
    rows = [[cell for cell in row if not is_blank(cell)] for row in cells]
    wordy = [i for i, row in enumerate(rows) if row and all(map(could_be_name, row))]
    named = [i for i, row in enumerate(rows) if matching(map(str, row), name)]
    usual = [i for i in wordy if any(map(is_usual_name, rows[i]))]
    candidates = [i for i in named if i in wordy] or named[:1] or usual or wordy
    if not candidates:
        return None
    index = max(candidates, key=lambda i: len(rows[i]))
    if named and wanted:
        return index
    heading = _heading_of_longest(cells[index], cells[index + 1 :])
    if matching([heading], name) or is_usual_name(heading):
        return index
    # What looked like the header may be a record, perhaps one whose type is "text".
    first = next(i for i, row in enumerate(rows) if len(row) >= len(rows[index]))
    is_header = first in wordy or first in named
    return first if is_header and not _is_record(cells[first], cells[first + 1 :]) else None


def continues_header(upper: list[Any], lower: list[Any]) -> bool:
    """Whether two rows make one header: groups over their columns, or names in two languages."""
    own = [cell for cell in lower if not is_blank(cell) and not isinstance(cell, Repeated)]
    if not own or not all(map(could_be_name, own)):
        return False
    width = max(len(upper), len(lower))
    above, below = ([*row, *[None] * (width - len(row))] for row in (upper, lower))
    fills_gap = any(is_blank(a) and not is_blank(b) for a, b in zip(above, below, strict=True))
    known_above = [b for a, b in zip(above, below, strict=True) if is_known_name(as_text(a))]
    leaves_gaps = all(is_blank(b) or isinstance(b, Repeated) for b in known_above)
    mostly_names = 2 * sum(map(is_known_name, own)) > len(own)
    return bool(fills_gap and known_above and leaves_gaps) or (mostly_names and len(own) > 1)


def _heading_of_longest(header: list[Any], rows: list[list[Any]]) -> str:
    sizes = [sum(map(len, _column(rows, n))) for n in range(len(header))]
    return as_text(header[sizes.index(max(sizes))]) if rows else ""


def _column(rows: list[list[Any]], index: int) -> list[str]:
    return [as_text(row[index]) for row in rows if index < len(row)]


def _is_record(row: list[Any], below: list[list[Any]]) -> bool:
    """Taking it for the header would lose a patient, so a header must show that it is one."""
    texts = [as_text(cell) for cell in row]
    if any(map(is_known_name, texts)):
        return False
    below = [other for other in below if other != row]
    for index, text in enumerate(texts):
        shapes = {_DIGITS.sub("0", value) for value in _column(below, index)}
        if text.strip() and _DIGITS.sub("0", text) in shapes:
            return True
    heading = _heading_of_longest(row, below)
    return bool(CHINESE.search(heading)) and not ends_like_name(heading)
