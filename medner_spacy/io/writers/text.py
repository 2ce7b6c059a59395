"""Writing CSV and JSON Lines."""

from collections.abc import Iterable
from pathlib import Path

from ..cells import csv_cell, to_json
from ..decoding import BOM
from .columns import OutputTable, RowFormat

# One write for all of a group's rows is quicker, but a long group could fill the memory.
_JOINED_CHARACTERS = 2**20


def write_jsonl(table: OutputTable, path: Path) -> list[str]:
    """A line for each group, with its rows as a list under the table's title."""
    templates = [f"{to_json(column.name)}: %s, " for column in table.own]
    templates[0], templates[-1] = "{" + templates[0], templates[-1].removesuffix(", ") + "}"
    rows = RowFormat(table.own, templates, to_json)
    names, key = [column.name for column in table.shared], to_json(table.title)
    with path.open("w", encoding="utf-8", newline="") as stream:
        for shared, columns in table.groups:
            record = to_json(dict(zip(names, shared, strict=True)))
            line = f"{record[:-1]}, {key}: [{', '.join(rows(columns))}]}}\n"
            # Some readers take these for line ends.
            line = line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
            stream.write(line.replace("\x85", r"\u0085"))
    return []


def write_flat_jsonl(table: OutputTable, path: Path) -> list[str]:
    """A line for each row."""
    with path.open("w", encoding="utf-8", newline="") as stream:
        for shared, columns in table.groups:
            for own in list(zip(*columns, strict=True)) or [(None,) * len(table.own)]:
                record = dict(zip(table.names, [*shared, *own], strict=True))
                stream.write(_on_one_line(to_json(record)))
    return []


def _on_one_line(record: str) -> str:
    # Some readers take these for line ends.
    record = record.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
    return record.replace("\x85", r"\u0085") + "\n"


def csv_line(values: Iterable[object]) -> str:
    return ",".join(map(csv_cell, values)) + "\r\n"


def write_csv(table: OutputTable, path: Path) -> list[str]:
    rows = RowFormat(table.own, [",%s"] * len(table.own), csv_cell)
    with path.open("w", encoding="utf-8", newline="") as stream:
        # Without the mark, Chinese Excel reads the file as GBK.
        stream.write(BOM + csv_line(table.names))
        for shared, columns in table.groups:
            start = ",".join(map(csv_cell, shared))
            ends = rows(columns) or [rows.blank]
            if len(start) * len(ends) < _JOINED_CHARACTERS:
                stream.write(start + f"\r\n{start}".join(ends) + "\r\n")
            else:
                stream.writelines(f"{start}{end}\r\n" for end in ends)
    return []
