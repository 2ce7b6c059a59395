"""Reading a dictionary from a text, CSV or Excel file, or from rows."""

import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ...io.textfiles import csv_rows, read_text
from ...text.folding import fold
from ...util.errors import MednerError
from .dictionary import DEFAULT_WEIGHT, Action, Entry

MAX_TERM_LENGTH = 200
MAX_WEIGHT = 1000.0
_COLUMNS = {
    "term": "term terms text word name pattern mention entity 词 词语 词条 术语 名称 实体",
    "label": "label type category tag 标签 类型 类别 分类",
    "action": "action mode 动作 操作 方式",
    "weight": "weight 权重",
}
_COLUMN_OF = {name: column for column, names in _COLUMNS.items() for name in names.split()}
_ACTIONS = {
    **{action.value: action for action in Action},
    **{"": Action.FORCE, "强制": Action.FORCE, "禁止": Action.FORBID},
    **{"favor": Action.FAVOUR, "优先": Action.FAVOUR},
}
_HEADER_WITHIN = 10
_SPACES = re.compile(r"[\s，；]+")
# Where a row is, and its cells.
Row = tuple[str, list[str]]


def read_entries(source: str | Path | Iterable[Sequence], labels: Sequence[str]) -> list[Entry]:
    """`labels` are the model's. They are recognised whatever their case and width."""
    if not isinstance(source, str | Path):
        tables = [[(f"Entry {n}", _cells(row)) for n, row in enumerate(source, 1)]]
    elif zipfile.is_zipfile(source):
        tables = [_under_header(rows) for rows in _sheets(Path(source))]
    else:
        tables = [_under_header(_lines(Path(source)))]
    known = {fold(label): label for label in labels} | {label: label for label in labels}
    entries = [_entry(where, cells, known) for rows in tables for where, cells in rows]
    if not entries and isinstance(source, str | Path):
        raise MednerError(f"{source}: the dictionary has no terms.")
    return entries


def _cells(row: Sequence) -> list[str]:
    row = [row] if isinstance(row, str) else row
    return ["" if cell is None else str(cell).strip() for cell in row]


def _lines(path: Path) -> list[Row]:
    if path.suffix.lower() == ".xls":
        raise MednerError(f"{path}: save this old-style workbook as .xlsx or CSV first.")
    text, name = read_text(path), str(path)
    rows = [(f"{name}, line {line}", _cells(row)) for line, row in csv_rows(text, name)]
    for _, cells in rows:
        if len(cells) == 1:
            cells[:] = _split_at_spaces(cells[0])
    return rows


def _split_at_spaces(line: str) -> list[str]:
    """A term may hold spaces itself, so the columns are counted from the right."""
    words = _SPACES.split(line)
    if all(word.casefold() in _COLUMN_OF for word in words):
        return words
    verbs = [i for i, word in enumerate(words) if i and word.casefold() in _ACTIONS]
    if verbs == [1]:
        return [words[0], "", *words[1:]]
    label = max(1, verbs[-1] - 1 if verbs else len(words) - 1)
    return [" ".join(words[:label]), *words[label:]]


def _sheets(path: Path) -> Iterator[list[Row]]:
    from openpyxl import load_workbook

    with path.open("rb") as file:
        try:
            workbook = load_workbook(file, read_only=True, data_only=True)
        except (KeyError, OSError, zipfile.BadZipFile) as error:
            raise MednerError(f"{path}: not an Excel workbook.") from error
        for sheet in workbook.worksheets:
            rows = enumerate(map(_cells, sheet.iter_rows(values_only=True)), 1)
            yield [(f"{path}, sheet {sheet.title}, row {n}", row) for n, row in rows if any(row)]


def _under_header(rows: list[Row]) -> list[Row]:
    """The rows below the header, in the order of `_COLUMNS`; all rows if there is no header."""
    for index, (_, cells) in enumerate(islice(rows, _HEADER_WITHIN)):
        named = [_COLUMN_OF.get(cell.casefold()) for cell in cells]
        if "term" in named and "label" in named:
            order = [named.index(column) if column in named else None for column in _COLUMNS]
            return [
                (where, [row[i] if i is not None and i < len(row) else "" for i in order])
                for where, row in rows[index + 1 :]
            ]
    return rows


def _entry(where: str, cells: list[str], known: dict[str, str]) -> Entry:
    term, label, verb, number, *surplus = [*cells, "", "", "", ""]
    action = _ACTIONS.get(verb.casefold())
    if action is None or any(surplus):
        raise MednerError(
            f"{where}: expected a term, a label, and then force, favour or forbid; got {cells}. "
            f"If the columns are in another order, head them term, label, action and weight."
        )
    if not term or (not label and action is not Action.FORBID):
        raise MednerError(f"{where}: expected a term and its label, got {cells}.")
    if len(term) > MAX_TERM_LENGTH:
        raise MednerError(f"{where}: a term may have at most {MAX_TERM_LENGTH} characters.")
    label = known.get(label) or known.get(fold(label), label)
    if label and label not in known:
        if term in known:
            raise MednerError(f"{where}: the term should come before its label, {term}.")
        if not any(map(str.isalpha, label)):
            raise MednerError(f"{where}: {label} is a number, not a label. Is it a word count?")
    if label and action is not Action.FORCE and label not in known:
        raise MednerError(
            f"{where}: the model has no label {label!r} to {action}. "
            f"It has {', '.join(sorted(set(known.values())))}."
        )
    try:
        weight = float(fold(number)) if number else DEFAULT_WEIGHT
    except ValueError:
        weight = math.nan
    if not 0 < weight <= MAX_WEIGHT:
        raise MednerError(f"{where}: the weight {number!r} is not from 0 to {MAX_WEIGHT:.0f}.")
    return Entry(term, label, action, weight)
