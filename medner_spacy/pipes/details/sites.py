"""Giving each finding its site and side."""

import re
from functools import lru_cache

from ...schema.roles import Role
from ...text.folding import fold
from .mentions import FINDINGS, JOINER, REMEMBERED, Details, Mention, Passage
from .site_names import SIDE, Bounds, Name, SiteNames, side_of
from .words import Words

# Looking a member up in its enum is slow.
_SITE, _SYMPTOM, _FINDING = Role.SITE, Role.SYMPTOM, Role.FINDING
_REACH = 60
_NEAR_GAP = 16
_JOINS = re.compile(rf"(?:{SIDE}|[的内部区上下旁])?|[部区]?(?:{JOINER}|[至-])(?:{SIDE})?")
_SIDE_BEFORE = re.compile(rf"{SIDE}$")
_LOCATED = re.compile(
    r",?(?:主要)?(?:位于|部位[为在:]|局限于|以(?=.{1,10}(?:为主|为著|为甚|明显)))"
)
# A site holds until the sentence's end, an item's number, another act or a specimen's margin.
_MOVES_ON = re.compile(
    r"[。;\n!?予余术]|[.、)](?<=[0-9].)(?![0-9]|$)(?<![0-9a-z.-]..)|放射(?![性痛])|诊断|就诊|入院"
    r"|患者|病史(?<!结合病史)|查(?!见)|行(?<![进自走]行)(?!走)|否认|全身|,[^,]*切[缘线端]"
)
# A site after these is one that the finding spreads to, or a landmark.
_SPREADS = ("侵及", "侵犯", "累及", "向", "至", "达")
_LANDMARKS = ("距", "距离", "约平")
_DISTANCE = re.compile(r" ?约?[0-9.]{1,5}(?:(?:cm)?[-~至][0-9.]{1,5})? ?(?:[cm]m|厘米)")
_POSITION = re.compile("[上下前后]方|周围|[上下后旁周](?![出缘段切前])")
_CONCLUDES = re.compile("(?:考虑|倾向|支持|符合|不除外|不排除)[为是于]?[^,]{0,4}$")
# With just these in between, any complaint is said of the site.
_SAID_OF = re.compile("(?:[内处部有稍略呈仍]|明显|轻度|可?见|向[上下左右]){1,3}")
# Between two findings that have one site: 感染或炎症, and 头晕，呈昏沉感.
_WITH, _DESCRIBED_AS = ("或", "伴", "并"), ("呈", ",呈", ",为")
_SKIN = ("皮肤", "皮下")
# That a tumour has entered these says nothing of where the next finding is.
_INVADED = ("神经", "脉管")
_LIMB = re.compile("[肢手足脚腿臂膝腰]")
_WHOLE_BODY = ("全身", "周身", "浑身")
_SIDE_ENDS = frozenset("侧左右双")
# The last characters of all the words that matter before a mention.
_LEAD_ENDS = _SIDE_ENDS | frozenset("于为在:以身") | {w[-1] for w in (*_SPREADS, *_LANDMARKS)}


class _Place:
    """The site that was named last. It `is_borrowed` if that was in a finding's name.

    `reached` is where the last finding at it ends, and `details` are what that one got.
    """

    __slots__ = ("details", "end", "is_borrowed", "is_passed_by", "reached", "start")

    def __init__(self, start: int, end: int, is_borrowed: bool = False) -> None:
        self.start = start
        self.end = self.reached = end
        self.is_borrowed = is_borrowed
        self.is_passed_by = False
        self.details: Details | None = None


_NOWHERE = _Place(-_REACH, -_REACH, True)


