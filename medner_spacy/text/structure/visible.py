"""A text as a reader sees it, and the way back to the offsets of the original."""

import re
from collections.abc import Callable

import numpy as np

from .markup import FORCED_BREAK, Edit, find_markup
from .wrapping import soft_breaks

Stretches = list[tuple[int, int]]

_OTHER_LINE_BREAK = re.compile("[\r\x0b\x0c\x85\u2028](?<!\r(?=\n))")


class Visible:
    """`text` lacks markup and soft line breaks. Its lines end in \\n, and table cells in \\t.

    `hidden` and `breaks` are stretches of the original.
    """

    def __init__(self, original: str, opens_block: Callable[[str], bool]) -> None:
        self.original_length = len(original)
        self.hidden: Stretches = []
        self.breaks: Stretches = []
        # The original offset of each visible character, and of the end. None if they are the same.
        self._origins: np.ndarray | None = None
        self.text = _OTHER_LINE_BREAK.sub("\n", original)
        if markup := find_markup(self.text):
            self._apply(markup)
            self.breaks = [edit[:2] for edit in markup if edit.is_break]
            self.hidden = [edit[:2] for edit in markup if not edit.is_break]
        if "\n" in self.text.strip() and (soft := soft_breaks(self.text, opens_block)):
            # One that stands for a space is white space already.
            edges = [(start, end - 1) for start, end, shown in soft if not shown]
            originals = self.to_original(np.array(edges, np.int64)).tolist()
            self.hidden += [(first, last + 1) for first, last in originals]
            self._apply(soft)
        if self.hidden:
            self.hidden = _merged(self.hidden)
        self.text = self.text.replace(FORCED_BREAK, "\n")

    def _apply(self, edits: list[Edit]) -> None:
        parts: list[str] = []
        position = 0
        copies = np.ones(len(self.text) + 1, np.int64)
        for start, end, shown in edits:
            parts += self.text[position:start], shown
            copies[start:end] = 0
            copies[start] = len(shown)
            position = end
        origins = np.arange(len(copies)) if self._origins is None else self._origins
        self._origins = origins.repeat(copies)
        self.text = "".join(parts) + self.text[position:]

    def to_original(self, offsets: np.ndarray) -> np.ndarray:
        """Where the characters at these offsets are. Convert an end by its last character."""
        return offsets if self._origins is None else self._origins[offsets]

    def from_original(self, offsets: np.ndarray) -> np.ndarray:
        """For starts and ends alike."""
        return offsets if self._origins is None else self._origins.searchsorted(offsets)


def _merged(stretches: Stretches) -> Stretches:
    merged: Stretches = []
    for start, end in sorted(stretches):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
