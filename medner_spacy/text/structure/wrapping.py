"""Telling the line breaks that only wrap a paragraph from those that the writer meant."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from .markup import FORCED_BREAK, Edit

# In characters. A narrow margin is believed only where several lines end exactly at it.
_NARROWEST, _NARROWEST_GUESS, _WIDEST_GUESS = 10, 17, 64
_CHARACTERS_A_CLAUSE = 45
_FULL_STOPS = "。！？!?；;：:"
_CANNOT_END = re.compile(
    "(?:[、，,（(“《或与]|(?<![未触闻扪可普累涉])及|[，,。；](?:[无伴]|否认|不伴|未见))$"
)
_CANNOT_START = "、，,。；）)”》"
_DANGLING = re.compile(
    "(?:[无無否未不没沒伴及和与與或的于於予因为為]|[患伴]有|未见|出现|(?<![:：])否认)$"
)
_COMPLAINT = re.compile(
    r"[^\W\d]{2,8}?[0-9一二两三四五六七八九十半数]+[余多个]?(?:[天日周月年]|小时)"
)
_PUNCTUATION = re.compile("[，。、；,;]")
_TABULAR = re.compile(r"[\t|│□☐☑☒]|\S {2,}\S+ {2,}\S|,[0-9.]+,")
_FIELD = re.compile(r"[^\s，。、；,;：:]{1,12}[：:]")
_MOVED_WHOLE = re.compile("^[!-~]*"), re.compile(r"^\S*")


class _Line(NamedTuple):
    start: int
    text: str  # without its line break
    words: str  # and without white space at its edges


class _Margin(NamedTuple):
    width: int
    measure: Callable[[str], int]
    slack: int
    is_sure: bool

    def room(self, line: _Line) -> int:
        """What is left of the width. Padding does not fill a line, but a few spaces can."""
        unpadded = line.text.rstrip()
        return self.width - self.measure(
            line.text if len(line.text) - len(unpadded) < 4 else unpadded
        )


def soft_breaks(text: str, opens_block: Callable[[str], bool]) -> list[Edit]:
    """`opens_block` tells whether a line starts with a heading, a speaker or a list's mark."""
    lines, start = [], 0
    for raw in text.replace(FORCED_BREAK, "\n").split("\n"):
        lines.append(_Line(start, raw.removesuffix("\r"), raw.strip()))
        start += len(raw) + 1
    pairs = [
        (line, after)
        for line, after in pairwise(lines)
        if line.words and after.words and text[after.start - 1] == "\n"
    ]
    if not any(len(line.text) >= _NARROWEST or _must_go_on(line, after) for line, after in pairs):
        return []
    pairs = [(line, after) for line, after in pairs if not opens_block(after.words)]
    margin = _margin([line for line, after in pairs if _is_cut_short(line, after)], lines)
    if margin and margin.is_sure:
        joints = [_joint_at_margin(line, after, margin) for line, after in pairs]
    else:
        joints = ["" if _runs_on(line, after, margin) else None for line, after in pairs]
    soft = [(*pair, joint) for pair, joint in zip(pairs, joints, strict=True) if joint is not None]
    # Spaces beyond those that every continued line has belong to the text.
    indent = min((len(after.text) - len(after.text.lstrip()) for _, after, _ in soft), default=0)
    return [
        Edit(line.start + len(line.text), after.start + indent, joint)
        for line, after, joint in soft
    ]


def _must_go_on(line: _Line, after: _Line) -> bool:
    is_open = _CANNOT_END.search(line.words[-3:]) or after.words[0] in _CANNOT_START
    return bool(is_open) and not _TABULAR.search(line.words)


def _is_cut_short(line: _Line, after: _Line) -> bool:
    """Whether the line may have met a margin, since it stops in the middle of a sentence."""
    return (
        len(line.text) >= _NARROWEST
        and line.words[-1] not in _FULL_STOPS
        and not _TABULAR.search(line.words)
        and not (_FIELD.match(after.words) and _FIELD.match(line.words))
    )


def _columns(text: str) -> int:
    """A Chinese character is two columns wide."""
    return len(text.encode("gbk", "replace"))


def _margin(cut: list[_Line], lines: list[_Line]) -> _Margin | None:
    """The width that most of the `cut` lines share, in characters or columns."""
    if not cut:
        return None
    guesses = [_best_width(cut, len, 1), _best_width(cut, _columns, 2)]
    _, margin = max(guesses, key=lambda guess: guess[0])
    full = [line.words for line in cut if abs(margin.room(line)) <= margin.slack]
    prose = "".join(full)
    if not margin.is_sure and len(prose) < _NARROWEST_GUESS * len(full):
        return None
    # A list of drugs or results may have lines of one length too.
    clauses = len(_PUNCTUATION.findall(prose)) + sum(line.words.endswith("。") for line in lines)
    if not full or clauses * _CHARACTERS_A_CLAUSE < len(prose):
        return None
    too_long = sum(
        margin.room(line) < -margin.slack and not _TABULAR.search(line.words) for line in lines
    )
    return margin if 3 * too_long < len(full) else None


def _best_width(
    cut: list[_Line], measure: Callable[[str], int], unit: int
) -> tuple[tuple[int, int], _Margin]:
    """How well the best width is supported, and that width. `unit` is one Chinese character."""
    counts = Counter(measure(line.text) for line in cut)

    def slack(width: int) -> int:
        return min(2 * unit + width // 20, 10)

    def support(width: int) -> tuple[int, int]:
        near = range(width - slack(width), width + slack(width) + 1)
        return sum(counts.get(size, 0) for size in near), counts[width]

    width = max(counts, key=lambda width: (*support(width), width))
    near, exact = support(width)
    is_sure = exact >= 3 or near >= 5 or (exact == 2 and width >= _NARROWEST_GUESS * unit)
    return (near, exact), _Margin(width, measure, slack(width), is_sure)


def _runs_on(line: _Line, after: _Line, margin: _Margin | None) -> bool:
    """Where the margin is unknown, or only a guess, the words must show it."""
    dangles = bool(_DANGLING.search(line.words[-3:]))
    if _FIELD.match(after.words) and not dangles:
        return False
    if _must_go_on(line, after):
        return True
    if margin is None or abs(margin.room(line)) > margin.slack:
        return False
    # Lines that are meant as lines seldom have a full stop, and 咳嗽三天 opens a statement.
    is_prose = "。" in after.words and not _COMPLAINT.match(after.words)
    is_prose = is_prose and len(line.text) <= _WIDEST_GUESS and bool(_PUNCTUATION.search(line.text))
    return (dangles or is_prose) and _is_cut_short(line, after)


def _joint_at_margin(line: _Line, after: _Line, margin: _Margin) -> str | None:
    """What a soft break stands for: nothing, or the space that it replaced. None if it is real."""
    room, ends_sentence = margin.room(line), line.words[-1] in _FULL_STOPS
    if _must_go_on(line, after):
        return ""
    if room < -margin.slack or (room and _TABULAR.search(line.words)):
        return None
    if ends_sentence:
        return "" if room <= 1 and not after.text.startswith(("\u3000", "  ")) else None
    # A Latin word or a number moves to the next line whole, and so may all up to a space.
    latin, spaced = (margin.measure(word.findall(after.words)[0]) for word in _MOVED_WHOLE)
    if line.words.endswith("-") and (room <= spaced or room <= margin.slack + latin):
        return ""
    if room > 0 and latin and line.text[-1].isascii() and room <= margin.slack + spaced:
        return " "
    if room <= margin.slack + latin:
        return ""
    return " " if room <= spaced < len(after.words) else None
