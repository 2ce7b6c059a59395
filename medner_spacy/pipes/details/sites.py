"""Giving each finding its site and side."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...schema.roles import Role
from .mentions import FINDINGS, JOINER, REMEMBERED, Mention, Passage
from .words import Words

_REACH = 60
_SIDE = "(?:左右|[左右双两])侧?"
_WITHIN = "[上中下前后内外]"
_PART = rf"(?:{_WITHIN}{{1,2}}[叶段极壁端]|[部区叶壁腔头颈体尾底干]|[远近]端|[粘黏]膜下?|内膜|实质|粗隆间?|平台|残端|[内外旁周](?![痔伤翻膜]))"
_ONE_PLACE = re.compile(rf"(?:{_SIDE}|[的内部区上下旁])?")
_SEVERAL_PLACES = re.compile(rf"(?:[部区])?{JOINER}(?:{_SIDE})?")
_SIDE_BEFORE = re.compile(rf"{_SIDE}$")
_LOCATED = re.compile(
    r",?(?:主要)?(?:位于|部位[为在:]|局限于|以(?=.{1,10}(?:为主|为著|为甚|明显)))"
)
_SENTENCE_END = re.compile(r"[。;\n!?]|[0-9][.、)](?![0-9]|$)(?<![0-9a-z.-]..)")
# After these, a finding is no longer said to be at the site.
_MOVES_ON = re.compile("放射|诊断|就诊|入院|患者|病史|[行予查](?!走)|否认|余|全身|术")
# A site after these is a landmark, or one that the finding spreads to.
_PASSED_BY = re.compile("(?:距离?|侵及|侵犯|累及|[向至达])$")
_POSITION = re.compile(".(?![出方围缘段])")
_FOUND_ANYWHERE = ("淋巴结", "静脉", "动脉", "皮肤", "骨", "关节")
_NEAR_GAP = 16
_LONGEST_JOINER = 5

_Bounds = tuple[int, int]


class _Name(NamedTuple):
    """What a finding's name says: where in it a site is, and whether it can take one."""

    site: _Bounds | None
    side: str | None
    is_local: bool
    is_examined: bool


class SiteReader:
    def __init__(self, words: Words) -> None:
        part = words.pattern("sites")
        self._inner = re.compile(
            rf"""{words.pattern("not_sites")}
            | (?P<site>(?:{_SIDE}半?|全)?{_WITHIN}{{0,2}}{part}
                (?:(?!{words.pattern("not_sites")})(?:{_SIDE})?{_WITHIN}{{0,2}}{part}|(?:[左右]{_WITHIN}?)?{_PART}|[左右]叶)*)""",
            re.VERBOSE,
        )
        self._local, self._general, self._examined = (
            re.compile(words.pattern(name)) for name in ("local", "general", "examined")
        )
        self._placeless = words.lists["placeless_labels"]
        self._name = lru_cache(REMEMBERED)(self._read_name)

    def _read_name(self, name: str) -> _Name:
        site = next((m.span() for m in self._inner.finditer(name) if m["site"]), None)
        is_local = bool(self._local.search(name)) and not self._general.search(name)
        is_examined = bool(self._examined.search(name))
        side = side_of(name) if site or _SIDE_BEFORE.match(name[:2]) else None
        return _Name(site, side, is_local or is_examined, is_examined)

    def read(self, passage: Passage) -> None:
        text = passage.text
        # The bounds of the site that was named last.
        start = end = -_REACH
        for mention in passage.mentions:
            role = mention.role
            if role is Role.SITE:
                is_near = mention.start - end < _LONGEST_JOINER and mention.end - start < _REACH
                if not (is_near and _joins(text[end : mention.start])):
                    start = mention.start
                end = mention.end
            elif role in FINDINGS and mention.label not in self._placeless:
                name = self._name(text[mention.start : mention.end])
                is_near = 0 <= mention.start - end < _REACH
                if site := _site_of(mention, name, (start, end) if is_near else None, passage):
                    first, past = _widened(site, mention, text)
                    mention.details["site"] = passage.written[first:past]
                    side = side_of(text[first:past]) or name.side
                else:
                    side = name.side or side_of(
                        text[_with_side(mention.start, text) : mention.start]
                    )
                if side:
                    mention.details["side"] = side
                if name.site and site and site[0] != start:
                    end = -_REACH


def _site_of(
    finding: Mention, name: _Name, earlier: _Bounds | None, passage: Passage
) -> _Bounds | None:
    """The site in its name, or after it, or the `earlier` one."""
    text = passage.text
    inner = name.site and (finding.start + name.site[0], finding.start + name.site[1])
    if name.is_local and not inner and (located := _site_after(finding, passage)):
        return located
    if not earlier:
        return inner
    gap = text[earlier[1] : finding.start]
    if inner:
        # 右肺[肺不张] repeats its site, and 纵隔见[肿大淋巴结] names only a part of it.
        part = text[slice(*inner)]
        is_narrowed = part in text[slice(*earlier)] or part in _FOUND_ANYWHERE
        if is_narrowed and finding.role is not Role.SYMPTOM and _reaches(gap, False):
            return earlier
        if gap or name.side:
            return inner
        is_one_name = inner[0] == finding.start and finding.role is not Role.SYMPTOM
        return (earlier[0], inner[1]) if is_one_name else earlier
    is_reported = finding.role is Role.FINDING
    if not (name.is_local or is_reported or not gap):
        return None
    if gap and _PASSED_BY.search(text, max(earlier[0] - 4, 0), earlier[0]):
        return None
    return earlier if _reaches(gap, is_reported or name.is_examined) else None


def _widened(site: _Bounds, finding: Mention, text: str) -> _Bounds:
    """With the 左侧 before it, and the 下 of 剑突下."""
    start, end = site
    if end < finding.start and text[end] in "上下后旁周" and _POSITION.match(text, end):
        end += 1
    return _with_side(start, text), end


@lru_cache(REMEMBERED)
def side_of(words: str) -> str | None:
    if re.search("双(?![相向重胎])|两(?![个处枚次])", words) or ("左" in words and "右" in words):
        return "both"
    return "left" if "左" in words else "right" if "右" in words else None


def _with_side(start: int, text: str) -> int:
    """Where a name starts, with the 左侧 that stands before it."""
    if not start or text[start - 1] not in "侧左右双":
        return start
    side = _SIDE_BEFORE.search(text, max(start - 3, 0), start)
    # 左右 alone means "about".
    return side.start() if side and side[0] != "左右" else start


@lru_cache(REMEMBERED)
def _joins(gap: str) -> bool:
    return bool(_ONE_PLACE.fullmatch(gap) or _SEVERAL_PLACES.fullmatch(gap))


@lru_cache(REMEMBERED)
def _reaches(gap: str, crosses_commas: bool) -> bool:
    """Whether a site holds for the finding that follows it after these words."""
    if _SENTENCE_END.search(gap) or _MOVES_ON.search(gap):
        return False
    if crosses_commas or "局部" in gap:
        return True
    return "," not in gap and (len(gap) <= _NEAR_GAP or "m" in gap)


def _site_after(finding: Mention, passage: Passage) -> _Bounds | None:
    """As in 肿物位于胃小弯."""
    located = _LOCATED.match(passage.text, finding.end)
    if not located or finding.index + 1 == len(passage.mentions):
        return None
    site = passage.mentions[finding.index + 1]
    start = _with_side(site.start, passage.text)
    return (start, site.end) if site.role is Role.SITE and start == located.end() else None
