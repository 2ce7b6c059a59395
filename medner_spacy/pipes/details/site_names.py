"""The sites that are named within a finding, or in words that are no mention."""

import re
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from .mentions import REMEMBERED
from .words import Words

Bounds: TypeAlias = tuple[int, int]

SIDE = "(?:左右|[左右双两])侧?"
_WITHIN = "[上中下前后内外]"
# As in 第7肋骨, L5/S1椎间盘 and 腰4-5椎间盘.
_VERTEBRA = "[ctls颈胸腰骶]"
_LEVEL = (
    r"(?:第[0-9一二三四五六七八九十]{1,2}(?:[-~、][0-9]{1,2}){0,5}"
    rf"|{_VERTEBRA}[0-9]{{1,2}}(?:[-~/、]{_VERTEBRA}?[0-9]{{1,2}}){{0,3}}(?=椎|间盘))"
)
# What narrows a site within a name, as in 右肺上叶腺癌.
_PART = (
    rf"(?:{_WITHIN}{{1,2}}[叶段极壁端]|部(?!分)|[区叶段壁头颈体尾底]|腔(?!隙)|[远近残]端"
    r"|[粘黏]膜下?|内膜|实质|粗隆间?|平台|周围(?![型性])|(?<=[突膜腋窝骨])[下后](?![垂降肢遗])"
    r"|[内外前后]侧|[内外][上下](?:象限)?|[内外旁周](?![痔伤翻膜围])|(?<=[舌耳鼻颈])根(?!治)"
    r"|球部|[大小]弯侧?|(?<=[肝脾])曲|交界(?!性)[部处]?|半球|开口)"
)
_CLAUSE_MARK = re.compile(r"[^\u3400-\u9fff]|[无伴及有感现](?=..)")
_TOUCHES = re.compile(
    "(?:[无有的内处一均]|[上下前后]方|域|[可未]?查?见|探及|多发|明显|轻度|散在|少[量许]|..性)*"
)
_HAS_SIDE = re.compile("[左右双两]")
_BOTH = re.compile("双(?![相向重胎])|两(?![个处枚次])")
_STARTS_WITH_SIDE = re.compile(f"{SIDE}$")


class Name(NamedTuple):
    """What a finding's name says: where in it a site is, and whether it can take one."""

    site: Bounds | None
    side: str | None
    is_local: bool
    is_examined: bool
    is_general: bool


class SiteNames:
    def __init__(self, words: Words) -> None:
        part, no_part = words.pattern("sites"), words.pattern("not_sites")
        self._site = re.compile(
            rf"""
            {no_part}
            | (?P<site> (?:{SIDE}半?|全)? {_LEVEL}? {_WITHIN}{{0,2}} {part}
                (?: (?!{no_part}) (?:{SIDE})? {_LEVEL}? {_WITHIN}{{0,2}} {part}
                  | (?:[左右]{_WITHIN}?)? {_PART} | [左右]叶 )* )""",
            re.VERBOSE,
        )
        # Most words have no part's name, which is quicker to tell than where a site starts.
        self._part = re.compile(part)
        self._local, self._general, self._examined = (
            re.compile(words.pattern(name)) for name in ("local", "general", "examined")
        )
        self.of_finding = lru_cache(REMEMBERED)(self._read_name)
        self.at_end_of = lru_cache(REMEMBERED)(self._last_site)

    def _first_site(self, words: str) -> Bounds | None:
        if not self._part.search(words):
            return None
        for match in self._site.finditer(words):
            if match["site"]:
                start, end = match.span()
                # The second 肾 of 肾盂肾炎 belongs to the disease.
                return start, end - (end - start > 2 and words[start] == words[end - 1])
        return None

    def _read_name(self, name: str) -> Name:
        site, is_general = self._first_site(name), bool(self._general.search(name))
        is_examined = bool(self._examined.search(name))
        is_local = is_examined or (not is_general and bool(self._local.search(name)))
        side = side_of(name) if site or _STARTS_WITH_SIDE.match(name[:2]) else None
        return Name(site, side, is_local, is_examined, is_general)

    def _last_site(self, words: str) -> Bounds | None:
        """The site in the last clause, if a finding right after these words is at it."""
        if not self._part.search(words):
            return None
        clause = _CLAUSE_MARK.split(words)[-1]
        site, start = self._first_site(clause), len(words) - len(clause)
        if site and _TOUCHES.fullmatch(clause, site[1]):
            return start + site[0], start + site[1]
        return None


def side_of(words: str) -> str | None:
    if not _HAS_SIDE.search(words):
        return None
    if _BOTH.search(words) or ("左" in words and "右" in words):
        return "both"
    return "left" if "左" in words else "right" if "右" in words else None
