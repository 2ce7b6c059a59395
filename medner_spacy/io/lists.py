"""Lists that users keep in text files and workbooks, with or without a header."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..util.errors import MednerError, Warn
from . import workbooks
from .cells import as_text
from .decoding import check_encoding, head_of, open_text
from .readers.delimited import NO_SEPARATOR, csv_sheet
from .tables import Bad, Sheet, Uncomputed

# Tables of codes are published as lines of a code, a space and a name, which may hold commas.
_CODE_AND_NAME = re.compile(r"[A-Z]?[0-9][!-+\--:<-{]* +[^\s,;|]")


@contextmanager
def open_list(path: Path, encoding: str | None, warn: Warn) -> Iterator[list[Sheet]]:
    """A text file as one sheet, or a workbook's visible sheets."""
    check_encoding(encoding)
    if not path.is_file():
        raise MednerError(f"{path}: no such file.")
    with path.open("rb") as stream:
        if workbooks.is_workbook(stream, path.suffix.lower()):
            yield workbooks.sheets_of(stream, str(path), workbooks.warn_of_hidden(warn), encoding)
            return
        text = open_text(stream, encoding)
        lines = head_of(text).splitlines()[:20]
        is_spaced = bool(lines) and all(map(_CODE_AND_NAME.match, lines))
        yield [csv_sheet(text, str(path), encoding, NO_SEPARATOR if is_spaced else None)]


def text_rows(sheet: Sheet) -> Iterator[tuple[str, list[str]]]:
    """Each row's place and cells. A list cannot do without any of its rows."""
    for number, row in sheet.rows:
        place = sheet.place(number)
        if isinstance(row, Bad):
            raise MednerError(f"{place}: {row.reason}")
        if any(isinstance(cell, Uncomputed) for cell in row):
            raise MednerError(f"{place}: a formula has no stored value. Open and save it in Excel.")
        yield place, [as_text(cell).strip() for cell in row]
