"""Finding a note's headings, and the sections that they open."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from .headings import LONGEST_HEADING, Headings, key_of

_SPACE = r"[^\S\n]"
_NUMERAL = "[0-9０-９一二三四五六七八九十]{1,3}"
NUMBERING = rf"(?:[（(]{_NUMERAL}[）)][、.]?|{_NUMERAL}[、.．）)](?![0-9])|[①-⑳])"
_BULLET = "[-*•·●◆■▲★※>]"
_OPENING, _CLOSING = r"【〖\[［<〔《", r"】〗\]］>〕》"
_WORDS = rf"[^\W\d_](?:[^\W\d_]|[、/& \u3000\xa0]){{0,{2 * LONGEST_HEADING}}}+"
# The first words of a line, with what may stand around a heading there.
_LINE_OPENING = re.compile(
    rf"""
    (?P<level>\#{{1,6}}|{_BULLET})?{_SPACE}*+(?:{NUMBERING}|[0-9]+(?:\.[0-9]+)+)?{_SPACE}*+
    (?P<bracket>[{_OPENING}（(])?(?P<words>{_WORDS})
    (?(bracket)[:：]?[{_CLOSING}）)]|(?:[（(][^\n（(）)]{{1,12}}[）)])?)
    {_SPACE}*+(?P<colon>[:：∶])?
    """,
    re.VERBOSE,
)
_LINE_START = re.compile(r"\n\s*+")
_COLON = re.compile(r"[:：∶](?<=[^\W\d].|\s.)")
_BRACKETED = re.compile(rf"[{_OPENING}]({_WORDS})[:：]?[{_CLOSING}][:：]?")
_WORDS_BACKWARDS = re.compile(rf"(?:[^\W\d_]|[、/ \u3000\xa0]){{2,{LONGEST_HEADING}}}")
_NUMBERING_BEFORE = re.compile(rf"(?<![0-9.]){NUMBERING}\Z")
_BLANK = re.compile(r"\s*")
_ALSO_VERBS = (
    "治疗",
    "建议",
    "计划",
    "处理",
    "处置",
    "用药",
    "体检",
    "检查",
    "检验",
    "化验",
    "按",
    "组成",
    "主治",
)
_BRACKETS_RANK, _PLAIN_RANK = 7, 8


class Section(NamedTuple):
    """The heading runs from `start` to `body`. A column's name is a heading of no length."""

    start: int
    body: int
    end: int
    names: tuple[str, ...]
    heading: str


class _Heading(NamedTuple):
    """Without `names` it is unknown, and only ends a section whose rank is no higher."""

    start: int
    end: int
    names: tuple[str, ...]
    words: str
    rank: int = _PLAIN_RANK


def find_sections(text: str, column: str, headings: Headings) -> list[Section]:
    found = sorted(
        [*_at_line_starts(text, headings), *_within_lines(text, headings)],
        key=lambda heading: heading.start,
    )
    kept = []
    if names := headings.names_of_column(column):
        kept.append(_Heading(0, 0, names, column))
    for heading in found:
        if kept and heading.start < kept[-1].end:
            continue
        if heading.names or (kept and heading.rank <= kept[-1].rank):
            kept.append(heading)
    if not kept:
        return []
    ends = [heading.start for heading in kept[1:]] + [len(text)]
    return [
        Section(
            heading.start, _past_blank(text, heading.end, end), end, heading.names, heading.words
        )
        for heading, end in zip(kept, ends, strict=False)
        if heading.names and heading.start < end
    ]


def heading_opens(line: str, headings: Headings) -> bool:
    """Whether the line, which has no white space at its edges, starts with a heading."""
    return _heading_at(line, 0, headings) is not None


def _past_blank(text: str, start: int, end: int) -> int:
    blank = _BLANK.match(text, start, end)
    return blank.end() if blank else start


def _at_line_starts(text: str, headings: Headings) -> Iterator[_Heading]:
    starts = [_past_blank(text, 0, len(text)), *(m.end() for m in _LINE_START.finditer(text))]
    return filter(None, (_heading_at(text, start, headings) for start in starts))


def _heading_at(text: str, start: int, headings: Headings) -> _Heading | None:
    match = _LINE_OPENING.match(text, start)
    if match is None:
        return None
    level, bracket, words, colon = match.groups()
    end = match.end()
    is_alone = text[end : end + 1] in ("", "\n")
    if level and level[0] == "#":
        return _Heading(start, end, headings.names_of(words), words, len(level))
    if bracket:
        names = headings.names_of(words)
        is_heading = names or bracket in "【〖"
        return _Heading(start, end, names, words, _BRACKETS_RANK) if is_heading else None
    if (colon or is_alone) and (names := headings.names_of(words)):
        return _Heading(start, end, names, words)
    # 主诉 咳嗽三天. Some headings also open ordinary sentences, and need more than a space.
    first = words.split()[0]
    end = match.start("words") + len(first)
    if text[end : end + 1].isspace() and key_of(first) not in _ALSO_VERBS:
        names = headings.names_of(first)
        return _Heading(start, end, names, first) if names else None
    return None


def _within_lines(text: str, headings: Headings) -> Iterator[_Heading]:
    for match in _BRACKETED.finditer(text):
        if names := headings.names_of(match[1]):
            yield _Heading(*match.span(), names, match[1], _BRACKETS_RANK)
    for colon in _COLON.finditer(text):
        end = colon.start()
        backwards = _WORDS_BACKWARDS.match(text[max(end - LONGEST_HEADING, 0) : end][::-1])
        if backwards and (words := _closing_heading(backwards[0][::-1], headings)):
            start = end - len(words)
            numbering = _NUMBERING_BEFORE.search(text, max(start - 6, 0), start)
            start = numbering.start() if numbering else start
            yield _Heading(start, colon.end(), headings.names_of(words), words)


@lru_cache(maxsize=4096)
def _closing_heading(words: str, headings: Headings) -> str:
    """The end of `words` that is a heading. In 肿瘤家族史 none is."""
    for start, char in enumerate(words):
        rest = words[start:]
        if char.isspace() or not headings.names_of(rest):
            continue
        before = words[:start]
        # 、 may end a number (三、诊断), but also an item of a list (否认手术、输血史).
        is_numbered = len(before) < 5 and not before.strip("一二三四五六七八九十、")
        if is_numbered or before[-1].isspace() or key_of(rest) in headings.anywhere:
            return rest
    return ""
