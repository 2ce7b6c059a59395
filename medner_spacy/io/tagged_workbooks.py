"""Reading a workbook that is still as we wrote it. Through openpyxl that is slower than tagging."""

import html
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from xml.sax.saxutils import unescape
from zipfile import ZipFile, is_zipfile

from ..util.errors import Warn
from .grids import table_under
from .readers.office import checked_members, reading
from .reading import TableOptions, open_tables
from .sources import Source
from .tables import NoText, Row, Sheet, Table, check_width
from .writers.excel import SHEET_START

_KIND = "an Excel workbook"
_BLOCK_CHARACTERS = 2**18
_REMEMBERED = 2**16
_TITLE = re.compile('<sheet [^>]*?name="([^"]*)"')
_TEXT_START, _TEXT_END = ' t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
_VALUE = re.compile('(?: ([st]="[b12]"))?><v>([^<]+)</v></c>')


@contextmanager
def open_tagged(
    source: Source, options: TableOptions, warn: Warn
) -> Iterator[list[Table | NoText]]:
    """As `open_tables`."""
    if source.suffix == ".xlsx" and is_zipfile(source.path):
        with source.path.open("rb") as stream:
            checked_members(stream, source.name)
            with ZipFile(stream) as archive:
                if sheets := _our_sheets(archive, source.name):
                    yield [_table(sheet) for sheet in sheets]
                    return
    with open_tables(source, options, warn) as tables:
        yield tables


def _our_sheets(archive: ZipFile, name: str) -> list[Sheet]:
    """None, if any program has saved it since: each starts a sheet in its own way."""
    start, members = SHEET_START.encode(), archive.namelist()
    if "xl/workbook.xml" not in members:
        return []
    with reading(name, _KIND):
        titles = _TITLE.findall(archive.read("xl/workbook.xml").decode(errors="replace"))
        paths = [f"xl/worksheets/sheet{number}.xml" for number in range(1, len(titles) + 1)]
        streams = [archive.open(path) for path in paths if path in members]
        if len(streams) < len(paths) or any(xml.read(len(start)) != start for xml in streams):
            return []
    return [
        Sheet(f"{name}, sheet {html.unescape(title)}", _rows(xml, name), in_workbook=True)
        for title, xml in zip(titles, streams, strict=True)
    ]


def _table(sheet: Sheet) -> Table:
    _, header = next(sheet.rows, (0, []))
    check_width(len(header), sheet.name)
    return table_under(list(header), sheet)


def _rows(xml: IO[bytes], name: str) -> Iterator[Row]:
    text, values = io.TextIOWrapper(xml, "utf-8", newline=""), _Values()
    rest, count = "", 0
    while True:
        with reading(name, _KIND):
            block = text.read(max(_BLOCK_CHARACTERS, len(rest)))
            *whole, rest = (rest + block).split("</row>")
            if not block and not rest.endswith("</worksheet>"):
                raise ValueError("The sheet is cut off.")
            rows = [list(map(values.__getitem__, row.split("<c")[1:])) for row in whole]
        yield from enumerate(rows, count + 1)
        count += len(rows)
        if not block:
            return


class _Values(dict[str, Any]):
    """By a cell's XML, without the `<c` that opens it. Most cells repeat."""

    def __missing__(self, cell: str) -> Any:
        if len(self) > _REMEMBERED:
            self.clear()
        self[cell] = value = _value(cell)
        return value


def _value(cell: str) -> Any:
    if cell == "/>":
        return None
    if cell.startswith(_TEXT_START):
        text = unescape(cell[len(_TEXT_START) : -len(_TEXT_END)], {"&#13;": "\r"})
        return _with_controls(text) if "_x" in text else text
    if not (found := _VALUE.fullmatch(cell)):
        raise ValueError("Not a cell of ours.")
    style, number = found[1], float(found[2])
    if style is None:
        return int(number) if number.is_integer() else number
    return bool(number) if style == 't="b"' else _moment(number, is_day=style == 's="1"')


def _with_controls(text: str) -> str:
    from openpyxl.utils.escape import unescape

    return unescape(text)


def _moment(serial: float, *, is_day: bool) -> Any:
    from openpyxl.utils.datetime import from_excel

    return from_excel(serial).date() if is_day else from_excel(serial)
