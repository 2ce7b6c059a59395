"""The spellings of a tag: BIO, BIOES, BMES or BILUO, as `B-X`, `B_X` or `X-B`."""

import re
from functools import lru_cache
from typing import NamedTuple

OUTSIDE, UNKNOWN = "O", "-"

_ROLE_FIRST = re.compile(r"(?P<role>[BIMELSU])[-_](?P<label>[^\t]+)", re.IGNORECASE)
_ROLE_LAST = re.compile(r"(?P<label>[^\t]+)[-_](?P<role>[BIMELSU])", re.IGNORECASE)
_SPELLINGS = (_ROLE_FIRST, _ROLE_LAST)
_NEAR_MISS = re.compile(r"[A-Z][-_]\S{0,99}")
_SAME_ROLE = {"M": "I", "L": "E", "U": "S"}


class Tag(NamedTuple):
    role: str  # B, I, E, S, OUTSIDE or UNKNOWN
    label: str = ""


@lru_cache(maxsize=1024)
def is_tag(cell: str) -> bool:
    return len(cell) < 100 and any(_tag(cell, pattern) for pattern in _SPELLINGS)


def is_meant_as_tag(cell: str) -> bool:
    """Also `O-DRUG` and `B-`."""
    return is_tag(cell) or _NEAR_MISS.fullmatch(cell) is not None


def parse_tags(names: set[str]) -> dict[str, Tag | None]:
    """One spelling holds for a whole file, since `B-HBV-S` fits both. None where it fails."""
    pattern = max(_SPELLINGS, key=lambda p: sum(bool(p.fullmatch(name)) for name in names))
    return {name: _tag(name, pattern) for name in names}


def _tag(name: str, pattern: re.Pattern[str]) -> Tag | None:
    if name.upper() in (OUTSIDE, UNKNOWN):
        return Tag(name.upper())
    if match := pattern.fullmatch(name):
        role = match["role"].upper()
        return Tag(_SAME_ROLE.get(role, role), match["label"].strip())
    return None
