"""Tables in HTML, or in the XML of Excel 2003. Hospital systems export both under the name .xls."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from lxml import etree, html

from ...util.errors import MednerError
from ..tables import MAX_COLUMNS, check_width
from .office import reading
from .worksheets import Merge, Worksheet

_EXCEL = "{urn:schemas-microsoft-com:office:spreadsheet}"
_DECLARATION = re.compile(r"\s*(<\?xml[^>]*>)?")


class _Cell(NamedTuple):
    """`column` counts from 1, and is 0 for the next free one."""

    text: str
    across: int
    down: int
    column: int = 0


def worksheets(text: str, name: str) -> list[Worksheet]:
    text = _DECLARATION.sub("", text, count=1)
    with reading(name, "a table that Excel can open"):
        is_xml = re.search(r"<(\w+:)?Worksheet\s", text) and not re.search("<html", text, re.I)
        found = list(_excel_sheets(text) if is_xml else _web_tables(text))
    if not found:
        raise MednerError(f"{name}: a web page with no table. Open it, and save it as .xlsx.")
    return [
        Worksheet(title, is_hidden, partial(_laid_out, rows, name))
        for title, is_hidden, rows in found
    ]


def _web_tables(text: str) -> Iterator[tuple[str, bool, list[list[_Cell]]]]:
    page = html.document_fromstring(text, html.HTMLParser(huge_tree=True))
    for element in page.iter("br", "p", "div"):
        element.tail = "\n" + (element.tail or "")
    # An outer table only lays out the page.
    for number, table in enumerate(page.xpath("//table[not(.//table)]"), 1):
        rows = [
            [
                _Cell(
                    cell.text_content().replace("\xa0", " ").strip(),
                    _number(cell.get("colspan"), 1),
                    _number(cell.get("rowspan"), 1),
                )
                for cell in row.iter("td", "th")
            ]
            for row in table.iter("tr")
        ]
        yield str(number), False, rows


def _excel_sheets(text: str) -> Iterator[tuple[str, bool, list[list[_Cell]]]]:
    book = etree.fromstring(text, etree.XMLParser(resolve_entities=False))
    for sheet in book.iter(f"{_EXCEL}Worksheet"):
        rows = [
            [
                _Cell(
                    "".join(t for data in cell.iterfind(f"{_EXCEL}Data") for t in data.itertext()),
                    1 + _number(cell.get(f"{_EXCEL}MergeAcross"), 0),
                    1 + _number(cell.get(f"{_EXCEL}MergeDown"), 0),
                    _number(cell.get(f"{_EXCEL}Index"), 0),
                )
                for cell in row.iterfind(f"{_EXCEL}Cell")
            ]
            for row in sheet.iter(f"{_EXCEL}Row")
        ]
        is_hidden = "Hidden" in sheet.findtext(".//{*}Visible", "")
        yield sheet.get(f"{_EXCEL}Name", ""), is_hidden, rows


def _number(attribute: str | None, least: int) -> int:
    return max(least, int(attribute)) if attribute and attribute.strip().isdecimal() else least


def _laid_out(
    rows: Iterable[list[_Cell]], name: str, notices: list[str]
) -> tuple[list[list[Any]], list[Merge]]:
    """Markup leaves out the cells that a merged one covers."""
    grid, merges = [], []
    covered_until: dict[int, int] = {}
    for number, cells in enumerate(rows, 1):
        row: list[Any] = []
        for text, across, down, column in cells:
            row += [None] * (min(column - 1, MAX_COLUMNS) - len(row))
            while covered_until.get(len(row), 0) >= number:
                row.append(None)
            check_width(len(row) + across, name)
            if down > 1:
                merges.append(Merge(number, number + down - 1, len(row)))
                covered_until |= dict.fromkeys(
                    range(len(row), len(row) + across), number + down - 1
                )
            row += [text, *[None] * (across - 1)]
        grid.append(row)
    return grid, merges
