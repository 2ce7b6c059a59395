"""Bytes to text, and CSV text to rows, however the file was saved."""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import BinaryIO, TextIO

import charset_normalizer

from ..util.errors import MednerError

BOM = "\ufeff"
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# Stands in a stream for bytes that cannot be decoded. No decoder gives a surrogate otherwise.
DAMAGE = "\udcff"
MAX_ROW_CHARACTERS = 20_000_000
_SEPARATORS = "\t,;|"
_SAMPLE_ROWS = 50
_SAMPLE_CHARACTERS = 2**20

# The default of 128 KiB is less than a long note with its annotation.
csv.field_size_limit(2**31 - 1)
codecs.register_error("medner.mark", lambda error: (DAMAGE, error.end))  # type: ignore[attr-defined]


def _encoding_of(data: bytes) -> str | None:
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1.0
    )
    # Not `best()`, which takes some short UTF-8 texts for GB18030.
    return min((match.encoding for match in matches), key="utf_8".__ne__, default=None)


def check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise MednerError(f"Unknown encoding {encoding!r}. Try one such as big5.") from None


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text without a byte-order mark, its line ends as they are. `name` is for errors."""
    check_encoding(encoding)
    try:
        return data.decode(encoding or "utf-8").removeprefix(BOM)
    except UnicodeDecodeError as error:
        if encoding is None and (found := _encoding_of(data)):
            return decode(data, name, found)
        line = data.count(b"\n", 0, error.start) + 1
        raise MednerError(f"{name}, line {line}: {undecodable(encoding)}") from None


def undecodable(encoding: str | None) -> str:
    return (
        f"not {encoding or 'UTF-8, GB18030 or UTF-16'} text. "
        "The file is damaged, or its encoding must be named with --encoding."
    )


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode(path.read_bytes(), str(path), encoding)


def open_text(stream: BinaryIO, encoding: str | None = None) -> TextIO:
    """Read a seekable file of any size as text, with `DAMAGE` for what cannot be decoded."""
    stream.seek(0)
    encoding = encoding or charset_normalizer.utils.identify_sig_or_bom(stream.read(4))[0]
    if encoding is None:
        # Line by line, so that a damaged one does not decide for the whole file.
        stream.seek(0)
        lines = iter(partial(stream.readline, MAX_ROW_CHARACTERS), b"")
        votes = Counter(map(_encoding_of, islice(filterfalse(bytes.isascii, lines), 15)))
        encoding = max(("utf_8", "gb18030"), key=votes.__getitem__)
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors="medner.mark", newline="")


def head_of(stream: TextIO) -> str:
    stream.seek(0)
    return stream.read(_SAMPLE_CHARACTERS).removeprefix(BOM)


def stream_lines(stream: TextIO, name: str) -> Iterator[str]:
    """Every line from the start, with its line end. `name` is for errors."""
    stream.seek(0)
    for number, line in enumerate(iter(partial(stream.readline, MAX_ROW_CHARACTERS), ""), 1):
        if len(line) == MAX_ROW_CHARACTERS:
            raise MednerError(
                f"{name}, line {number}: past the limit of {MAX_ROW_CHARACTERS:,} characters "
                "a line. Put each record on a line of its own."
            )
        yield line if number > 1 else line.removeprefix(BOM)


def csv_rows(text: str, name: str = "CSV") -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not blank, with the line it starts on. `name` is for errors."""
    for line, row in stream_rows(io.StringIO(text, newline=""), text):
        if isinstance(row, csv.Error):
            raise MednerError(f"{name}, line {line}: a quoted cell is broken ({row}).")
        yield line, row


def stream_rows(
    lines: Iterator[str], head: str, separator: str | None = None
) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """As `csv_rows`, but a broken row is an error value, and reading resumes on its second line.

    `head` is the start of the text, which shows the separator.
    """
    separator = separator or _separator(head)
    wide_rows = [row for row in _sample(head, separator) if len(row) > 1]
    padded = bool(wide_rows) and all(cell.startswith(" ") for cell in wide_rows[0][1:])
    taken: list[str] = []  # the lines of the current row
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        size = 0
        while (text := again.popleft() if again else next(lines, None)) is not None:
            size = len(text) + (size if taken else 0)
            taken.append(text)
            if size > MAX_ROW_CHARACTERS and len(taken) > 1:
                raise csv.Error("its quotation mark is never closed")
            yield text

    line = 1
    while True:
        try:
            for row in csv.reader(
                feed(), delimiter=separator, skipinitialspace=padded, strict=True
            ):
                if "".join(row).strip():
                    yield line, row
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            yield line, error
            line += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _sample(text: str, separator: str, skip_spaces: bool = False) -> list[list[str]]:
    stream = io.StringIO(text, newline="")
    rows = csv.reader(stream, delimiter=separator, skipinitialspace=skip_spaces)
    return list(islice(filter(any, rows), _SAMPLE_ROWS))


def _separator(text: str) -> str:
    """The separator that gives the most rows one and the same number of cells."""

    def agreement(separator: str) -> float:
        widths = [len(row) for row in _sample(text, separator, skip_spaces=True)]
        counts = Counter(width for width in widths if width > 1)
        share = max(counts.values(), default=0) / max(len(widths), 1)
        # A semicolon or bar in a few rows is punctuation in a file of one column.
        return share if share > 0.5 or separator in "\t," else 0

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","
