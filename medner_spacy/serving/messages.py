"""The commands' errors and notices as the page gives them: in both languages, without options."""

import re
import tomllib
from importlib.resources import files
from typing import NamedTuple

_WORDING = tomllib.loads(files(__package__).joinpath("messages.toml").read_text("utf-8"))
_PLACE = re.compile(r"(.*?)(?:, sheet (.*?))?(?:, (?:row|line) (\d+))?", re.DOTALL)


class Message(NamedTuple):
    """Those that differ only in their places and numbers are of one `kind`."""

    kind: str
    en: str
    zh: str


def reworded(message: str) -> Message:
    for kind, wording in _WORDING.items():
        if match := re.fullmatch(wording["pattern"], message, re.DOTALL):
            english, chinese = match.groupdict(), match.groupdict()
            if "place" in english:
                chinese["place"] = _chinese_place(match["place"])
            if "reason" in english:
                _, english["reason"], chinese["reason"] = reworded(match["reason"])
            en = wording["en"].format_map(english) if "en" in wording else message
            return Message(kind, en, wording["zh"].format_map(chinese))
    return Message("other", message, f"程序的英文提示：{message}")


def _chinese_place(place: str) -> str:
    match = _PLACE.fullmatch(place)
    assert match, "every part of the pattern is optional"
    file, sheet, row = match.groups()
    return file + (f" 工作表“{sheet}”" if sheet else "") + (f" 第 {row} 行" if row else "")
