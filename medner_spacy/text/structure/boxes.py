"""Tick boxes, each with the label that it belongs to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TICKS, _CROSSES = "√✓✔∨", "×✗✘"
_FILLED, _EMPTY = "☑☒⊠▣■✅●◉⊙", "□☐⬜▢❌○◯"
_OPPOSITES = {
    **dict.fromkeys("○◯", "●◉⊙"),
    **dict.fromkeys("●⊙", "○◯"),
    "■": "□☐",
    **dict.fromkeys(_CROSSES, _TICKS),
}
_NUMERALS = "0-9０-９一二两三四五六七八九十"
_LONGEST_LABEL = 40
# Not the zeros of 二○○八, the times of 3×4, or the mask of 王××.
_BOX = re.compile(
    rf"""
    [{_TICKS}{_CROSSES}{_FILLED}{_EMPTY}(（\[【]
    (?: (?<=[(（\[【]) (?: \ ?[{_TICKS}{_CROSSES}]\ ? | (?<=\[)[xX] | [ \u3000]{{0,3}} ) [)）\]】]
      | (?<=[□☐]) [{_TICKS}]?
      | (?<=[{_TICKS}]) [□☐]?
      | (?<=[{_FILLED}{_EMPTY}]) (?<![{_NUMERALS}○]○) \ufe0f?
      | (?<=[{_CROSSES}]) (?<!××) (?!×|\ ?[{_NUMERALS}])
    )
    """,
    re.VERBOSE,
)
_IS_TICKED = re.compile(f"[{_TICKS}{_FILLED}xX]")
_LABEL = re.compile(r"[^\S\n]*+([^\s，,。；;:：?？|│/]*)")
_NEW_GROUP = re.compile("[\n。:：?？]")


class Box(NamedTuple):
    start: int
    end: int
    label_start: int
    label_end: int
    is_ticked: bool


def find_boxes(text: str) -> list[Box]:
    """In text order."""
    marks = list(_BOX.finditer(text))
    if not marks:
        return []
    signs = {char for mark in marks for char in mark[0]}
    marks = [mark for mark in marks if _has_its_opposite(mark[0], signs)]
    if not any(_IS_TICKED.search(mark[0]) for mark in marks):
        squares = sum(mark[0] in "□☐" for mark in marks)
        marks = [mark for mark in marks if _is_box_without_ticks(mark, squares)]
    return [box for group in _groups(text, marks) for box in _labelled(text, group)]


def _has_its_opposite(sign: str, signs: set[str]) -> bool:
    """Some signs are also bullets or a times sign, and are boxes only beside their opposites."""
    opposites = _OPPOSITES.get(sign[0])
    return opposites is None or not signs.isdisjoint(opposites)


def _is_box_without_ticks(mark: re.Match[str], squares: int) -> bool:
    """Empty brackets are then only brackets, and a square in a word is a lost character."""
    sign, before = mark[0], mark.string[max(mark.start() - 1, 0) : mark.start()]
    if sign in "□☐":
        return not before.isalnum() or squares > 1
    return sign[0] not in "(（[【" or bool(sign[1:-1].strip())


def _groups(text: str, marks: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    group: list[re.Match[str]] = []
    for mark in marks:
        if group and _NEW_GROUP.search(text, group[-1].end(), mark.start()):
            yield group
            group = []
        group.append(mark)
    if group:
        yield group


def _labelled(text: str, group: list[re.Match[str]]) -> Iterator[Box]:
    """The boxes of one question all stand before their labels, or all after them."""
    floors = [0, *(mark.end() for mark in group[:-1])]
    limits = [*(mark.start() for mark in group[1:]), len(text)]
    befores = [_label_before(text, m.start(), at) for m, at in zip(group, floors, strict=True)]
    afters = [_label_after(text, m.end(), at) for m, at in zip(group, limits, strict=True)]
    first, last = group[0], group[-1]
    has_before, has_after = befores[0][0] < befores[0][1], afters[-1][0] < afters[-1][1]
    # With words on both sides, the closer ones are the label. Brackets mostly follow theirs.
    gap_before, gap_after = first.start() - befores[0][1], afters[-1][0] - last.end()
    is_closer = gap_before < gap_after or (gap_before == gap_after and first[0][0] in "(（")
    labels = befores if has_before and (not has_after or is_closer) else afters
    for mark, label in zip(group, labels, strict=True):
        yield Box(*mark.span(), *label, bool(_IS_TICKED.search(mark[0])))


def _label_after(text: str, start: int, limit: int) -> tuple[int, int]:
    label = _LABEL.match(text, start, min(limit, start + _LONGEST_LABEL))
    return (
        (label.start(1), label.start(1) + len(label[1].rstrip("、"))) if label else (start, start)
    )


def _label_before(text: str, end: int, floor: int) -> tuple[int, int]:
    backwards = text[max(floor, end - _LONGEST_LABEL) : end][::-1]
    gap, length = _label_after(backwards, 0, len(backwards))
    return end - length, end - gap
