"""The rows of a table in a text, with each cell under its header."""

import re
from typing import NamedTuple

from .headings import Headings, key_of

_LINE = re.compile(r"[^\n]+")
_SPACED_CELL = re.compile(r"\S+")
_WIDELY_SPACED_CELL = re.compile(r"\S+(?: \S+)*")
_RULE = re.compile(r"[\s|│:+=_─━—┼├┤-]+")
_BRACKETED = re.compile(r"\(.*|:$")
_VALUE = re.compile(r"[0-9<>≤≥＜＞+＋±(（-]|[弱强]?[阴阳陰陽]性|未|正常|[是否有无無]$")
_FLAG = re.compile("[↑↓HL高低*]+|偏[高低]")
_ASKS = re.compile("(?:是否|有无)(?:存在|患有|患病|发生|出现|有)?$")
_LONGEST_LINE = 400
# Where spaces part the cells, an empty one leaves no trace. These are the likeliest to be empty.
_OFTEN_EMPTY = ("flag", "unit", "other", "", "reference")


class Cell(NamedTuple):
    """`role` is one of COLUMN_ROLES, or empty under a header that is not known."""

    start: int
    end: int
    header_start: int
    header_end: int
    role: str


class TextTable(NamedTuple):
    """A row has no cell where it has no text."""

    rows: list[list[Cell]]


class _Header(NamedTuple):
    delimiter: str  # empty for spaces
    cells: list[tuple[int, int]]
    roles: list[str]


def find_tables(text: str, headings: Headings) -> list[TextTable]:
    tables: list[TextTable] = []
    header, previous_end = None, 0
    for line in _LINE.finditer(text):
        start, end = line.span()
        if start > previous_end + 1 and tables and tables[-1].rows:
            header = None
        previous_end = end
        if end - start > _LONGEST_LINE:
            header = None
        elif not _RULE.fullmatch(line[0]):
            new = _header(text, start, end, headings)
            is_known = new is not None and sum(map(bool, new.roles)) > 1
            if header and not is_known and (row := _row(text, start, end, header)):
                tables[-1].rows.append(row)
            elif header := new:
                tables.append(TextTable([]))
    return [table for table in tables if table.rows]


def _header(text: str, start: int, end: int, headings: Headings) -> _Header | None:
    line = text[start:end]
    delimiter = next((sign for sign in "|│\t" if sign in line.strip()), "")
    if not delimiter and ("。" in line or len(line.split()) < 2):
        delimiter = "," if "," in line else ""
        if not delimiter:
            return None
    cells = _cells(text, start, end, delimiter)
    names = [_BRACKETED.sub("", key_of(text[first:last])) for first, last in cells]
    if not delimiter and len(names) > 3 and all(len(name) == 1 for name in names[:2]):
        # Spaced out, as in 项 目   结 果.
        cells = [cell.span() for cell in _WIDELY_SPACED_CELL.finditer(text, start, end)]
        names = [key_of(text[first:last]) for first, last in cells]
    roles = [headings.columns.get(name, "result" if _ASKS.match(name) else "") for name in names]
    is_ruled = delimiter not in ("", ",") and "。" not in line and sum(map(bool, names)) > 1
    is_known = 2 * sum(map(bool, roles)) > max(len(roles), 2)
    return _Header(delimiter, cells, roles) if is_ruled or is_known else None


def _cells(text: str, start: int, end: int, delimiter: str) -> list[tuple[int, int]]:
    if not delimiter:
        return [cell.span() for cell in _SPACED_CELL.finditer(text, start, end)]
    cells = []
    for part in text[start:end].split(delimiter):
        first = start + len(part) - len(part.lstrip())
        cells.append((first, first + len(part.strip())))
        start += len(part) + 1
    return cells


def _row(text: str, start: int, end: int, header: _Header) -> list[Cell]:
    cells = _cells(text, start, end, header.delimiter)
    if len(cells) < 2 or (not header.delimiter and "。" in text[start:end]):
        return []
    columns = list(range(len(header.cells)))
    if not header.delimiter:
        cells, columns = _aligned(text, cells, header.roles)
    return [
        Cell(*cell, *header.cells[column], header.roles[column])
        for cell, column in zip(cells, columns, strict=False)
        if cell[0] < cell[1]
    ]


def _aligned(
    text: str, cells: list[tuple[int, int]], roles: list[str]
) -> tuple[list[tuple[int, int]], list[int]]:
    """The cells of a row that spaces part, and the column of each."""
    columns = list(range(len(roles)))
    is_flag = [bool(_FLAG.fullmatch(text, *cell)) for cell in cells]
    if "flag" in roles and not any(is_flag) and len(cells) < len(columns):
        columns.remove(roles.index("flag"))
    elif "flag" not in roles and any(is_flag[2:]):
        cells = _joined(cells, is_flag.index(True, 2) - 1)
    for role in _OFTEN_EMPTY:
        for column in [column for column in reversed(columns) if roles[column] == role]:
            if len(columns) > len(cells):
                columns.remove(column)
    # A name with a space in it, a range such as 3.5 - 5.3, or a result such as 0.01 阴性.
    item = roles.index("item") if "item" in roles else 0
    while len(cells) > len(columns):
        dashes = [i for i, cell in enumerate(cells[:-1]) if i and text[slice(*cell)] in "-~～"]
        if dashes and len(cells) > len(columns) + 1:
            cells = _joined(_joined(cells, dashes[0]), dashes[0] - 1)
        elif "result" in roles and _VALUE.match(text, *cells[item + 1]):
            cells = _joined(cells, min(roles.index("result"), len(cells) - 2))
        else:
            cells = _joined(cells, item)
    return cells, columns


def _joined(cells: list[tuple[int, int]], first: int) -> list[tuple[int, int]]:
    return [*cells[:first], (cells[first][0], cells[first + 1][1]), *cells[first + 2 :]]
