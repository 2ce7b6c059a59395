"""A file as tables of records. Its content decides which reader it needs, where it can."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, TextIO

from ..util.errors import MednerError, Warn
from . import workbooks
from .decoding import check_encoding, head_of, open_text
from .grids import table_under, take_header
from .headers import header_of_notes
from .json_values import is_json
from .readers import text
from .readers.delimited import NO_SEPARATOR, csv_sheet
from .readers.documents import word_text
from .readers.office import checked_members
from .readers.parquet import parquet_table
from .sources import Source
from .tables import Bad, NoText, Sheet, Table

_JSON = {".jsonl", ".ndjson", ".json"}
_CSV = {".csv", ".tsv", *workbooks.SUFFIXES}
NOTE_SUFFIXES = {".txt", ".docx", ".doc", ".rtf", ".parquet", *_JSON, *_CSV}
_UNREADABLE = {
    (b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf"): "an archive. Unpack it first",
    (b"%PDF",): "a PDF. Save it as text",
    (b"MIME-Version",): "a web archive. Open it in Excel or Word, and save it as .xlsx or .docx",
}


@dataclass(frozen=True)
class TableOptions:
    """What is not given is worked out from the content."""

    text_columns: tuple[str, ...] = ()
    encoding: str | None = None
    lines: bool = False
    sheet: str | None = None

    def __post_init__(self) -> None:
        check_encoding(self.encoding)


@contextmanager
def open_tables(
    source: Source, options: TableOptions, warn: Warn
) -> Iterator[list[Table | NoText]]:
    """A file's one table, or a workbook's sheets."""
    name = source.name
    with source.path.open("rb") as stream:
        magic = stream.read(16)
        stream.seek(0)
        for starts, kind in _UNREADABLE.items():
            if magic.startswith(starts):
                raise MednerError(f"{name}: {kind}.")
        if magic.startswith(b"PAR1") or source.suffix == ".parquet":
            yield [parquet_table(stream, name)]
        elif magic.startswith(workbooks.ZIP) and "word/document.xml" in checked_members(
            stream, name
        ):
            yield [text.whole_file(word_text(stream, name), name)]
        elif magic.startswith(workbooks.OLD_OFFICE) and source.suffix == ".doc":
            yield [text.whole_file(Bad("an old Word file. Save it as .docx."), name)]
        elif workbooks.is_workbook(stream, source.suffix):
            on_hidden = workbooks.warn_of_hidden(warn)
            sheets = workbooks.sheets_of(stream, name, on_hidden, options.encoding, options.sheet)
            yield [_table_of(sheet, options) for sheet in sheets]
        else:
            yield [_text_table(source, stream, options)]


def _table_of(sheet: Sheet, options: TableOptions) -> Table | NoText:
    header = take_header(sheet, partial(header_of_notes, options.text_columns))
    if header is None:
        wanted = f" with a column {options.text_columns[0]!r}" if options.text_columns else ""
        return NoText(
            f"{sheet.name}: no header row{wanted} was found. Put the names of the columns above "
            "them. If they are there, give the text's with --text-column."
        )
    return table_under(header, sheet)


def _text_table(source: Source, stream: BinaryIO, options: TableOptions) -> Table | NoText:
    name, encoding = source.name, options.encoding
    wanted = next(iter(options.text_columns), None)
    has_table_suffix = source.suffix in _JSON | _CSV
    if options.lines and not has_table_suffix and source.suffix != ".rtf":
        return text.each_line(open_text(stream, encoding), name, encoding)
    note = None if has_table_suffix else text.small_text(stream, name, encoding)
    if isinstance(note, str) and not text.looks_like_table(note, wanted):
        return text.whole_file(note, name)
    decoded = open_text(stream, encoding)
    head = head_of(decoded)
    if note is not None and not text.looks_like_table(head, wanted):
        return text.whole_file(note, name)
    if source.suffix in _JSON or (source.suffix not in _CSV and is_json(head)):
        return text.json_table(decoded, name, encoding, options.text_columns)
    return _csv_table(decoded, name, options)


def _csv_table(stream: TextIO, name: str, options: TableOptions) -> Table | NoText:
    find_header = partial(header_of_notes, options.text_columns)
    header = take_header(csv_sheet(stream, name, options.encoding), find_header)
    separator = NO_SEPARATOR if header and len(header) == 1 else None
    return _table_of(csv_sheet(stream, name, options.encoding, separator), options)
