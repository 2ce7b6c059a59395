"""The names of columns: comparing them, and telling them from values."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..text.folding import fold
from ..util.wording import quoted
from .decoding import BOM

CHINESE = re.compile("[\u3400-\u9fff]")
SENTENCE_MARK = re.compile("[，。；！？]")
# These settle which column is the text. The usual ones only make a column a candidate.
_SURE_NAMES = {"text", "originaltext", "sentence", "content", "文本", "正文", "内容"}
_USUAL_NAME = re.compile(
    "notes?|body|post|question|answer|message|主诉|(现?病|既往|家族|个人|过敏)史|(病情)?描述|(病历|病程|文本)(内容|文本)?"
)
_OTHER_NAME = re.compile(
    "(patient_?)?id|name|sex|gender|age|date|姓名|性别|年龄|科室|病区|标题|类型|类别|来源|备注|患者|用户"
    "|.{1,4}号|.{0,4}(日期|时间|编码|名称|id)"
)
_NAME_ENDING = re.compile(
    ".{0,8}(述|诉|史|记录|情况|所见|结[果论]|诊断|经过|意见|内容|文本|症状|病[历案]|问题?|答|摘要|表现|事项|说明)"
)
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
    return _USUAL_NAME.fullmatch(key_of(name)) is not None


def could_be_name(cell: Any) -> bool:
    return (
        isinstance(cell, str)
        and len(cell) <= _LONGEST_NAME
        and any(map(str.isalpha, cell))
        and not SENTENCE_MARK.search(cell)
    )


def listed(names: Iterable[str]) -> str:
    # Without a header, a "name" is a note, which an error should not print whole.
    return ", ".join(quoted(name, 16) for name in list(names)[:30])


def is_known_name(name: str) -> bool:
    """Whether tables of notes often have a column of this name."""
    key = key_of(name)
    return key in _SURE_NAMES or bool(_USUAL_NAME.fullmatch(key) or _OTHER_NAME.fullmatch(key))


def ends_like_name(name: str) -> bool:
    return _NAME_ENDING.fullmatch(key_of(name)) is not None


def unique(names: Iterable[str]) -> list[str]:
    """Repeats are numbered. Case does not tell names apart, as it does not in a database."""
    used: set[str] = set()
    tries: Counter[str] = Counter()
    result = []
    for name in names:
        choice = name
        while choice.lower() in used:
            tries[name.lower()] += 1
            choice = f"{name}_{tries[name.lower()] + 1}"
        used.add(choice.lower())
        result.append(choice)
    return result
