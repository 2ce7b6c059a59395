"""Which columns hold the text."""

import re
from collections.abc import Sequence

from .headings import (
    CHINESE,
    SENTENCE_MARK,
    ends_like_name,
    is_usual_name,
    key_of,
    listed,
    matching,
)
from .tables import NoText, Table

_LIKELY_ENDING = re.compile("([ _]text|content|文本|正文|内容|病历|病史|描述)$")
_DIAGNOSES = re.compile("诊断|手术|原始词|diagnos|operation")
_PROSE_LENGTH, _PHRASE_LENGTH = 10, 4
# A department, ward, hospital or address may be as long as a note.
_PLACE_HEADING = re.compile(
    "(科室|科别|专科|病区|病房|部门|医院|院区|机构|单位|[地住]址|[生住籍作]地|籍贯)(名称?|全称)?$"
    "|(^|[ _])(department|dept|ward|hospital|address|addr)([ _]?name)?$"
)
_PLACE_WORD = re.compile(
    "(科室?|[病院]区|病房|门诊部?|住院部|中心|医院|[分生健]院|诊所|卫生[室所站]|公司|[省市县镇乡村街路巷]|小区"
    "|[0-9一二三四五六七八九十]+(号楼?|[室栋幢楼组区]|单元))"
)
_PLACE_ENDING = re.compile(_PLACE_WORD.pattern + "([(][^()]{1,8}[)])?$")
# What a note has and the name of a place lacks.
_NARRATIVE = re.compile(
    "[。！？!?]|患者|主诉|就诊|[入出]院|转[入至诊往]|收[入住]|建议|[0-9两三半数][天日周月年]"
    "|(发热|咳嗽|[痛晕吐泻])(?!.{0,4}(科|门诊|中心|病[区房]))"
)
_LONGEST_PLACE = 60


def text_columns(table: Table, wanted: Sequence[str]) -> list[str]:
    """Those that are `wanted`, or else the one that is plainly the text."""
    if table.is_plain_text:
        return ["text"]
    for name in wanted:
        if not matching(table.columns, name):
            raise NoText(f"{table.name}: no column {name!r}. It has {listed(table.columns)}.")
    if wanted:
        return list(dict.fromkeys(_only(table, matching(table.columns, name)) for name in wanted))
    return [_only(table, _by_name(table) or _by_content(table))]


def prose_columns(table: Table) -> list[str]:
    return [name for name in _without_places(table) if _is_prose(_texts(table, name))]


def _only(table: Table, candidates: list[str]) -> str:
    if len(candidates) != 1:
        raise NoText(
            f"{table.name}: which column holds the text? Repeat the option to tag several. "
            f"Name it with --text-column: {listed(candidates or table.columns)}."
        )
    return candidates[0]


def _by_name(table: Table) -> list[str]:
    """A name such as 内容 settles it, unless that column has only titles and another has prose."""
    named, prose = matching(table.columns, None), prose_columns(table)
    if not named or named[0] in prose:
        return named
    return named + [name for name in prose if named != ["text"] or is_usual_name(name)]


def _by_content(table: Table) -> list[str]:
    """Columns of prose or with a likely name. Failing those, of diagnoses or short phrases."""
    likely, possible = [], []
    for name in _without_places(table):
        texts = _texts(table, name)
        if _is_prose(texts) or is_usual_name(name) or _LIKELY_ENDING.search(key_of(name)):
            likely.append(name)
        elif _mean_length(texts) >= _PHRASE_LENGTH or len(table.columns) == 1:
            possible.append(name)
    diagnoses = [
        n for n in table.columns if _DIAGNOSES.search(key_of(n)) and _mean_length(_texts(table, n))
    ]
    return likely or diagnoses or possible


def _without_places(table: Table) -> list[str]:
    """A table that has nothing else keeps them."""
    return [name for name in table.columns if not _holds_places(table, name)] or list(table.columns)


def _holds_places(table: Table, column: str) -> bool:
    """Notes may stand under any heading, so one cell that reads like a note settles it."""
    key, texts = key_of(column), _texts(table, column)
    if not texts or is_usual_name(column) or ends_like_name(column) or _LIKELY_ENDING.search(key):
        return False
    if any(len(text) > _LONGEST_PLACE or _NARRATIVE.search(text) for text in texts):
        return False
    others = [text for text in texts if not _PLACE_ENDING.search(key_of(text))]
    if _PLACE_HEADING.search(key):
        nameless = [text for text in others if not _PLACE_WORD.search(text)]
        is_short = all(_mean_length([text]) < _PROSE_LENGTH for text in nameless)
        return is_short and not any(map(SENTENCE_MARK.search, others))
    return not others and not any(map(SENTENCE_MARK.search, texts))


def _texts(table: Table, column: str) -> list[str]:
    values = (fields.get(column) for fields in table.sample)
    return [value for value in values if isinstance(value, str) and value]


def _mean_length(texts: list[str]) -> float:
    """0 unless they are Chinese."""
    return sum(map(len, texts)) / len(texts) if any(map(CHINESE.search, texts)) else 0


def _is_prose(texts: list[str]) -> bool:
    length = _mean_length(texts)
    is_rtf = any(text.startswith("{\\rtf") for text in texts)
    return (
        is_rtf or length >= _PROSE_LENGTH or bool(length and any(map(SENTENCE_MARK.search, texts)))
    )
