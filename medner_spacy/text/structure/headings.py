"""The words that head sections, table columns and turns: reading, checking and combining files."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from ...util.errors import MednerError
from ..folding import fold

LONGEST_HEADING = 24
COLUMN_ROLES = ("item", "result", "reference", "unit", "flag", "other")
SPEAKER_ROLES = ("clinician", "patient")
_ROLES = {"sections": None, "columns": COLUMN_ROLES, "speakers": SPEAKER_ROLES}
_JOINER = re.compile("以及|[及与和、/&+]")
_SHORTEST_PART_OF_A_COLUMN = 3


def key_of(words: str) -> str:
    return "".join(fold(words).split())


class Headings:
    """Each table is keyed by `key_of` a word. Later files win."""

    def __init__(self, sources: Iterable[str]) -> None:
        self.sections: dict[str, str] = {}
        self.columns: dict[str, str] = {}
        self.speakers: dict[str, str] = {}
        self.anywhere: tuple[str, ...] = ()
        for source in sources:
            self._add(parse_headings(source, "headings"))
        self.names_of = lru_cache(maxsize=4096)(self._names_of)
        self.names_of_column = lru_cache(maxsize=256)(self._names_of_column)

    def _add(self, file: dict[str, Any]) -> None:
        for word in file.get("remove", []):
            tables = (self.sections, self.columns, self.speakers)
            if not any([table.pop(key_of(word), None) for table in tables]):  # noqa: C419
                raise MednerError(f"remove: there is no heading {word!r}.")
        for name, words in file.get("sections", {}).items():
            self.sections.update(dict.fromkeys(map(key_of, [name, *words]), name))
        for table, part in ((self.columns, "columns"), (self.speakers, "speakers")):
            for role, words in file.get(part, {}).items():
                table.update(dict.fromkeys(map(key_of, words), role))
        self.anywhere += tuple(map(key_of, file.get("anywhere", [])))

    def _names_of(self, words: str) -> tuple[str, ...]:
        """The standard names: none if the words are no heading, and several for 既往及家族史."""
        key = key_of(words)
        if key in self.sections:
            return (self.sections[key],)
        parts = _JOINER.split(key)
        names = [self.sections.get(part) or self.sections.get(f"{part}史", "") for part in parts]
        return tuple(dict.fromkeys(names)) if len(parts) > 1 and all(names) else ()

    def _names_of_column(self, column: str) -> tuple[str, ...]:
        """A column's name may have more in it, as in 入院记录_既往史 and 家族史（描述）."""
        key = key_of(column)
        parts = [re.sub("[_-]", "", key), *reversed(re.split(r"[\W\d_]+", key))]
        if names := next(filter(None, map(self.names_of, [key, *parts])), None):
            return names
        inside = [
            heading
            for heading in self.sections
            if len(heading) >= _SHORTEST_PART_OF_A_COLUMN
            and not heading.isascii()
            and heading in key
        ]
        return (self.sections[max(inside, key=len)],) if inside else ()


def parse_headings(source: str, name: str) -> dict[str, Any]:
    """The file's settings, with words as lists. `name` is for errors."""
    try:
        file = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        advice = 'A Chinese name before = needs quotes, as in "主诉".'
        raise MednerError(f"{name}: not valid TOML: {error}. {advice}") from None
    for setting, value in file.items():
        if setting in ("remove", "anywhere"):
            file[setting] = _words(value, f"{name}: {setting}")
        elif setting in _ROLES and isinstance(value, dict):
            roles = _ROLES[setting]
            for key, words in value.items():
                if roles and key not in roles:
                    raise MednerError(f"{name}: {setting}.{key}: choose from {', '.join(roles)}.")
                value[key] = _words(words, f"{name}: {setting}.{key}")
                _words([key], f"{name}: {setting}")
        else:
            raise MednerError(
                f"{name}: {setting}: No such setting. There are remove and anywhere, and the "
                f"tables [sections], [columns] and [speakers]."
            )
    return file


def _words(value: object, where: str) -> list[str]:
    words = value.split() if isinstance(value, str) else value
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise MednerError(f"{where}: give words in quotes, parted by spaces.")
    if not all(0 < len(key_of(word)) <= LONGEST_HEADING for word in words):
        raise MednerError(f"{where}: a heading has from 1 to {LONGEST_HEADING} characters.")
    return words


@cache
def shipped_headings() -> str:
    return files(__package__).joinpath("headings.toml").read_text("utf-8")


@lru_cache(maxsize=8)
def headings_of(sources: tuple[str, ...]) -> Headings:
    return Headings(sources)