class SiteReader:
    def __init__(self, words: Words) -> None:
        self._names = SiteNames(words)
        self._placeless = words.lists["placeless_labels"]
        self._tissues = words.lists["tissues"]

    def read(self, passage: Passage) -> None:
        text, name_of, place = passage.text, self._names.of_finding, _NOWHERE
        for mention in passage.mentions:
            if mention.role is _SITE:
                place = self._at_site(mention, place, passage)
            elif mention.role in FINDINGS and mention.label not in self._placeless:
                start = mention.start
                name = name_of(text[start : mention.end])
                if name.site:
                    place = self._in_name(mention, name, name.site, place, passage)
                elif start == place.end:
                    _put_at(place, mention, name, passage)
                elif name.is_local and (unmarked := self._unmarked(mention, place, passage)):
                    place = unmarked
                    _put_at(place, mention, name, passage)
                elif 0 < start - place.end < _REACH and _is_at(mention, name, place, passage):
                    _put_at(place, mention, name, passage)
                elif name.side or text[start - 1] in _LEAD_ENDS:
                    _without_site(mention, name, text)

    def _at_site(self, site: Mention, last: _Place, passage: Passage) -> _Place:
        """The place in force after a site's mention."""
        text, start = passage.text, site.start
        has_lead = text[start - 1] in _LEAD_ENDS
        if has_lead:
            if text.endswith(_LANDMARKS, 0, start):
                return _at_landmark(site, last, text)
            self._locate_last(site, passage)
        if start - last.end < _NEAR_GAP and not last.is_borrowed and site.end - last.start < _REACH:
            gap = text[last.end : start]
            if _joins(gap) and text[last.start] != "距":
                last.end, last.details = site.end, None
                return last
            if self._only_narrows(site, gap, text):
                return last
        place = _Place(start, site.end)
        place.is_passed_by = has_lead and text.endswith(_SPREADS, 0, start)
        return place

    def _only_narrows(self, site: Mention, gap: str, text: str) -> bool:
        """As 粘膜 does in 胃窦见粘膜隆起, and 麦氏点 in 右下腹压痛，以麦氏点为著."""
        if gap.endswith(("以", "近")) and not gap.endswith("邻近"):
            return _holds(gap, True)
        is_tissue = text[site.start : site.end] in self._tissues
        return is_tissue and not gap.endswith(("及", "、", "和")) and _holds(gap)

    def _locate_last(self, site: Mention, passage: Passage) -> None:
        """As in 肿物位于胃小弯."""
        finding = passage.mentions[site.index - 1]
        located = _LOCATED.match(passage.text, finding.end)
        if not located or located.end() != _with_side(site.start, passage.text):
            return
        name = self._names.of_finding(passage.name_of(finding))
        if finding.role in FINDINGS and name.is_local and not name.site:
            _put_at(_Place(site.start, site.end), finding, name, passage)

    def _unmarked(self, finding: Mention, last: _Place, passage: Passage) -> _Place | None:
        """A site right before it that is no mention, where the list's item has no other."""
        if passage.text[finding.start - 1] in "、,":
            return None
        start = passage.mentions[finding.index - 1].end if finding.index else 0
        if start < finding.start - _NEAR_GAP:
            start = finding.start - _NEAR_GAP
        site = self._names.at_end_of(passage.text[start : finding.start])
        if not site:
            return None
        is_far = finding.start - last.end > _NEAR_GAP
        if is_far or re.search("[,、;。]", passage.text[last.end : finding.start]):
            return _Place(start + site[0], start + site[1])
        return None

    def _in_name(
        self, finding: Mention, name: Name, inner: Bounds, last: _Place, passage: Passage
    ) -> _Place:
        """Give a finding the site in its name, or an earlier one that says more."""
        text, start, end = passage.text, finding.start + inner[0], finding.start + inner[1]
        if not last.is_borrowed and 0 <= finding.start - last.end < _REACH:
            gap, part = text[last.end : finding.start], text[start:end]
            is_symptom = finding.role is _SYMPTOM
            # 右肺见[肺不张] repeats its site, and 纵隔见[肿大淋巴结] names only a part of it.
            is_within = part in text[last.start : last.end] or part in self._tissues
            if is_within and not is_symptom and _holds(gap):
                _put_at(last, finding, name, passage)
                return last
            if not gap and not name.side:
                is_side = _SIDE_BEFORE.fullmatch(text, last.start, last.end)
                is_one_name = not inner[0] and (is_side or not is_symptom)
                _put_at(_Place(last.start, end) if is_one_name else last, finding, name, passage)
                return last
        place = _Place(start, end, True)
        _put_at(place, finding, name, passage)
        return _NOWHERE if text.startswith(_INVADED, start) else place


