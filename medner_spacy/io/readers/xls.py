"""Workbooks of Excel 97 to 2003."""

import io
from functools import partial
from typing import Any, BinaryIO

import xlrd

from .office import reading
from .worksheets import Merge, Worksheet, shown

_KIND = "an Excel workbook"


def worksheets(stream: BinaryIO, name: str, encoding: str | None) -> list[Worksheet]:
    """`encoding` matters only to files from before Excel 97."""
    with reading(name, _KIND):
        book = xlrd.open_workbook(
            file_contents=stream.read(),
            encoding_override=encoding,
            formatting_info=True,
            ragged_rows=True,
            logfile=io.StringIO(),
        )

    def read(sheet: Any, notices: list[str]) -> tuple[list[list[Any]], list[Merge]]:
        with reading(name, _KIND):
            rows = [[_value(cell, book) for cell in row] for row in sheet.get_rows()]
        return rows, [Merge(top + 1, bottom, left) for top, bottom, left, _ in sheet.merged_cells]

    return [Worksheet(s.name, bool(s.visibility), partial(read, s)) for s in book.sheets()]


def _value(cell: Any, book: Any) -> Any:
    match cell.ctype:
        case xlrd.XL_CELL_TEXT:
            return cell.value
        case xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        case xlrd.XL_CELL_NUMBER:
            return shown(cell.value, _number_format(cell, book))
        case xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else shown(moment, _number_format(cell, book))
    return None


def _number_format(cell: Any, book: Any) -> str:
    return book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
