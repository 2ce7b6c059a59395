"""What readers give: a sheet of rows, or a table of records. Some of either may be bad."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

from ..util.errors import MednerError

MAX_COLUMNS = 2_000
SAMPLE_RECORDS = 50


class Bad(NamedTuple):
    """Stands for a row or record that cannot be used. The reason never quotes its text."""

    reason: str


class Repeated(str):
    """The text of a merged cell, in a row below its first."""


class Uncomputed(str):
    """The empty text of a formula that was saved without its value."""


Fields: TypeAlias = dict[str, Any]
# Each with its line or row, which is 0 for a whole file.
Row: TypeAlias = tuple[int, list[Any] | Bad]
Numbered: TypeAlias = tuple[int, Fields | Bad]


class NoText(MednerError):
    """A table has no header, or no one column that is plainly the text."""


@dataclass
class Sheet:
    """A CSV file, or one sheet of a workbook. `rows` can be read once, and none is blank.

    `notices` has what the user should know, and may grow while the rows are read.
    """

    name: str
    rows: Iterator[Row]
    in_workbook: bool = False
    notices: list[str] = field(default_factory=list)

    def place(self, number: int) -> str:
        return f"{self.name}, {'row' if self.in_workbook else 'line'} {number}"


@dataclass
class Table:
    """`records` can be read once. `notices` is as in `Sheet`."""

    name: str
    records: Iterator[Numbered]
    unit: str = "line"
    is_plain_text: bool = False
    in_workbook: bool = False
    notices: list[str] = field(default_factory=list)
    arrow_types: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        head = list(islice(self.records, SAMPLE_RECORDS))
        self.records = chain(head, self.records)
        self.is_empty = not head
        self.sample = [fields for _, fields in head if not isinstance(fields, Bad)]
        self.columns = list(dict.fromkeys(chain.from_iterable(self.sample)))

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}" if number else self.name

    def whole(self) -> Iterator[tuple[int, Fields]]:
        """The records, for a reader that cannot do without any of them."""
        for number, record in self.records:
            if isinstance(record, Bad):
                raise MednerError(f"{self.place(number)}: {record.reason}")
            yield number, record


def check_width(width: int, name: str) -> None:
    if width > MAX_COLUMNS:
        raise MednerError(f"{name}: past the limit of {MAX_COLUMNS:,} columns.")
