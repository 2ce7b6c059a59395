"""Excel workbooks, a row at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import IO, Any, BinaryIO

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from ...util.wording import counted
from ..decoding import LONE_SURROGATE
from ..tables import Uncomputed, check_width
from .office import reading
from .worksheets import Merge, Worksheet, shown

_KIND = "an Excel workbook"
_BATCH_ROWS = 256
_BLOCK_BYTES, _LONGEST_FORMULA = 2**22, 2**15
_LAST_NEAR_COLUMN = column_index_from_string("ZZ")
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
# A formula that gave an empty text has the type "str".
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_FAR_CELL = re.compile(rb' r="([A-Z]{3})\d+"[^>]*?(/?)>(</c>)?')


@dataclass
class _Outline:
    """What openpyxl does not tell while it streams. `width` is set if rows reach far right."""

    merges: set[Merge] = field(default_factory=set)
    uncomputed: dict[int, set[int]] = field(default_factory=dict)
    width: int | None = None


def worksheets(stream: BinaryIO, name: str) -> list[Worksheet]:
    with reading(name, _KIND):
        reader = ExcelReader(stream, read_only=True, data_only=True, keep_links=False)
        reader.read()
        members = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}

    def read(sheet: Any, notices: list[str]) -> tuple[Iterator[list[Any]], list[Merge]]:
        with reading(name, _KIND), reader.archive.open(members[sheet.title]) as xml:
            outline = _outline_of(xml)
        check_width(outline.width or 0, f"{name}, sheet {sheet.title}")
        if count := sum(map(len, outline.uncomputed.values())):
            notices.append(
                f"No value is stored for {counted(count, 'formula')} in {name}, sheet "
                f"{sheet.title}, from row {min(outline.uncomputed)}. Open and save it in Excel."
            )
        return _rows(sheet, name, outline), list(outline.merges)

    return [
        Worksheet(sheet.title, sheet.sheet_state != "visible", partial(read, sheet))
        for sheet in reader.wb.worksheets
    ]


def _outline_of(xml: IO[bytes]) -> _Outline:
    outline, text = _Outline(), b""
    while block := xml.read(_BLOCK_BYTES):
        text = text[-_LONGEST_FORMULA:] + block
        for cells in _MERGE.findall(text):
            left, top, _, bottom = range_boundaries(cells.decode())
            if bottom > top:
                outline.merges.add(Merge(top, bottom, left - 1))
        for cell in _UNCOMPUTED.findall(text) if b"<f" in text else ():
            row, column = coordinate_to_tuple(cell.decode())
            outline.uncomputed.setdefault(row, set()).add(column - 1)
        for letters, *is_empty in set(_FAR_CELL.findall(text)):
            column = 0 if any(is_empty) else column_index_from_string(letters.decode())
            outline.width = max(outline.width or _LAST_NEAR_COLUMN, column)
    return outline


def _rows(sheet: Any, name: str, outline: _Outline) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # some programs store wrong ones
    rows = enumerate(sheet.iter_rows(max_col=outline.width), 1)
    filler = None
    while True:
        with reading(name, _KIND):
            batch = list(islice(rows, _BATCH_ROWS))
        if not batch:
            return
        for number, cells in batch:
            # One object stands for every row that is not stored, and there may be a million.
            if cells is filler:
                yield []
                continue
            filler, row = cells, list(map(_value, cells))
            for column in outline.uncomputed.get(number, ()):
                row[column] = Uncomputed()
            yield row


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return LONE_SURROGATE.sub("\ufffd", unescape(value)) if "_x" in value else value
    return None if value is None else shown(value, cell.number_format)
