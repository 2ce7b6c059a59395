"""A sheet's rows as records: under the header, and without titles, totals or repeated headers."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any, TypeAlias

from ..util.wording import counted
from .cells import as_text, is_blank
from .decoding import BOM
from .headers import continues_header
from .headings import SENTENCE_MARK, key_of, unique
from .tables import SAMPLE_RECORDS, Bad, Numbered, Row, Sheet, Table, check_width

# Takes the first rows, and says which is the header, if any is.
FindHeader: TypeAlias = Callable[[list[list[Any]]], int | None]

_TOTAL = re.compile(
    r"\s*(?:(?:[合总小共累]\s*计|總\s*計|[合小]\s*計|汇\s*总|总数|(?:grand |sub)?totals?|sum"
    r"|共(?=\s*\d))"
    r"[:：]?\s*(?:[\d.,]+\s*(?:例|人次?|条(?:记录)?|份|行)?)?"
    r"|(?:制表|打印|导出)(?:人|时间|日期)?[:：].*)\s*",
    re.IGNORECASE,
)
_LONGEST_TOTAL = 30


def first_row_that(is_header: Callable[[list[str]], bool]) -> FindHeader:
    """For a table whose headings are known. `is_header` gets the `key_of` each cell."""

    def find(rows: list[list[Any]]) -> int | None:
        keys = ([key_of(as_text(cell)) for cell in row] for row in rows)
        return next((index for index, row in enumerate(keys) if is_header(row)), None)

    return find


def take_header(sheet: Sheet, find_header: FindHeader) -> list[Any] | None:
    """Afterwards the sheet has just its rows of data. An empty sheet has an empty header."""
    head = list(islice(sheet.rows, SAMPLE_RECORDS))
    cells = [[] if isinstance(row, Bad) else row for _, row in head]
    check_width(max(map(len, cells), default=0), sheet.name)
    index = find_header(cells) if any(cells) else None
    if index is None:
        sheet.rows = _data_rows(sheet, chain(head, sheet.rows), [])
        return None if any(cells) else []
    header, start, stop = cells[index], index, index + 1
    if index and any(map(is_blank, header)) and continues_header(cells[index - 1], header):
        start -= 1
        header = _joined(cells[start], header)
    elif stop < len(cells) and continues_header(header, cells[stop]):
        fills_gap = any(
            is_blank(a) and not is_blank(b) for a, b in zip_longest(header, cells[stop])
        )
        header = _joined(header, cells[stop]) if fills_gap else header
        stop += 1
    if start:
        sheet.notices.append(
            f"Passed over {counted(start, 'row')} above the header of {sheet.name}"
        )
    sheet.rows = _data_rows(sheet, chain(head[stop:], sheet.rows), cells[start:stop])
    return header


def _joined(upper: list[Any], lower: list[Any]) -> list[Any]:
    return [above if is_blank(below) else below for above, below in zip_longest(upper, lower)]


def _data_rows(sheet: Sheet, rows: Iterator[Row], headers: list[list[Any]]) -> Iterator[Row]:
    for number, row in rows:
        if isinstance(row, Bad):
            yield number, row
        elif _is_total(row):
            sheet.notices.append(f"Passed over {sheet.place(number)}: it is a total or a footer.")
        elif not any(_repeats(header, row) for header in headers):
            yield number, row


def _repeats(header: list[Any], row: list[Any]) -> bool:
    """In files that were joined, a byte-order mark may stand before the header."""
    if not header or row[1:] != header[1:]:
        return False
    return key_of(as_text(row[0])).strip('"') == key_of(as_text(header[0]))


def _is_total(row: list[Any]) -> bool:
    first = next((cell for cell in row if not is_blank(cell)), None)
    if not isinstance(first, str) or len(first) > _LONGEST_TOTAL or not _TOTAL.fullmatch(first):
        return False
    others = [as_text(cell) for cell in row if cell is not first and not is_blank(cell)]
    return all(
        _TOTAL.fullmatch(text)
        or (not SENTENCE_MARK.search(text) and sum(map(str.isalpha, text)) < 4)
        for text in others
    )


def table_under(header: list[Any], sheet: Sheet) -> Table:
    return Table(
        sheet.name,
        _records(header, sheet),
        "row" if sheet.in_workbook else "line",
        in_workbook=sheet.in_workbook,
        notices=sheet.notices,
    )


def _records(header: list[Any], sheet: Sheet) -> Iterator[Numbered]:
    """A column with no heading counts only where it has a value.

    In a CSV file, a cell beyond the header shows a fault in the quoting.
    """
    headings = [as_text(cell).replace(BOM, "").strip() for cell in header]
    names = unique(heading or f"column_{n}" for n, heading in enumerate(headings, 1))
    unnamed = [name for name, heading in zip(names, headings, strict=True) if not heading]
    blank = dict.fromkeys(name for name, heading in zip(names, headings, strict=True) if heading)
    width = len(names)
    for number, row in sheet.rows:
        if isinstance(row, Bad):
            yield number, row
            continue
        fields = dict(zip(names, row, strict=False))
        for name in unnamed:
            if fields.get(name, 0) in (None, ""):
                del fields[name]
        if len(row) != width:
            extra = enumerate(row[width:], width + 1)
            beyond = {f"column_{n}": cell for n, cell in extra if not is_blank(cell)}
            if sheet.in_workbook:
                fields = blank | fields | beyond
            elif beyond:
                yield number, Bad(f"{len(row)} cells under a header of {width}: check the quotes.")
                continue
        yield number, fields
