"""Bytes to text, and CSV text to rows, however the file was saved."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import charset_normalizer

from .errors import MednerError

BOM = "\ufeff"
_SEPARATORS = "\t,;|"
_SAMPLE_ROWS = 50

# The default of 128 KiB is less than a long note with its annotation.
csv.field_size_limit(2**31 - 1)


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text without a byte-order mark, its line ends as they are. `name` is for errors."""
    if encoding is None:
        matches = charset_normalizer.from_bytes(
            data, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1.0
        )
        if matches:
            # Not `best()`, which takes some short UTF-8 texts for GB18030.
            return str(min(matches, key=lambda match: match.encoding != "utf_8")).removeprefix(BOM)
    try:
        return data.decode(encoding or "utf-8").removeprefix(BOM)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MednerError(
            f"{name}, line {line}: not {encoding or 'UTF-8, GB18030 or UTF-16'} text. "
            "The file is damaged, or its encoding must be named with --encoding."
        ) from None
    except LookupError:
        raise MednerError(f"Unknown encoding {encoding!r}. Try one such as big5.") from None


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode(path.read_bytes(), str(path), encoding)


def csv_rows(text: str, name: str = "CSV") -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not blank, with the line it starts on. `name` is for errors."""
    separator = _separator(text)
    wide_rows = [row for row in _sample(text, separator) if len(row) > 1]
    padded = bool(wide_rows) and all(cell.startswith(" ") for cell in wide_rows[0][1:])
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=padded, strict=True)
    line = 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise MednerError(f"{name}, line {line}: a quoted cell is broken ({error}).") from None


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
