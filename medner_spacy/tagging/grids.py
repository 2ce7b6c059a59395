"""Rows of cells to records: finding the header under a title, and naming the columns."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import Any, NamedTuple

from ..io.textfiles import BOM
from .cells import as_text
from .tables import SAMPLE_RECORDS, Bad, NoText, Numbered
from .text_column import could_be_name, is_usual_name, key_of, matching

Row = tuple[int, list[Any] | Bad]


class Grid(NamedTuple):
    header: list[Any]
    rows: Iterator[Row]
    title_rows: int = 0


def split_header(rows: Iterator[Row], name: str, wanted: str | None) -> Grid:
    """`wanted` is a column that the header should have."""
    head = list(islice(rows, SAMPLE_RECORDS))
    cells = [[] if isinstance(row, Bad) else row for _, row in head]
    if not any(cells):
        return Grid([], chain(head, rows))
    if (index := _header_index(cells, wanted)) is None:
        raise NoText(
            f"{name}: no header row{f' with a column {wanted!r}' if wanted else ''} was found. "
            "Put the names of the columns above them, and give the text's with --text-column."
        )
    return Grid(list(head[index][1]), chain(head[index + 1 :], rows), index)


def _header_index(cells: list[list[Any]], wanted: str | None) -> int | None:
    """A title, or a line such as "Exported: today", is narrower than the header under it."""
    rows = list(map(_filled, cells))
    wordy = [i for i, row in enumerate(rows) if row and all(map(could_be_name, row))]
    named = [i for i, row in enumerate(rows) if matching(map(str, row), wanted)]
    usual = [i for i in wordy if any(map(is_usual_name, rows[i]))]
    candidates = [i for i in named if i in wordy] or named[:1] or usual or wordy
    if not candidates:
        return None
    index = max(candidates, key=lambda i: len(rows[i]))
    above = [i for i in range(index) if len(rows[i]) >= len(rows[index])]
    if not above or (named and wanted):
        return index
    heading = _heading_of_longest(cells[index], cells[index + 1 :])
    if matching([heading], wanted) or is_usual_name(heading):
        return index
    # What looked like the header is a record, perhaps one whose type is "text".
    return above[0] if above[0] in wordy else None


def _heading_of_longest(header: list[Any], rows: list[list[Any]]) -> str:
    sizes = [sum(len(as_text(row[n])) for row in rows if n < len(row)) for n in range(len(header))]
    return as_text(header[sizes.index(max(sizes))]) if rows else ""


def _filled(row: list[Any]) -> list[Any]:
    return [cell for cell in row if as_text(cell).strip()]


def unique(names: Iterable[str]) -> list[str]:
    """Repeats are numbered. Case does not tell names apart, as it does not in a database."""
    used: set[str] = set()
    result = []
    for name in names:
        choices = chain([name], (f"{name}_{number}" for number in count(2)))
        result.append(next(choice for choice in choices if choice.lower() not in used))
        used.add(result[-1].lower())
    return result


def records_under(grid: Grid, *, ragged: bool) -> Iterator[Numbered]:
    """A column with no heading counts only where it has a value.

    Unless rows may be `ragged`, a cell beyond the header shows a fault in the quoting.
    """
    header, rows, _ = grid
    headings = [as_text(cell).replace(BOM, "").strip() for cell in header]
    names = unique(heading or f"column_{n}" for n, heading in enumerate(headings, 1))
    unnamed = [name for name, heading in zip(names, headings, strict=True) if not heading]
    width, rest = len(names), list(header[1:])
    first = key_of(headings[0]) if headings else ""
    for number, row in rows:
        if isinstance(row, Bad):
            yield number, row
            continue
        if row[1:] == rest and key_of(as_text(row[0])).strip('"') == first:
            continue  # the header again, as in files that were joined
        fields = dict(zip(names, row, strict=False))
        for name in unnamed:
            if fields.get(name, 0) in (None, ""):
                del fields[name]
        if len(row) != width:
            beyond = {
                f"column_{n}": c for n, c in enumerate(row[width:], width + 1) if _filled([c])
            }
            if ragged:
                fields = dict.fromkeys(name for name in names if name not in unnamed) | fields
                fields |= beyond
            elif beyond:
                yield number, Bad(f"{len(row)} cells under a header of {width}: check the quotes.")
                continue
        yield number, fields
