"""The turns of a dialogue."""

import re
from typing import NamedTuple

from .headings import Headings, key_of

# 医生：, [10:32] 张医生：, 患者（女）： and 【医生】.
_SPEAKER = r"""
    (?: [【\[] (?P<bracketed>[^\W\d]{1,6}) [】\]] [:：]?
      | (?P<name>[^\W\d]{1,6}+) [0-9]{0,2} (?:\ ?[(（][^\n()（）]{1,20}[)）])? (?:\ [0-9:]{4,8})?
        \ ?[:：] )
    """
_OPENING = re.compile(_SPEAKER, re.VERBOSE)
_LABEL = re.compile(rf"[\s。？！?!\]]{_SPEAKER}", re.VERBOSE)


class Turn(NamedTuple):
    """The speaker's label runs from `start` to `body`. `role` is one of SPEAKER_ROLES."""

    start: int
    body: int
    end: int
    role: str


def find_turns(text: str, headings: Headings) -> list[Turn]:
    """None unless both sides speak, since 医生：张某 may be a signature."""
    if sum(map(text.count, "：:【[")) < 2:
        return []
    # A label is found with the character before it, so the offsets are one too high.
    found = _LABEL.finditer(f"\n{text}")
    labels = [(label, role) for label in found if (role := _role(label, headings))]
    if len({role for _, role in labels}) < 2:
        return []
    ends = [label.start() for label, _ in labels[1:]] + [len(text)]
    return [
        Turn(label.start(), label.end() - 1, end, role)
        for (label, role), end in zip(labels, ends, strict=True)
    ]


def speaker_opens(line: str, headings: Headings) -> bool:
    label = _OPENING.match(line)
    return bool(label and _role(label, headings))


def _role(label: re.Match[str], headings: Headings) -> str | None:
    name = key_of(label["bracketed"] or label["name"])
    # A title may follow a surname.
    titled = headings.speakers.get(name[-2:]) if len(name) in (3, 4) else None
    return headings.speakers.get(name) or (titled if titled == "clinician" else None)
