"""CSV, with any usual separator."""

import csv
import io
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from ...util.errors import MednerError
from ..decoding import MAX_ROW_CHARACTERS, head_of, is_damaged, stream_lines, undecodable
from ..tables import SAMPLE_RECORDS, Bad, Row, Sheet

# In a file of one column, commas and semicolons are punctuation.
NO_SEPARATOR = "\x1f"
_SEPARATORS = "\t,;|"


def csv_sheet(
    stream: TextIO, name: str, encoding: str | None = None, separator: str | None = None
) -> Sheet:
    """A broken row is bad, and reading resumes on its second line. `encoding` is for errors."""
    head = head_of(stream)
    if "\0" in head[: head.find("\n") + 2]:  # UTF-16 without its byte-order mark
        raise MednerError(f"{name}: {undecodable(encoding)}")
    separator = separator or _separator(head)
    wide_rows = [row for row in _sample(head, separator) if len(row) > 1]
    padded = bool(wide_rows) and all(cell.startswith(" ") for cell in wide_rows[0][1:])
    notices: list[str] = []

    def rows() -> Iterator[Row]:
        lines = _Lines(stream_lines(stream, name))
        while not lines.ended:
            try:
                reader = csv.reader(
                    lines, delimiter=separator, skipinitialspace=padded, strict=True
                )
                for row in _without_cell_limit(reader):
                    if _swallows_rows(lines.taken, separator, len(row)):
                        notices.append(
                            f"Check the quotes in {name}, line {lines.number}: a cell runs over "
                            f"{len(lines.taken)} lines that each look like a row."
                        )
                    if (joined := "".join(row)).strip():
                        yield (
                            lines.number,
                            Bad(undecodable(encoding)) if is_damaged(joined) else row,
                        )
                    lines.accept()
            except csv.Error as error:
                yield lines.number, Bad(f"a quoted cell is broken ({error}).")
                lines.drop_first()

    return Sheet(name, rows(), notices=notices)


class _Lines:
    """Feeds a CSV reader. `taken` are the lines of the current row, which starts on `number`."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._again: deque[str] = deque()
        self.taken: list[str] = []
        self.number = 1
        self.ended = False

    def __iter__(self) -> Iterator[str]:
        size = 0
        while line := self._again.popleft() if self._again else next(self._lines, ""):
            size = len(line) + (size if self.taken else 0)
            self.taken.append(line)
            if size > MAX_ROW_CHARACTERS and len(self.taken) > 1:
                raise csv.Error("its quotation mark is never closed")
            yield line
        self.ended = not self.taken

    def accept(self) -> None:
        self.number += len(self.taken)
        self.taken.clear()

    def drop_first(self) -> None:
        self.number += 1
        self._again.extendleft(reversed(self.taken[1:]))
        self.taken.clear()


def _without_cell_limit(reader: Iterator[list[str]]) -> Iterator[list[str]]:
    """A long note passes the limit of 128 KiB. That is the whole process's, so it is put back."""
    while True:
        limit = csv.field_size_limit(2**31 - 1)
        try:
            row = next(reader, None)
        finally:
            csv.field_size_limit(limit)
        if row is None:
            return
        yield row


def _swallows_rows(lines: list[str], separator: str, width: int) -> bool:
    if len(lines) < 2 or width < 2:
        return False
    return all(line.count(separator) >= width - 1 for line in lines if line.strip())


def _sample(text: str, separator: str, skip_spaces: bool = False) -> list[list[str]]:
    stream = io.StringIO(text, newline="")
    rows = csv.reader(stream, delimiter=separator, skipinitialspace=skip_spaces)
    return list(islice(filter(any, _without_cell_limit(rows)), SAMPLE_RECORDS))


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
