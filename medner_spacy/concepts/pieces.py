"""A cell cut at every mark that may part two diagnoses, without the numbers of its list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..text.folding import fold

_NUMERALS = "一二三四五六七八九十"
_GRADE = "[型级期度]"
_UNIT = "[型级期度周月年天次岁号个枚根支节段肋指趾椎]"
# A digit after an item's number starts a name, as in 1.2型糖尿病, or is a decimal, as in 2.5cm.
_BEFORE_NAME = rf"(?=\s*(?:(?!{_GRADE})[^\W\d]|[(\[]|[0-9]+\s*(?:{_GRADE}|-?三体)[^\W\d]))"
# A number that belongs to what is before it: 16, T2, 第2.
_NOT_IN_WORD = r"(?<![0-9第])(?<!^[a-z])(?<![^a-z][a-z])"
_NUMBER = re.compile(
    rf"""{_NOT_IN_WORD}[(\[【]?(?P<marked>[0-9]{{1,2}}|[{_NUMERALS}])
        [ ]?(?:[)\]】][.、]?|[.、,:。]){_BEFORE_NAME}
    | {_NOT_IN_WORD}(?<![腰胸颈骶孕产.、+/~-])(?P<bare>[0-9]{{1,2}})
        (?:[ \t]+{_BEFORE_NAME}|(?=[\u4e00-\u9fff]))(?!{_UNIT}|[a-z])""",
    re.VERBOSE,
)
_NAME_LIKE_NUMBER = re.compile("4[5-9],x|二、三尖")
_DOTTED = re.compile(r"(?<=[\u4e00-\u9fff,])(?<![腰胸颈骶])[0-9]+\.[\u4e00-\u9fff]")
_BETWEEN_ABBREVIATIONS = re.compile("(?<=[A-Z]{2}) (?=[A-Z]{2})")
# ①, ⑴, ⒈, ❶, ㈠ and dots.
_BULLET = re.compile("[\u2460-\u249b\u2776-\u2793\u3220-\u3229•●■◆]")
_MARKS = re.compile(r"[;。|,、+/?\s]+")
_FIRM_MARK = re.compile(r"[;。|\r\n]")
_IN_BRACKETS = re.compile(r"[(\[【][^()\[\]【】\r\n]*[)\]】]")
# These marks are part of a word: 孕35+5周, 第2、3肋, 3 级, NK/T, type 2.
_INSIDE_WORD = re.compile(
    rf"""(?<=[0-9{_NUMERALS}ⅰ-ⅻ])(?:[,、+/](?=[0-9{_NUMERALS}ⅰ-ⅻ])|[ ]+(?={_UNIT}))
    | (?<=[a-z0-9])[ /](?=[a-z0-9])(?![0-9]型)""",
    re.VERBOSE,
)


class Piece(NamedTuple):
    """`is_firm` says that a new item surely starts here, as after a semicolon or a number."""

    start: int
    end: int
    is_firm: bool

    def text_in(self, cell: str) -> str:
        return cell[self.start : self.end]


def pieces_of(cell: str) -> list[Piece]:
    text = cell if cell.isascii() else _BETWEEN_ABBREVIATIONS.sub(",", cell)
    text = _BULLET.sub(";", fold(text))
    for number in list(_item_numbers(text)):
        text = text[: number.start()] + ";" * len(number[0]) + text[number.end() :]
    for pattern in (_IN_BRACKETS, _INSIDE_WORD):
        text = pattern.sub(lambda kept: "_" * len(kept[0]), text)
    pieces: list[Piece] = []
    start, is_firm = 0, True
    for marks in _MARKS.finditer(text + ";"):
        if marks.start() > start:
            pieces.append(Piece(start, marks.start(), is_firm))
        start, is_firm = marks.end(), not pieces or bool(_FIRM_MARK.search(marks[0]))
    return pieces


def _item_numbers(text: str) -> Iterator[re.Match[str]]:
    """Those that plainly start an item, and those that count on from one another."""
    numbers = list(_NUMBER.finditer(text))
    counts = [(number.lastgroup, _value(number)) for number in numbers]
    for place, (number, (form, value)) in enumerate(zip(numbers, counts, strict=True)):
        before = text[number.start() - 1] if number.start() else ";"
        is_counted = (form, value - 1) in counts[:place] or (form, value + 1) in counts[place:]
        starts_item = form == "marked" and (before in ";。:" or before.isspace())
        is_dotted = _DOTTED.match(text, number.start())
        if (
            is_counted
            or is_dotted
            or (starts_item and not _NAME_LIKE_NUMBER.match(text, number.start()))
        ):
            yield number


def _value(number: re.Match[str]) -> int:
    digits = number["marked"] or number["bare"]
    return int(digits) if digits.isascii() else _NUMERALS.index(digits) + 1
