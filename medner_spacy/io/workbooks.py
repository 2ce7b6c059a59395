"""The sheets of any kind of workbook, for every command that reads one."""

from collections.abc import Callable
from typing import BinaryIO

from ..util.errors import MednerError, Warn
from .decoding import decode
from .headings import key_of
from .readers.office import checked_members
from .readers.worksheets import Worksheet, filled_rows
from .tables import Sheet

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
SUFFIXES = {".xlsx", ".xlsm", ".xls"}
# What may stand before the first tag: a byte-order mark, half of a UTF-16 unit, and white space.
_BEFORE_MARKUP = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


def is_workbook(stream: BinaryIO, suffix: str) -> bool:
    """The content decides, since some systems give tab-separated text the name .xls."""
    stream.seek(0)
    start = stream.read(1024)
    stream.seek(0)
    is_markup = start.lstrip(_BEFORE_MARKUP).startswith(b"<")
    return start.startswith((ZIP, OLD_OFFICE)) or (is_markup and suffix in SUFFIXES)


def sheets_of(
    stream: BinaryIO,
    name: str,
    on_hidden: Callable[[str], None],
    encoding: str | None = None,
    only: str | None = None,
) -> list[Sheet]:
    """The visible sheets, or `only` that one. `on_hidden` hears the name of each hidden one."""
    worksheets = _worksheets(stream, name, encoding)
    titles = [worksheet.title for worksheet in worksheets]
    if only and key_of(only) not in map(key_of, titles):
        raise MednerError(f"{name}: no sheet {only!r}. It has {', '.join(titles)}.")
    sheets = []
    for title, is_hidden, read in worksheets:
        if key_of(title) == key_of(only) if only else not is_hidden:
            notices: list[str] = []
            rows = filled_rows(*read(notices))
            sheets.append(Sheet(f"{name}, sheet {title}", rows, in_workbook=True, notices=notices))
        elif not only:
            on_hidden(f"{name}, sheet {title}")
    return sheets


def warn_of_hidden(warn: Warn) -> Callable[[str], None]:
    return lambda sheet: warn(f"Passed over {sheet}: it is hidden.")


def _worksheets(stream: BinaryIO, name: str, encoding: str | None) -> list[Worksheet]:
    stream.seek(0)
    magic = stream.read(4)
    stream.seek(0)
    # Each library is imported only for a file that needs it.
    if magic == ZIP:
        from .readers import xlsx

        checked_members(stream, name)
        return xlsx.worksheets(stream, name)
    if magic == OLD_OFFICE:
        from .readers import xls

        return xls.worksheets(stream, name, encoding)
    from .readers import markup

    return markup.worksheets(decode(stream.read(), name, encoding), name)
