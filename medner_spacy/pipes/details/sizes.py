"""Giving each size to the finding that it measures."""

import re

from ...schema.roles import Role
from ...text.numerals import ARABIC, CHINESE, NUMERALS, RANGE_MARK, number_of
from ...text.patterns import matches_near
from .mentions import FINDINGS, Mention, Passage
from .words import Words

_MILLIMETRES = {"mm": 1, "毫米": 1, "㎜": 1, "cm": 10, "厘米": 10, "公分": 10, "㎝": 10}
_UNIT = f"(?:{'|'.join(_MILLIMETRES)})"
_NUMBER = f"(?:{ARABIC}|{CHINESE})"
_BY = rf"(?:[×x*✕╳]{{1,4}}|{RANGE_MARK}|乘)"
_HAS_UNIT = re.compile(rf"{_UNIT}(?!ol|hg|h2o|/[sh]|[²³]|[23](?![0-9.cm]))")
_SIZE = re.compile(
    rf"(?=[{NUMERALS}])(?<![0-9.×x*])(?!0[0-9]){_NUMBER}"
    rf"(?:(?: ?{_UNIT})? ?{_BY} ?{_NUMBER}|{_UNIT}{ARABIC}){{0,5}} ?{_HAS_UNIT.pattern}"
)
_DIMENSION = re.compile(rf"({_NUMBER}) ?({_UNIT})?")
# A distance, a depth or a margin is not the finding's size.
_OTHER_LENGTH = re.compile(
    r"(?:距|离|深|切缘|肋下|剑突下|脐[上下]|旁开|短径|蒂|内径|线[内外]|增[大长]了?|缩小了?|原|前片)[^,;。(]{0,9}$"
)
_SAYS_SIZE = re.compile(
    r"(?:大小|[直长]径|最大径|范围|[最较]大(?:[者的]|的?一[枚个])?|大者|[长厚]度?|面积|体积|截面|[,(:])"
    r"[现约为达在:]*[<>≤≥ ]?$"
)
_BEFORE_ITS_FINDING = re.compile(r"(?:大小|左右)?的?[^,;。、()\n处见及]{0,8}")
_ENDS_REACH = re.compile(r"[。;\n]|另")
_REACH = 50


class SizeReader:
    def __init__(self, words: Words) -> None:
        self._sized = re.compile(words.pattern("sized"))

    def read(self, passage: Passage) -> None:
        for size in matches_near(_SIZE, _HAS_UNIT, passage.text, 30):
            if _OTHER_LENGTH.search(passage.before(size.start(), 12)):
                continue
            finding = self._after(size, passage) or self._before(size, passage)
            if finding and (longest := _longest(size[0])):
                finding.details.setdefault("size_mm", longest)

    def _has_size(self, mention: Mention, passage: Passage) -> bool:
        """溃疡型 is the type of a tumour, which has the size."""
        name = passage.name_of(mention)
        return mention.role in FINDINGS and name[-1:] != "型" and bool(self._sized.search(name))

    def _after(self, size: re.Match[str], passage: Passage) -> Mention | None:
        """As in 见一1.2cm结节."""
        index = passage.index_from(size.end())
        for mention in passage.mentions[index : index + 2]:
            if not _BEFORE_ITS_FINDING.fullmatch(passage.text, size.end(), mention.start):
                break
            if self._has_size(mention, passage):
                return mention
        return None

    def _before(self, size: re.Match[str], passage: Passage) -> Mention | None:
        """As in 结节，边界清，大小约1.2cm. A site in between has the size itself."""
        text, start = passage.text, size.start()
        index = passage.index_from(start)
        for mention in reversed(passage.mentions[max(index - 5, 0) : index]):
            gap = text[mention.end : start] if start - mention.end < _REACH else "。"
            if _ENDS_REACH.search(gap):
                break
            if mention.role is Role.SITE and "位于" not in passage.before(mention.start, 8):
                break
            # 部分为粘液腺癌 is a part of what was measured.
            is_part = text.endswith(("部分为", "部分呈"), 0, mention.start)
            if self._has_size(mention, passage) and not is_part:
                is_denied = re.search("[无未][^,]{0,4}$", passage.before(mention.start, 5))
                is_size = len(gap) < 3 or _SAYS_SIZE.search(gap)
                return mention if is_size and not is_denied else None
        return None


def _longest(size: str) -> float:
    """A number with no unit has that of the next."""
    lengths, scale = [], 1
    for number, unit in reversed(_DIMENSION.findall(size)):
        scale = _MILLIMETRES.get(unit, scale)
        lengths.append(round((number_of(number) or 0) * scale, 6))
    return max(lengths)
