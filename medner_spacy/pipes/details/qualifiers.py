"""Telling a measurement from a stated extreme, a usual level and a target."""

import re
from bisect import bisect_right
from operator import attrgetter

from ...text.numerals import RANGE_MARK
from .mentions import Mention, Passage

_LOOK_BACK, _LOOK_AHEAD = 40, 24
_HABITUALLY = "(?<!水)平[时素日常]"
# Other names say nothing of their result, as 日常生活能力评分 and 哮喘控制测试 do not.
_TELLING_NAME = re.compile("最[高低快慢]|[峰谷]值|热峰|tmax|^平[时素均]")
# By the words just before a test's name, in it, or between it and its result.
_QUALIFIERS = {
    "highest": re.compile("最[高快]|峰值|热峰|tmax|可达|^[^查测]*高达"),
    "lowest": re.compile("最[低慢]|谷值"),
    "varying": re.compile("波动(?!感)"),
    "usual": re.compile(
        f"{_HABITUALLY}|[通日经]常|常[在为]|一般(?![情状检])|一直|控制|维持(?!下)|稳定在"
        "|平均(?:血压|血糖|心率|[为约在: ]*$)"
    ),
}
# 平时 holds for the rest of its sentence, until something is measured.
_STILL_HABITUAL = re.compile(f"{_HABITUALLY}(?:(?![查今现]|入院|[天日周月]前|[此本这]次).)*$")
_AIM = re.compile(
    "目标|(?<![不欠])理想|争取|尽量|力争|建议(?!.*[查测])|[应需宜须要](?:[将把使]|控制|[维保]持|[低小]于)"
)
# Earlier in the sentence, these make a target or a threshold of each bound until a test is done.
_SETS_BOUNDS = re.compile("(?:目标|若|如果|一旦|控制在|维持在)[^查测]*$")
_KEEP = ("保持", "维持", "控制")
_KEPT = re.compile("|".join(_KEEP))
_BOUND = re.compile("[<>≤≥＜＞]|以[上下内]|[大小高低]于|超过")
# After the result: 130/80为宜, and the 时 of 体温>38.5℃时口服.
_ADVISED = re.compile("[^,;。]{0,18}为[宜佳]")
_WHENEVER = re.compile("[^,;。]{0,18}(?:时|可[予给口服用]|,?(?:请|应?及时))")
_RANGE = re.compile(RANGE_MARK)
_SENTENCE_END = re.compile("[;。\n]")
_ADVICE_SECTIONS = frozenset(["出院医嘱", "诊疗计划", "处方", "注意事项"])
# Every rule needs one of these, or words in the result. Most results have neither.
_SIGN = re.compile("[最峰谷波平般直达在控维保稳议标尽争想宜佳将把使<>常](?<![正异]常)(?!常?规)")


def qualify(test: Mention, words: str, passage: Passage) -> None:
    """Set a result's `qualifier`, or take away a target. `words` follow the test's name."""
    text, result = passage.text, test.details["result"]
    first, start = max(test.start - _LOOK_BACK, 0), test.end + words.find(result[0])
    is_plain = result.isascii() and not text.startswith("tmax", test.start)
    if is_plain and not _SIGN.search(text, first, start + _LOOK_AHEAD):
        return
    sentence = _SENTENCE_END.split(text[first : test.start])[-1]
    clause, name = sentence.rpartition(",")[2], passage.name_of(test)
    named = text[test.start if _TELLING_NAME.search(name) else test.end : start]
    if _is_target(test, sentence, clause + named, start, passage):
        test.details.clear()
        return
    own = clause[-4:] + named
    qualifier = next((kind for kind, said in _QUALIFIERS.items() if said.search(own)), None)
    if not qualifier and named.endswith("在") and _RANGE.search(result):
        qualifier = "varying"
    if qualifier or _STILL_HABITUAL.search(sentence):
        test.details["qualifier"] = qualifier or "usual"


def _is_target(test: Mention, sentence: str, clause: str, start: int, passage: Passage) -> bool:
    """Or a threshold for acting. `sentence` ends at the name, and `clause` at the result."""
    if _AIM.search(clause) or _ADVISED.match(passage.text, start):
        return True
    is_bound, is_kept = _BOUND.search(test.details["result"]), _KEPT.search(clause)
    if not (is_bound or is_kept):
        return False
    if _SETS_BOUNDS.search(sentence) or _is_in_advice(test, passage):
        return True
    if (is_bound and is_kept) or sentence.endswith(_KEEP):
        return not _STILL_HABITUAL.search(sentence)
    return bool(is_bound and _WHENEVER.match(passage.text, start))


def _is_in_advice(test: Mention, passage: Passage) -> bool:
    sections = passage.structure.sections
    index = bisect_right(sections, test.start, key=attrgetter("start")) - 1
    if index < 0 or test.start >= sections[index].end:
        return False
    return not _ADVICE_SECTIONS.isdisjoint(sections[index].names)
