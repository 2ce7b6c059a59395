"""YEDDA: the text itself with `[@mention#LABEL*]` in it, which may nest. One record a line."""

import re
from collections.abc import Iterator

from ..options import OffsetUnit
from ..records import Claim, Place, Record, Remark
from .lines import lines_of

_SUGGESTED = "[$"
_END = r"#(?P<label>[^#\[\]*\r\n]{1,100})\*\]"
_MARK = re.compile(rf"\[[@$]|{_END}")
_SPAN = re.compile(rf"\[[@$][^\[\r\n]{{1,1000}}?{_END}")


def recognises(text: str) -> bool:
    return _SPAN.search(text) is not None


def read(text: str, name: str) -> Iterator[Record]:
    for number, line in enumerate(lines_of(text), 1):
        if line.strip():
            yield _record(line, Place(name, number))


def _record(line: str, place: Place) -> Record:
    record = Record(place, _MARK.sub("", line), unit=OffsetUnit.CODE_POINTS)
    opened: list[tuple[str, int]] = []
    markup = 0
    for mark in _MARK.finditer(line):
        position = mark.start() - markup
        markup += len(mark[0])
        if not mark["label"]:
            opened.append((mark[0], position))
        elif not opened:
            record.malformed = Remark(place, f"`{mark[0]}` closes no `[@`")
        else:
            opening, start = opened.pop()
            if opening == _SUGGESTED:  # by the tool, and accepted by nobody
                record.unknown.append((start, position))
            else:
                record.claims.append(Claim(start, position, mark["label"].strip()))
    if opened:
        record.malformed = Remark(place, f"`{opened[0][0]}` is never closed by `#LABEL*]`")
    if record.unknown:
        record.note = "suggestions that nobody accepted (`[$`) are unknown, not entities"
    return record
