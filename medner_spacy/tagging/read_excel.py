"""Reading a workbook's visible sheets, with each cell as Excel shows it."""

import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from typing import Any, BinaryIO
from zipfile import BadZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from ..io.textfiles import LONE_SURROGATE
from ..util.errors import MednerError
from .grids import Row, records_under, split_header
from .tables import NoText, Table
from .text_column import key_of

_DAMAGED = (BadZipFile, zlib.error, EOFError, LookupError, OSError, SyntaxError, TypeError)
_ZERO_PADDED = re.compile("00+")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGED, ValueError):
        raise MednerError(
            f"{name}: not an Excel workbook, or a damaged one. If it is a zip, unpack it; "
            "if it is a document, save it as text."
        ) from None


def sheets(
    stream: BinaryIO, name: str, wanted: str | None, only: str | None
) -> Iterator[Table | NoText]:
    # These are about styles and features that would be lost if the workbook were saved.
    warnings.filterwarnings("ignore", module="openpyxl")
    with _reading(name):
        workbook = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    chosen = [
        sheet
        for sheet in workbook.worksheets
        if (key_of(sheet.title) == key_of(only) if only else sheet.sheet_state == "visible")
    ]
    if only and not chosen:
        raise MednerError(f"{name}: no sheet {only!r}. It has {', '.join(workbook.sheetnames)}.")
    for sheet in chosen:
        title = f"{name}, sheet {sheet.title}"
        try:
            grid = split_header(_rows(sheet, name), title, wanted)
        except NoText as error:
            yield error
        else:
            records = records_under(grid, ragged=True)
            yield Table(title, records, "row", is_sheet=True, title_rows=grid.title_rows)


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs store wrong ones
    with _reading(name):
        for number, cells in enumerate(sheet.rows, 1):
            row = list(map(_value, cells))
            if any(cell.strip() if isinstance(cell, str) else cell is not None for cell in row):
                yield number, row


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return LONE_SURROGATE.sub("\ufffd", unescape(value)) if "_x" in value else value
    if isinstance(value, datetime):
        is_day = value.time() == time() and "h" not in cell.number_format.lower()
        return value.date() if is_day else value
    if isinstance(value, float) and value.is_integer():
        value = int(Decimal(repr(value)))  # 1e23 itself is 99999999999999991611392
    if type(value) is int and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return value
