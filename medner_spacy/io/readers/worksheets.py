"""A sheet as any kind of workbook stores it, and its cells as Excel shows them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, time
from decimal import Decimal
from typing import Any, NamedTuple

from ..cells import is_blank
from ..tables import Repeated, Row

_ZERO_PADDED = re.compile("00+")


class Merge(NamedTuple):
    """A cell that reaches down over several rows. Rows count from 1, and columns from 0."""

    first_row: int
    last_row: int
    column: int


class Worksheet(NamedTuple):
    """`read` gives every row from the first, and the merged cells. It may add to the notices."""

    title: str
    is_hidden: bool
    read: Callable[[list[str]], tuple[Iterable[list[Any]], list[Merge]]]


def shown(value: Any, number_format: str) -> Any:
    if isinstance(value, datetime):
        is_day = value.time() == time() and "h" not in number_format.lower()
        return value.date() if is_day else value
    if isinstance(value, float) and value.is_integer():
        value = int(Decimal(repr(value)))  # 1e23 itself is 99999999999999991611392
    if type(value) is int and _ZERO_PADDED.fullmatch(number_format):
        return str(value).zfill(len(number_format))
    return value


def filled_rows(rows: Iterable[list[Any]], merges: list[Merge]) -> Iterator[Row]:
    """The rows that are not blank, each with the values of the merged cells that reach it."""
    starting = defaultdict(list)
    for merge in merges:
        starting[merge.first_row].append(merge)
    reaching: dict[int, tuple[int, Any]] = {}  # by column: the last row, and the value
    for number, row in enumerate(rows, 1):
        while row and row[-1] is None:
            row.pop()
        if all(map(is_blank, row)):
            continue
        for column, (last_row, value) in list(reaching.items()):
            if number > last_row:
                del reaching[column]
            else:
                row += [None] * (column + 1 - len(row))
                row[column] = Repeated(value) if isinstance(value, str) else value
        for _, last_row, column in starting.get(number, ()):
            if column < len(row):
                reaching[column] = last_row, row[column]
        yield number, row
