"""Writing JSON Lines and CSV."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from ..io.textfiles import BOM
from ..schema.findings import Finding
from .cells import RowFormat, csv_cell, to_json
from .layout import ENTITIES
from .notes import Survey
from .results import Result

# One write for all of a record's rows is quicker, but a long record could fill the memory.
_JOINED_CHARACTERS = 2**20


def write_jsonl(results: Iterable[Result], survey: Survey, path: Path) -> None:
    first, *inner, last = (f'"{name}": %s' for name in Finding._fields)
    entities = RowFormat([f"{{{first}, ", *(f"{part}, " for part in inner), f"{last}}}"], to_json)
    with path.open("w", encoding="utf-8", newline="") as stream:
        for note, findings, _ in results:
            record = to_json(survey.described(note) | {"text": note.text})
            line = f'{record[:-1]}, "{ENTITIES}": [{", ".join(entities(findings))}]}}\n'
            # Some readers take these for line ends.
            line = line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
            stream.write(line.replace("\x85", r"\u0085"))


def open_csv(path: Path) -> TextIO:
    """With a byte-order mark, without which Chinese Excel reads the file as GBK."""
    stream = path.open("w", encoding="utf-8", newline="")
    stream.write(BOM)
    return stream


def csv_line(values: Iterable[object]) -> str:
    return ",".join(map(csv_cell, values)) + "\r\n"


def write_csv(results: Iterable[Result], survey: Survey, path: Path) -> None:
    rows = RowFormat([",%s"] * (len(Finding._fields) - 1) + [",%s\r\n"], csv_cell)
    with open_csv(path) as stream:
        stream.write(csv_line([*survey.header, *Finding._fields]))
        for note, findings, _ in results:
            record = ",".join(map(csv_cell, survey.cells(note)))
            ends = rows(findings) or [rows.blank]
            if len(record) * len(ends) < _JOINED_CHARACTERS:
                stream.write(record + record.join(ends))
            else:
                stream.writelines(record + end for end in ends)
