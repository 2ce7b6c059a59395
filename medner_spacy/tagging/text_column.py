"""Which column holds the text."""

import re
from collections.abc import Iterable
from typing import Any

from ..io.textfiles import BOM
from ..text.folding import fold
from ..util.wording import quoted
from .tables import NoText, Table

# These settle the matter. The likely ones only make a column a candidate.
_SURE_NAMES = {"text", "originaltext", "sentence", "content", "文本", "正文", "内容"}
_LIKELY_NAME = re.compile("notes?|body|post|question|answer|message|病历|主诉|现?病史|(病情)?描述")
_LIKELY_ENDING = re.compile("([ _]text|content|文本|正文|内容|病历|病史|描述)$")
_CHINESE = re.compile("[\u3400-\u9fff]")
_SENTENCE_MARK = re.compile("[，。；！？]")
_PROSE_LENGTH, _PHRASE_LENGTH = 10, 4
_LONGEST_NAME = 40


def key_of(name: str) -> str:
    """Case, width and the spaces around a column's name do not matter."""
    return fold(name).replace(BOM, "").strip()


def matching(names: Iterable[str], wanted: str | None) -> list[str]:
    """The columns that go by the wanted name or, without one, by a name that means text."""
    names = list(names)
    exact = [name for name in names if name == (wanted or "text")]
    keys = {key_of(wanted)} if wanted else _SURE_NAMES
    return exact or [name for name in names if key_of(name) in keys]


def is_usual_name(name: str) -> bool:
    return _LIKELY_NAME.fullmatch(key_of(name)) is not None


def could_be_name(cell: Any) -> bool:
    return (
        isinstance(cell, str)
        and len(cell) <= _LONGEST_NAME
        and any(map(str.isalpha, cell))
        and not _SENTENCE_MARK.search(cell)
    )


def listed(names: Iterable[str]) -> str:
    # Without a header, a "name" is a note, which an error should not print whole.
    return ", ".join(quoted(name, 16) for name in list(names)[:30])


def text_column(table: Table, wanted: str | None) -> str:
    if table.is_plain_text:
        return "text"
    candidates = matching(table.columns, wanted)
    if wanted and not candidates:
        raise NoText(f"{table.name}: no column {wanted!r}. It has {listed(table.columns)}.")
    candidates = candidates or _by_content(table)
    if len(candidates) != 1:
        raise NoText(
            f"{table.name}: which column holds the text? Name it with --text-column: "
            f"{listed(candidates or table.columns)}."
        )
    return candidates[0]


def _by_content(table: Table) -> list[str]:
    """Columns of prose or with a likely name. Failing those, columns of short phrases."""
    likely, possible = [], []
    for name in table.columns:
        values = [v for fields in table.sample if isinstance(v := fields.get(name), str) and v]
        joined = "".join(values)
        length = len(joined) / len(values) if _CHINESE.search(joined) else 0
        is_prose = length >= _PROSE_LENGTH or (length and _SENTENCE_MARK.search(joined))
        if is_prose or is_usual_name(name) or _LIKELY_ENDING.search(key_of(name)):
            likely.append(name)
        elif length >= _PHRASE_LENGTH or len(table.columns) == 1:
            possible.append(name)
    return likely or possible
