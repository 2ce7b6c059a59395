"""Reading a dictionary from a text, CSV or Excel file, or from rows."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import Any

from ...io.cells import as_text
from ...io.grids import first_row_that, take_header
from ...io.headings import key_of
from ...io.lists import open_list, text_rows
from ...io.tables import Bad, Sheet
from ...io.tables import Row as SheetRow
from ...text.folding import fold
from ...util.errors import MednerError, Warn
from .dictionary import DEFAULT_WEIGHT, Action, Entry

MAX_TERM_LENGTH = 200
MAX_WEIGHT = 1000.0
_COLUMNS = {
    "term": "term terms text word name pattern mention entity 词 词语 词条 术语 名称 实体",
    "label": "label type category tag 标签 类型 类别 分类",
    "action": "action mode 动作 操作 方式",
    "weight": "weight 权重",
    "concept": "concept standard 标准名 标准名称 标准词 标准术语 概念",
    "code": "code icd icd10 icd-10 编码 代码 icd编码",
}
_COLUMN_OF = {name: column for column, names in _COLUMNS.items() for name in names.split()}
_ACTIONS = {
    **{action.value: action for action in Action},
    **{"": Action.ADD, "添加": Action.ADD, "强制": Action.FORCE, "禁止": Action.FORBID},
    **{"favor": Action.FAVOUR, "优先": Action.FAVOUR},
}
_SPACES = re.compile(r"[\s，；]+")
# Where a row is, and its cells.
Row = tuple[str, list[str]]


def read_entries(
    source: str | Path | Iterable[Sequence],
    labels: Sequence[str],
    encoding: str | None = None,
    warn: Warn = warnings.warn,
) -> list[Entry]:
    """`labels` are the model's. They are recognised whatever their case and width."""
    if isinstance(source, str | Path):
        rows = list(_file_rows(Path(source), encoding, warn))
        if not rows:
            raise MednerError(f"{source}: the dictionary has no terms.")
    else:
        rows = [(f"Entry {n}", _cells(row)) for n, row in enumerate(source, 1)]
    known = {fold(label): label for label in labels} | {label: label for label in labels}
    return [_entry(where, cells, known) for where, cells in rows]


def _cells(row: Sequence) -> list[str]:
    row = [row] if isinstance(row, str) else row
    return [as_text(cell.value if isinstance(cell, Enum) else cell).strip() for cell in row]


def _file_rows(path: Path, encoding: str | None, warn: Warn) -> Iterator[Row]:
    with open_list(path, encoding, warn) as sheets:
        for sheet in sheets:
            if not sheet.in_workbook:
                sheet.rows = map(_parted, sheet.rows)
            yield from _in_column_order(sheet)


def _parted(numbered: SheetRow) -> SheetRow:
    number, row = numbered
    is_one_cell = not isinstance(row, Bad) and len(row) == 1
    return number, _split_at_spaces(row[0].strip()) if is_one_cell else row


def _in_column_order(sheet: Sheet) -> Iterator[Row]:
    """The rows below the header, in the order of `_COLUMNS`; all rows if there is no header."""
    header = take_header(sheet, first_row_that(_is_header))
    rows = list(text_rows(sheet))
    if not header:
        # Only a heading makes a further column a standard name or a code.
        yield from (
            (where, [*cells[:4], "", "", *cells[4:]] if len(cells) > 4 else cells)
            for where, cells in rows
        )
        return
    order = _column_order(header, rows)
    for where, cells in rows:
        yield where, [cells[i] if i is not None and i < len(cells) else "" for i in order]


def _is_header(keys: list[str]) -> bool:
    named = {_COLUMN_OF[key] for key in keys if key in _COLUMN_OF}
    return "term" in named and len(named) > 1


def _column_order(header: list[Any], rows: list[Row]) -> list[int | None]:
    """A column of actions is the action, whatever its heading. Left unread, it would add the
    terms that it forbids."""
    named = [_COLUMN_OF.get(key_of(as_text(heading))) for heading in header]
    order = {column: named.index(column) for column in _COLUMNS if column in named}
    for where, cells in rows:
        for index, cell in enumerate(cells):
            is_action = bool(cell) and fold(cell) in _ACTIONS and index not in order.values()
            if is_action and order.setdefault("action", index) != index:
                raise MednerError(f"{where}: two columns hold actions. Keep one, headed action.")
    return [order.get(column) for column in _COLUMNS]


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


def _entry(where: str, cells: list[str], known: dict[str, str]) -> Entry:
    term, label, verb, number, concept, code, *surplus = [*cells, *[""] * len(_COLUMNS)]
    action = _ACTIONS.get(fold(verb))
    if action is None or any(surplus):
        raise MednerError(
            f"{where}: expected a term, a label, and then add, force, favour or forbid; "
            f"got {cells}. "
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
    if label and action in (Action.FAVOUR, Action.FORBID) and label not in known:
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
    return Entry(term, label, action, weight, concept, code)
