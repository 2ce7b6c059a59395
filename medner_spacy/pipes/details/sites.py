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
# What narrows a site within a name, as in 右肺上叶腺癌.
_PART = (
    rf"(?:{_WITHIN}{{1,2}}[叶段极壁端]|[部区叶段壁头颈体尾底]|腔(?!隙)|[远近残]端|[粘黏]膜下?"
    r"|内膜|实质|粗隆间?|平台|[内外旁周](?![痔伤翻膜]))"
)
_ONE_PLACE = re.compile(rf"(?:{_SIDE}|[的内部区上下旁])?")
_SEVERAL_PLACES = re.compile(rf"(?:[部区])?{JOINER}(?:{_SIDE})?")
_SIDE_BEFORE = re.compile(rf"{_SIDE}$")
_LOCATED = re.compile(
    r",?(?:主要)?(?:位于|部位[为在:]|局限于|以(?=.{1,10}(?:为主|为著|为甚|明显)))"
)
_SENTENCE_END = re.compile(r"[。;\n!?]|[0-9][.、)](?![0-9]|$)(?<![0-9a-z.-]..)")
# After these, a finding is no longer said to be at the site.
_MOVES_ON = re.compile(
    "放射(?![性痛])|诊断|就诊|入院|患者|病史|予|查(?!见)|(?<![进自走])行(?!走)|否认|余|全身|术"
)
# A site after these is a landmark, or one that the finding spreads to.
_PASSED_BY = re.compile("(?:距离?|侵及|侵犯|累及|[向至达])$")
_POSITION = re.compile("[上下后旁周](?![出方围缘段])")
_CONCLUDES = re.compile("(?:考虑|倾向|支持|符合|不除外|不排除)[为是于]?[^,]{0,4}$")
_CLAUSE_MARK = re.compile(r"[^\u3400-\u9fff]|[无伴及有感现](?=..)")
_TOUCHES = re.compile("(?:[无有的内]|可?见|未见|多发|明显|轻度|散在|..性)*")
_SKIN = ("皮肤", "皮下")
_WHOLE_BODY = ("全身", "周身", "浑身")
_NEAR_GAP = 16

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
        self._tissues = words.lists["tissues"]
        self._name = lru_cache(REMEMBERED)(self._read_name)

    def _read_name(self, name: str) -> _Name:
        site = next((m.span() for m in self._inner.finditer(name) if m["site"]), None)
        if site and site[1] - site[0] > 2 and name[site[0]] == name[site[1] - 1]:
            # The second 肾 of 肾盂肾炎 belongs to the disease.
            site = site[0], site[1] - 1
        is_local = bool(self._local.search(name)) and not self._general.search(name)
        is_examined = bool(self._examined.search(name))
        side = side_of(name) if site or _SIDE_BEFORE.match(name[:2]) else None
        return _Name(site, side, is_local or is_examined, is_examined)

    def read(self, passage: Passage) -> None:
        text = passage.text
        # The bounds of the site that was named last, and whether that was in a finding's name.
        start = end = -_REACH
        is_borrowed = False
        for mention in passage.mentions:
            role = mention.role
            if role is Role.SITE:
                gap = text[end : mention.start] if mention.start - end < _NEAR_GAP else "。"
                if is_borrowed or mention.end - start > _REACH:
                    start, end, is_borrowed = mention.start, mention.end, False
                elif _joins(gap):
                    end = mention.end
                elif not self._only_narrows(mention, gap, text):
                    start, end = mention.start, mention.end
            elif role in FINDINGS and mention.label not in self._placeless:
                name = self._name(text[mention.start : mention.end])
                is_near = 0 <= mention.start - end < _REACH
                if name.site:
                    site = mention.start + name.site[0], mention.start + name.site[1]
                    if is_near and not is_borrowed:
                        site = self._wider(mention, name, site, (start, end), text)
                    if site[0] != start:
                        start, end, is_borrowed = *site, True
                elif name.is_local and (located := _site_after(mention, passage)):
                    site = located
                elif name.is_local and (unmarked := self._unmarked_site(mention, end, text)):
                    site = unmarked
                elif is_near and _is_at(mention, name, (start, end), is_borrowed, text):
                    site = start, end
                else:
                    _without_site(mention, name, text)
                    continue
                first, past = _widened(site, mention, passage)
                mention.details["site"] = passage.written[first:past]
                if side := side_of(text[first:past]) or name.side:
                    mention.details["side"] = side

    def _only_narrows(self, site: Mention, gap: str, text: str) -> bool:
        """As 粘膜 does in 胃窦见粘膜隆起, and 麦氏点 in 右下腹压痛，以麦氏点为著."""
        if gap.endswith(("以", "近")):
            return _holds(gap, True)
        is_listed = gap.endswith(("及", "、", "和"))
        return text[site.start : site.end] in self._tissues and not is_listed and _holds(gap)

    def _unmarked_site(self, finding: Mention, marked_end: int, text: str) -> _Bounds | None:
        """A site right before it that is no mention, in a clause that has no other."""
        first = max(finding.start - _NEAR_GAP, 0)
        if marked_end >= first and "," not in text[marked_end : finding.start]:
            return None
        words = _CLAUSE_MARK.split(text[first : finding.start])[-1]
        site, start = self._name(words).site, finding.start - len(words)
        if site and _TOUCHES.fullmatch(words, site[1]):
            return start + site[0], start + site[1]
        return None

    def _wider(
        self, finding: Mention, name: _Name, inner: _Bounds, earlier: _Bounds, text: str
    ) -> _Bounds:
        """The site in a finding's name, unless the `earlier` one says more."""
        gap, part = text[earlier[1] : finding.start], text[slice(*inner)]
        # 右肺见[肺不张] repeats its site, and 纵隔见[肿大淋巴结] names only a part of it.
        is_within = part in text[slice(*earlier)] or part in self._tissues
        if is_within and finding.role is not Role.SYMPTOM and _holds(gap):
            return earlier
        if gap or name.side:
            return inner
        is_one_name = inner[0] == finding.start and (
            finding.role is not Role.SYMPTOM or bool(_SIDE_BEFORE.fullmatch(text, *earlier))
        )
        return (earlier[0], inner[1]) if is_one_name else earlier


