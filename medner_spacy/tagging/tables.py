"""What every reader gives: a table of records, some of which may be bad."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from ..util.errors import MednerError

Fields = dict[str, Any]
SAMPLE_RECORDS = 50


class Bad(NamedTuple):
    """Stands for a record that cannot be used. The reason never quotes its text."""

    reason: str


# A record with its line or row, which is 0 for a whole file.
Numbered = tuple[int, Fields | Bad]


class NoText(MednerError):
    """A table has no header, or no one column that is plainly the text."""


@dataclass
class Table:
    """A file, or one sheet of a workbook. `records` can be read once."""

    name: str
    records: Iterator[Numbered]
    unit: str = "line"
    is_plain_text: bool = False
    is_sheet: bool = False
    title_rows: int = 0
    arrow_types: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        head = list(islice(self.records, SAMPLE_RECORDS))
        self.records = chain(head, self.records)
        self.is_empty = not head
        self.sample = [fields for _, fields in head if not isinstance(fields, Bad)]
        self.columns = list(dict.fromkeys(chain.from_iterable(self.sample)))

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}" if number else self.name
