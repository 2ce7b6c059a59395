"""The forms in which names are compared."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from ..text.folding import fold

# In NEUT% and NEUT#, the sign tells a share from a count.
_NOISE = re.compile(r"[^\w%#+\0]|_")
_ROMAN = re.compile("[\u2160-\u217f]")
_Rewrites = list[tuple[re.Pattern[str], str]]


def _in_letters(numeral: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", numeral[0]).lower()


def name_key(name: str) -> str:
    """Case, width, script, spaces and punctuation do not matter."""
    return _NOISE.sub("", _ROMAN.sub(_in_letters, fold(name)))


def name_keys(names: list[str]) -> list[str]:
    """The same for many, which is several times quicker."""
    return (
        name_key("\0".join(name.replace("\0", "") for name in names)).split("\0") if names else []
    )


@cache
def _wording() -> dict:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text("utf-8"))


@cache
def _optional(kind: str) -> list[re.Pattern[str]]:
    lists = _wording()["optional"]
    # In 左奥硝唑 and 双黄连, the side is part of the name.
    sides = "" if kind == "medicine" else lists["sides"]
    return [re.compile(item) for item in f"{sides} {lists.get(kind, '')}".split()]


@cache
def _rewrites(section: str) -> _Rewrites:
    return [(re.compile(pattern), words) for pattern, words in _wording()[section].items()]


@cache
def _any_rewrite(section: str) -> re.Pattern[str]:
    return re.compile("|".join(_wording()[section]))


def _rewritten(key: str, section: str) -> str:
    if _any_rewrite(section).search(key):
        for pattern, words in _rewrites(section):
            key = pattern.sub(words, key)
    return key


def usual_spelling(key: str) -> str:
    return _rewritten(key, "same")


def table_spelling(key: str) -> str:
    return _rewritten(key, "alike")


@cache
def _qualifier() -> re.Pattern[str]:
    return re.compile("|".join(_wording()["qualifiers"].split()))


def is_qualifier(key: str) -> bool:
    """Whether it has only words such as 3级, 极高危 and 未特指."""
    return not _qualifier().sub("", key)


def site_characters() -> str:
    return _wording()["sites"]


def formal_wording(key: str) -> str:
    return _rewritten(key, "formal")


def plainer_forms(key: str, kind: str) -> Iterator[str]:
    """The key with ever more words left out, such as its side, grade, salt or dosage form."""
    for pattern in _optional(kind):
        plainer = pattern.sub("", key)
        if plainer != key and plainer:
            key = plainer
            yield key


@cache
def _sounds() -> dict[int, str]:
    lines = files(__package__).joinpath("sounds.txt").read_text("utf-8").splitlines()[1:]
    return {ord(char): line[0] for line in lines for char in line}


def sound_key(key: str) -> str:
    """The same for names that are typed with the same pinyin."""
    return key.translate(_sounds())


def is_typing_error(typed: str, meant: str) -> bool:
    """Of two keys that sound the same, whether the first can only be a slip for the second."""
    slips = [(a, b) for a, b in zip(typed, meant, strict=True) if a != b]
    distinct = _wording()["distinct"]
    is_other_thing = any(a in distinct and b in distinct for a, b in slips)
    return len(slips) <= len(typed) // 3 and not is_other_thing