def _at_landmark(site: Mention, last: _Place, text: str) -> _Place:
    """直肠距肛缘10cm is in 直肠. With no such site, the landmark and its distance are the site."""
    start = site.start - (1 if text[site.start - 1] == "距" else 2)
    if not last.is_borrowed and start - last.end < _NEAR_GAP and _holds(text[last.end : start]):
        return last
    distance = _DISTANCE.match(text, site.end)
    return _Place(start, distance.end()) if distance else _NOWHERE


def _is_at(finding: Mention, name: Name, place: _Place, passage: Passage) -> bool:
    """Whether a finding with no site in its name is at an earlier one."""
    text, role = passage.text, finding.role
    is_reported = role is _FINDING
    if not (name.is_local or is_reported):
        if name.is_general or place.is_borrowed:
            return False
        return bool(_SAID_OF.fullmatch(text, place.end, finding.start))
    gap = text[place.end : finding.start]
    if gap[-1] == "等" and not gap.endswith("不等"):
        # 等不适 sums up a whole list.
        return False
    if place.is_passed_by and not gap.startswith(("见", "可见")):
        return False
    if role is _SYMPTOM:
        return _is_felt_at(finding, name, place, passage)
    if text[place.reached : finding.start] in _WITH and "转移" not in passage.name_of(finding):
        return True
    is_asked = text.startswith("?", finding.end)
    is_shown = is_reported or is_asked or bool(_CONCLUDES.search(gap))
    if place.is_borrowed and not is_shown:
        return False
    # Within 脓肿？新生物？ the sentence goes on.
    return _holds(gap.replace("?", ",") if is_asked else gap, is_shown or name.is_examined)


def _is_felt_at(symptom: Mention, name: Name, place: _Place, passage: Passage) -> bool:
    text = passage.text
    gap, site = text[place.end : symptom.start], text[place.start : place.end]
    if text[place.reached : symptom.start] in _DESCRIBED_AS:
        return True
    if name.is_examined:
        return _holds(gap, not place.is_borrowed or "呈" in gap)
    # The 头 of 头痛、麻木 is not the second complaint's, and a list may move on: 腹痛、发热、皮疹.
    has_moved_on = passage.mentions[symptom.index - 1].end > max(place.reached, place.end)
    if (place.is_borrowed and site not in _SKIN) or (has_moved_on and gap[-1] in "、,"):
        return False
    if text.startswith("乏力", symptom.start) and len(gap) > 1 and not _LIMB.search(site):
        return False
    return _holds(gap)


def _put_at(place: _Place, finding: Mention, name: Name, passage: Passage) -> None:
    """With the 左侧 before the site, and the 下 of 剑突下."""
    if not place.details:
        text, start, end = passage.text, place.start, place.end
        if text[start - 1] in _SIDE_ENDS:
            start = _with_side(start, text)
        position = _POSITION.match(text, end) if end < finding.start else None
        if position and not passage.is_in_mention(end):
            end = position.end()
        place.details = _details_of(passage.written[start:end])
    place.reached = finding.end
    finding.details = place.details.copy()
    if name.side:
        finding.details.setdefault("side", name.side)


@lru_cache(REMEMBERED)
def _details_of(site: str) -> Details:
    side = side_of(fold(site))
    return {"site": site, "side": side} if side else {"site": site}


def _without_site(finding: Mention, name: Name, text: str) -> None:
    """右侧偏瘫 has a side, and 全身乏力 a site that is never a mention."""
    start = _with_side(finding.start, text)
    if side := name.side or side_of(text[start : finding.start]):
        finding.details["side"] = side
    elif text.endswith(_WHOLE_BODY, 0, start):
        finding.details["site"] = text[start - 2 : start]


def _with_side(start: int, text: str) -> int:
    """Where a name starts, with the 左侧 that stands before it."""
    side = _SIDE_BEFORE.search(text, max(start - 3, 0), start)
    # 左右 alone means "about".
    return side.start() if side and side[0] != "左右" else start


@lru_cache(REMEMBERED)
def _joins(gap: str) -> bool:
    return bool(_JOINS.fullmatch(gap))


@lru_cache(REMEMBERED)
def _holds(gap: str, crosses_commas: bool = False) -> bool:
    """Whether a site holds for the finding that follows it after these words."""
    is_one_clause = "," not in gap and (len(gap) <= _NEAR_GAP or "m" in gap)
    return (crosses_commas or is_one_clause or "局部" in gap) and not _MOVES_ON.search(gap)
