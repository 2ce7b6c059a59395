"""The files that a user names, and which reader each one needs."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..corpus.readers import is_paperwork
from ..corpus.readers.objects import is_json
from ..corpus.sources import paths_under, printable
from ..io.textfiles import check_encoding, head_of, open_text
from ..util.errors import MednerError
from . import read_text
from .read_parquet import parquet_table
from .tables import NoText, Table

Warn = Callable[[str], None]

_JSON = {".jsonl", ".ndjson", ".json"}
_CSV = {".csv", ".tsv", ".xls"}  # some hospital systems give tab-separated text the last
_WORKBOOK = {".xlsx", ".xlsm"}
NOTE_SUFFIXES = {".txt", ".parquet", *_JSON, *_CSV, *_WORKBOOK}
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old Office file, or one with a password. Save it as .xlsx or CSV",
    (b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf"): "an archive. Unpack it first",
    b"%PDF": "a PDF. Save it as text",
}


@dataclass(frozen=True)
class Reading:
    """What is None is worked out from the content."""

    text_column: str | None = None
    encoding: str | None = None
    lines: bool = False
    sheet: str | None = None

    def __post_init__(self) -> None:
        check_encoding(self.encoding)


class Source(NamedTuple):
    name: str
    path: Path
    in_folder: bool = False

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()


@contextmanager
def found_sources(
    inputs: Sequence[Path], warn: Warn, suffixes: set[str] = NOTE_SUFFIXES
) -> Iterator[list[Source]]:
    """Each file once. A pipe is copied to a private folder, since files are read twice."""
    sources: dict[Path, Source] = {}
    with ExitStack() as stack:
        for given in dict.fromkeys(inputs):
            if str(given) == "-" or given.is_fifo():
                copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), given.name)
                sources[copy] = _copy_pipe(given, copy)
                continue
            paths, is_folder = paths_under(given), given.is_dir()
            if is_folder:
                paths = _data_files(given, paths, suffixes, warn)
            for path in paths:
                sources.setdefault(path.resolve(), Source(printable(path), path, is_folder))
        yield list(sources.values())


def _copy_pipe(pipe: Path, copy: Path) -> Source:
    is_standard = str(pipe) == "-"
    with ExitStack() as stack:
        stream = sys.stdin.buffer if is_standard else stack.enter_context(pipe.open("rb"))
        shutil.copyfileobj(stream, stack.enter_context(copy.open("wb")))
    return Source("standard input" if is_standard else printable(pipe), copy)


def _data_files(folder: Path, paths: list[Path], suffixes: set[str], warn: Warn) -> list[Path]:
    kept: list[Path] = []
    others: list[Path] = []
    for path in paths:
        is_data = path.suffix.lower() in suffixes and not is_paperwork(path.name)
        (kept if is_data else others).append(path)
    if others:
        more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
        warn(f"Passed over in {folder}: {', '.join(printable(path) for path in others[:3])}{more}")
    return kept


@contextmanager
def open_tables(source: Source, reading: Reading) -> Iterator[list[Table | NoText]]:
    """A file's one table, or a workbook's sheets. The content decides where the suffix does not."""
    with source.path.open("rb") as stream:
        magic = stream.read(4)
        stream.seek(0)
        for start, kind in _UNREADABLE.items():
            if magic.startswith(start):  # type: ignore[arg-type]
                raise MednerError(f"{source.name}: {kind}.")
        if magic == b"PAR1" or source.suffix == ".parquet":
            yield [parquet_table(stream, source.name)]
        elif magic == b"PK\x03\x04" or source.suffix in _WORKBOOK:
            from .read_excel import sheets

            yield list(sheets(stream, source.name, reading.text_column, reading.sheet))
        else:
            yield [_text_table(source, stream, reading)]


def _text_table(source: Source, stream: BinaryIO, reading: Reading) -> Table:
    name, encoding, wanted = source.name, reading.encoding, reading.text_column
    has_table_suffix = source.suffix in _JSON | _CSV
    if reading.lines and not has_table_suffix:
        return read_text.each_line(open_text(stream, encoding), name, encoding)
    note = None if has_table_suffix else read_text.small_text(stream, name, encoding)
    if isinstance(note, str) and not read_text.looks_like_table(note, wanted):
        return read_text.whole_file(note, name)
    text = open_text(stream, encoding)
    head = head_of(text)
    if note is not None and not read_text.looks_like_table(head, wanted):
        return read_text.whole_file(note, name)
    if source.suffix in _JSON or (source.suffix not in _CSV and is_json(head)):
        return read_text.json_table(text, name, encoding)
    if source.suffix == ".xls" and head.lstrip().startswith("<"):
        raise MednerError(f"{name}: a web page that Excel can open. Save it as .xlsx or CSV.")
    return read_text.csv_table(text, name, encoding, wanted)
