"""All the parts of one note, most of them found only when first asked for."""

import re
from bisect import bisect_right
from functools import cached_property

from .boxes import Box, find_boxes
from .fields import FormField, find_fields
from .headings import Headings
from .rows import TextTable, find_tables
from .sections import NUMBERING, find_sections, heading_opens
from .sentences import sentence_starts
from .turns import Turn, find_turns, speaker_opens
from .visible import Visible

CONTEXT_CHARACTERS = 120
_LIST_MARK = re.compile(rf"{NUMBERING}|[-*•·]\s|[●◆■▲★※□☐☑☒|]")


class Structure:
    """Every part's offsets are into `text`. `visible` converts them from and to the original's."""

    def __init__(self, original: str, column: str, headings: Headings) -> None:
        self.column, self.headings = column, headings
        self.visible = Visible(original, self._opens_block)
        self.text = self.visible.text
        self.sections = find_sections(self.text, column, headings)

    def _opens_block(self, line: str) -> bool:
        return bool(
            _LIST_MARK.match(line)
            or heading_opens(line, self.headings)
            or speaker_opens(line, self.headings)
        )

    @cached_property
    def sentence_starts(self) -> list[int]:
        starts = sentence_starts(self.text)
        if not self.sections:
            return starts
        first = len(self.text) - len(self.text.lstrip())
        return sorted({*starts, *(s.start for s in self.sections if s.start > first)})

    @cached_property
    def fields(self) -> list[FormField]:
        return find_fields(self.text)

    @cached_property
    def boxes(self) -> list[Box]:
        return find_boxes(self.text)

    @cached_property
    def tables(self) -> list[TextTable]:
        return find_tables(self.text, self.headings) if "\n" in self.text.strip() else []

    @cached_property
    def turns(self) -> list[Turn]:
        return find_turns(self.text, self.headings)

    def sentence_around(self, start: int, end: int) -> tuple[int, int]:
        """The bounds of the sentence that holds a stretch, or of all that it touches."""
        starts = self.sentence_starts
        first, past = bisect_right(starts, start) - 1, bisect_right(starts, max(start, end - 1))
        return starts[first] if starts else 0, starts[past] if past < len(starts) else len(
            self.text
        )

    def context(self, start: int, end: int) -> str:
        """A stretch's sentence on one line. A long one is cut around the stretch."""
        first, last = self.sentence_around(start, end)
        room = max(CONTEXT_CHARACTERS - (end - start), 0)
        left = max(first, min(start - room // 2, last - (end - start) - room))
        right = min(last, left + (end - start) + room)
        words = " ".join(self.text[left:right].split())
        return "…" * (left > first) + words + "…" * (right < last)
