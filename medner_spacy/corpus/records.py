"""What a file claims (`Record`), and what is left once its offsets are proved (`Annotated`)."""

import re
import unicodedata
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from ..schema.gold import Entity
from ..util.errors import MednerError
from .options import OffsetUnit

Stretch = tuple[int, int]

_SPLIT_NAME = re.compile(r"(?<![a-z])(train|dev|test|training|val|valid|validation)(?![a-z])")


class Place(NamedTuple):
    file: str
    line: int = 0
    # A DocBin has no lines, and minified JSON has all its records on one.
    record: int = 0

    def __str__(self) -> str:
        line = f", line {self.line}" if self.line else ""
        record = f", record {self.record}" if self.record else ""
        return f"{self.file}{line}{record}"

    def error(self, problem: str) -> MednerError:
        return MednerError(f"{self}: {problem}")


class Remark(NamedTuple):
    place: Place
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


class Claim(NamedTuple):
    """A span as its file gives it, in a convention not yet known."""

    start: int
    end: int | None  # None where the mention's length gives the end
    label: str
    mention: str | None = None
    line: int = 0  # where it is not the record's line
    gaps: tuple[Stretch, ...] = ()  # between the fragments of a brat span
    repair: str = ""  # what the reader had to put right


class LeftOut(StrEnum):
    NOT_ANNOTATED = "not annotated"
    ONLY_PREDICTED = "it has predictions and no annotation"
    SKIPPED = "skipped by the annotator"
    REJECTED = "rejected by the annotator"
    SUPERSEDED = "the task has a later or a ground-truth annotation"
    UNCHANGED = "it has the model's guesses, unchanged"
    OTHER_MEMBER = "no member that --member names has worked on it"
    UNTOUCHED = "it has no span, like a text that nobody opened"


@dataclass(slots=True)
class Record:
    place: Place
    text: str
    claims: list[Claim] = field(default_factory=list)
    patient: str | None = None
    left_out: LeftOut | None = None
    unit: OffsetUnit | None = None  # where the format leaves no doubt
    unknown: list[Stretch] = field(default_factory=list)
    marked: frozenset[str] | None = None
    note: str = ""
    malformed: Remark | None = None  # the first line of it that cannot be read
    is_guessed: bool = False  # its spans are a model's
    task_id: str | None = None  # Doccano's number for the text
    guesses: list[Claim] | None = None  # the model's spans that it went to Doccano with


@dataclass(slots=True)
class Annotated:
    """A text with sorted entities in code points. An entity overrules an unknown stretch."""

    place: Place
    text: str
    entities: list[Entity]
    unknown: list[Stretch] = field(default_factory=list)
    marked: frozenset[str] | None = None
    patient: str | None = None
    is_guessed: bool = False
    record_id: str | None = None


@lru_cache(maxsize=1024)
def label_key(label: str) -> str:
    """Spellings of a label that differ only in case or width have one key."""
    return unicodedata.normalize("NFKC", label).casefold()


def split_named_in(name: str) -> str | None:
    """The last word in a path that says train, dev or test."""
    words = _SPLIT_NAME.findall(name.lower())
    return words[-1] if words else None


def without_spaces(text: str) -> str:
    """The form in which two texts count as the same: formats differ in the spaces they keep."""
    return "".join(text.split())
