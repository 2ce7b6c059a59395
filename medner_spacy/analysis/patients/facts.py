"""A patient's findings, in the one form that files and Spark both give."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

_Item = TypeVar("_Item")


class Fact(NamedTuple):
    """A finding. Numbers may be text, as CSV has them, and an empty field is None or ""."""

    label: str
    text: str
    concept: str | None = None
    site: str | None = None
    assertion: str | None = None
    cue: str | None = None
    about: str | None = None
    section: str | None = None
    start: Any = None
    end: Any = None
    result: Any = None
    value: Any = None
    value_to: Any = None
    unit: str | None = None
    date: Any = None
    context: str | None = None
    qualifier: str | None = None

    @property
    def term(self) -> tuple:
        """The fields that say what it is a finding of."""
        return self[:4]


class Passage(NamedTuple):
    """One text of a record. `day` is when it was written, in ISO form, or empty."""

    record: Any
    source: str
    column: str
    day: str
    facts: list[Fact]


class Evidence(NamedTuple):
    """A finding that bears on a column. `is_narrower` if it is just one kind of what that names."""

    passage: Passage
    position: int
    fact: Fact
    is_narrower: bool = False


class Weighed(NamedTuple):
    """A line of the trace. `cell` says which of a topic's cells it concerns."""

    evidence: Evidence
    is_used: bool
    remark: str = ""
    cell: int = 0


class Decision(NamedTuple):
    cells: Sequence[str | float | None]
    weighed: list[Weighed]


def as_number(cell: Any) -> float | None:
    try:
        number = float(cell)
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None


def in_text_order(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda f: (as_number(f.start) or 0, as_number(f.end) or 0, f.label))


def in_time_order(items: Sequence[_Item], times: Sequence[str]) -> list[_Item]:
    """Those with a time are sorted among themselves, and the others keep their places."""
    dated = [index for index, time in enumerate(times) if time]
    ordered = list(items)
    for place, index in zip(dated, sorted(dated, key=times.__getitem__), strict=True):
        ordered[place] = items[index]
    return ordered
