"""What every reader works on: a note's visible text, and its mentions in order."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from datetime import date
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from ...schema.roles import Role, role_of
from ...text.folding import fold
from ...text.structure.note import Structure
from ...text.structure.rows import Cell

Details: TypeAlias = dict[str, Any]

# How many stretches of text each reader remembers its answer for.
REMEMBERED = 2**14
FINDINGS = frozenset([Role.SYMPTOM, Role.FINDING, Role.DIAGNOSIS])
# What stands between the items of a list.
JOINER = r"(?:[、+/&]|以及|[及和与或]|联合)"


class Mention:
    """`index` is its place among the note's mentions, and `label` is folded.

    `Passage` sets the fields, in half the time that an `__init__` would take.
    """

    __slots__ = ("details", "end", "index", "label", "role", "start")
    index: int
    start: int
    end: int
    label: str
    role: Role | None
    details: Details


class Passage:
    """`text` is `written` folded, and has the same offsets."""

    def __init__(
        self,
        structure: Structure,
        starts: list[int],
        ends: list[int],
        labels: list[str],
        written_on: date | None,
    ) -> None:
        self.structure, self.written_on, self._starts = structure, written_on, starts
        self.written, self.text = structure.text, fold(structure.text)
        self.has_tables = "\n" in self.text and bool(structure.tables)
        self.mentions: list[Mention] = []
        self.by_role: defaultdict[Role | None, list[Mention]] = defaultdict(list)
        for index, label in enumerate(labels):
            mention = Mention()
            mention.index, mention.start, mention.end = index, starts[index], ends[index]
            mention.label, mention.role = _meaning_of(label)
            mention.details = {}
            self.mentions.append(mention)
            self.by_role[mention.role].append(mention)

    def name_of(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def before(self, position: int, length: int) -> str:
        return self.text[position - length if position > length else 0 : position]

    def index_from(self, position: int) -> int:
        """The index of the first mention that starts at or after a position."""
        return bisect_left(self._starts, position)

    def is_in_mention(self, position: int) -> bool:
        index = bisect_right(self._starts, position) - 1
        return index >= 0 and position < self.mentions[index].end

    def sentence_end(self, position: int) -> int:
        return self.structure.sentence_around(position, position + 1)[1]

    def row_of(self, mention: Mention) -> list[Cell]:
        """The table row that a mention stands in, or no cells."""
        index = bisect_right(self._row_starts, mention.start) - 1
        return self._rows[index] if index >= 0 and mention.start < self._rows[index][-1].end else []

    @cached_property
    def _rows(self) -> list[list[Cell]]:
        return [row for table in self.structure.tables for row in table.rows]

    @cached_property
    def _row_starts(self) -> list[int]:
        return [row[0].start for row in self._rows]


@lru_cache(maxsize=1024)
def _meaning_of(label: str) -> tuple[str, Role | None]:
    return fold(label), role_of(label)