def _is_at(finding: Mention, name: _Name, site: _Bounds, is_borrowed: bool, text: str) -> bool:
    """Whether a finding with no site in its name is at an earlier one."""
    gap, is_reported = text[site[1] : finding.start], finding.role is Role.FINDING
    if not gap:
        return True
    if gap.endswith("等") and not gap.endswith("不等"):
        # 等不适 sums up a whole list.
        return False
    if not (name.is_local or is_reported):
        return False
    passed_by = _PASSED_BY.search(text, max(site[0] - 4, 0), site[0])
    if passed_by and ("距" in passed_by[0] or not gap.startswith(("见", "可见"))):
        return False
    if finding.role is Role.SYMPTOM and is_borrowed:
        # The 头 of 头痛、乏力 is not the second complaint's, but 腹痛伴压痛 has one site.
        return (name.is_examined or text[slice(*site)] in _SKIN) and _holds(gap, "呈" in gap)
    is_concluded = finding.role is Role.DIAGNOSIS and (
        text.startswith("?", finding.end) or _CONCLUDES.search(gap)
    )
    if is_borrowed and not (is_reported or is_concluded):
        return False
    if text.startswith("?", finding.end):
        # Within 脓肿？新生物？ the sentence goes on.
        gap = gap.replace("?", ",")
    return _holds(gap, bool(is_reported or is_concluded or name.is_examined))


def _without_site(finding: Mention, name: _Name, text: str) -> None:
    """右侧偏瘫 has a side, and 全身乏力 a site that is never a mention."""
    start = _with_side(finding.start, text)
    if side := name.side or (start < finding.start and side_of(text[start : finding.start])):
        finding.details["side"] = side
    elif text.endswith(_WHOLE_BODY, 0, start):
        finding.details["site"] = text[start - 2 : start]


def _widened(site: _Bounds, finding: Mention, passage: Passage) -> _Bounds:
    """With the 左侧 before it, and the 下 of 剑突下."""
    text, (start, end) = passage.text, site
    if end < finding.start and _POSITION.match(text, end) and not passage.is_in_mention(end):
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
def _holds(gap: str, crosses_commas: bool = False) -> bool:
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
