"""Writing a workbook. openpyxl makes all but the rows.

Writing those through XlsxWriter takes three quarters as long as tagging, and openpyxl longer.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from ..cells import as_text
from .columns import OutputTable, RowFormat

MAX_ROWS = 1_048_576
MAX_CELL = 32_767  # in UTF-16 units
# A larger sheet would need Zip64, which some spreadsheet programs cannot read.
_MAX_SHEET_BYTES = 2 * 10**9
# From here Excel shows 1.2E+11, and soon after it drops digits.
_LONG_NUMBER = 10**11
_FIRST_SAFE_DAY = date(1900, 3, 1)
# What XML cannot hold, and text that looks like Excel's way of writing it.
_UNFIT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
# io/tagged_workbooks.py knows our sheets by this, and reads the cells that `_Cells` writes.
SHEET_START = (
    '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
    '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews>"
    '<sheetFormatPr defaultColWidth="19" defaultRowHeight="15"/><sheetData>'
)
_SHEET_END = b"</sheetData></worksheet>"
_EMPTY = "<c/>"


def write_excel(table: OutputTable, path: Path) -> list[str]:
    """Returns what the user should know of Excel's limits."""
    return write_workbook([table], path)


def write_workbook(tables: Sequence[OutputTable], path: Path) -> list[str]:
    """Each table starts a sheet."""
    from openpyxl import Workbook

    workbook = Workbook()
    cells = _Cells(workbook)
    workbook.remove(workbook.active)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for table in tables:
            header, rows = "".join(map(cells.xml, table.names)), _rows(table, cells)
            # A table with no rows has its sheet too.
            for number, first in enumerate(chain([next(rows, "")], rows), 1):
                workbook.create_sheet(f"{table.title} {number}" if number > 1 else table.title)
                name = f"xl/worksheets/sheet{len(workbook.worksheets)}.xml"
                with archive.open(name, "w") as member:
                    _write_sheet(member, chain(filter(None, [header, first]), rows))
        workbook.save(skeleton := io.BytesIO())
        with ZipFile(skeleton) as parts:
            for name in sorted({*parts.namelist()} - {*archive.namelist()}):
                archive.writestr(name, parts.read(name))
    notices = []
    if (sheets := len(workbook.worksheets) - len(tables) + 1) > 1:
        notices.append(f"The rows run over {sheets} sheets, as one holds {MAX_ROWS:,}.")
    if cells.cut:
        notices.append(
            f"Excel holds {MAX_CELL:,} characters a cell, so longer values were cut. "
            "CSV and Parquet keep them whole."
        )
    return notices


def _write_sheet(member: Any, rows: Iterable[str]) -> None:
    """Takes rows until the sheet is full."""
    stream = io.BufferedWriter(member, 2**20)
    size = stream.write(SHEET_START.encode())
    for number, row in enumerate(rows, 1):
        size += stream.write(f'<row r="{number}">{row}</row>'.encode())
        if number == MAX_ROWS or size > _MAX_SHEET_BYTES:
            break
    stream.write(_SHEET_END)
    stream.close()


def _rows(table: OutputTable, cells: "_Cells") -> Iterator[str]:
    rows = RowFormat(table.own, ["%s"] * len(table.own), cells.xml, number="<c><v>%s</v></c>")
    for shared, columns in table.groups:
        start = "".join(map(cells.xml, shared))
        for end in rows(columns) or [rows.blank]:
            yield start + end


class _Cells:
    """Values as the XML of cells. A string cell is never a formula."""

    def __init__(self, workbook: Any) -> None:
        from openpyxl.cell import Cell
        from openpyxl.utils.datetime import to_excel

        self.cut, self._serial = False, to_excel
        self._day, self._moment = (
            Cell(workbook.active, value=value).style_id for value in (date.min, datetime.min)
        )

    def xml(self, value: Any) -> str:
        match value:
            case None | "":
                return _EMPTY
            case bool():
                return f'<c t="b"><v>{value:d}</v></c>'
            case int() | float() | Decimal() if -_LONG_NUMBER < value < _LONG_NUMBER:
                return f"<c><v>{value}</v></c>"
            case datetime() if not value.tzinfo and value.date() >= _FIRST_SAFE_DAY:
                return f'<c s="{self._moment}"><v>{self._serial(value)}</v></c>'
            case date() if not isinstance(value, datetime) and value >= _FIRST_SAFE_DAY:
                return f'<c s="{self._day}"><v>{self._serial(value)}</v></c>'
        return self._text(as_text(value))

    def _text(self, text: str) -> str:
        if len(text) > MAX_CELL // 2 and len(units := text.encode("utf-16-le")) > 2 * MAX_CELL:
            text, self.cut = units[: 2 * MAX_CELL].decode("utf-16-le", "ignore"), True
        text = _UNFIT.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
        text = escape(text, {"\r": "&#13;"})
        return f'<c t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
