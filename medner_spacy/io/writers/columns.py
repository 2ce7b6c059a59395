"""A table on its way out. Its rows come in groups that share their first cells."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

_REMEMBERED = 2**14


class Column(NamedTuple):
    """`kinds` are its values' types, as `kind_of` gives them. Only Parquet needs them, and takes
    `arrow_type`, a type or its name, in their place. Floats are rounded only to `decimals`."""

    name: str
    kinds: Collection[Any] = ()
    arrow_type: Any = None
    decimals: int | None = None


class Group(NamedTuple):
    """The cells that the rows share, and a sequence of values for each further column.

    A group with no such values has one row, in which those columns are empty.
    """

    shared: Sequence[Any]
    columns: Sequence[Sequence] = ()


@dataclass
class OutputTable:
    """`groups` can be read once."""

    title: str
    shared: Sequence[Column]
    own: Sequence[Column]
    groups: Iterable[Group]

    @property
    def names(self) -> list[str]:
        return [column.name for column in (*self.shared, *self.own)]


def kind_of(value: Any) -> Any:
    """A value's type, or where Python's is too wide for a typed column, a narrower name."""
    kind = type(value)
    if kind is int and abs(value) > 2**53:
        return "long" if abs(value) < 2**63 else str
    return str if kind is datetime and value.tzinfo else kind


class _Encodings(dict[Any, str]):
    """Mentions, labels, cues and offsets repeat, and a look-up is quicker than any encoding."""

    def __init__(self, template: str, encode: Callable[[Any], str]) -> None:
        self._template, self._encode = template, encode

    def __missing__(self, value: Any) -> str:
        if len(self) > _REMEMBERED:
            self.clear()
        self[value] = encoded = self._template % self._encode(value)
        return encoded


class RowFormat:
    """A group's own columns as text, with no Python run for a row.

    Each column has a template with a `%s`. Rounded floats seldom repeat, so they are not looked
    up, but put into `number`.
    """

    def __init__(
        self,
        columns: Sequence[Column],
        templates: Sequence[str],
        encode: Callable[[Any], str],
        number: str = "%s",
    ) -> None:
        self._encodings = [_Encodings(template, encode) for template in templates]
        self._numbers = [
            None if column.decimals is None else template % number % f"%.{column.decimals}f"
            for column, template in zip(columns, templates, strict=True)
        ]
        self.blank = "".join(encodings[None] for encodings in self._encodings)

    def __call__(self, columns: Sequence[Sequence]) -> list[str]:
        cells: list[Iterable[str]] = []
        for values, encodings, number in zip(columns, self._encodings, self._numbers, strict=True):
            if number is None:
                cells.append(map(encodings.__getitem__, values))
            else:
                cells.append([encodings[None] if v is None else number % v for v in values])
        return list(map("".join, zip(*cells, strict=True)))
