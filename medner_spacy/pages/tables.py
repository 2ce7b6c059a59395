"""Tables of formatted numbers, for the terminal, Markdown and the pages alike."""

import re
import unicodedata
from typing import Any, NamedTuple

MISSING = "–"


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]

    def plain(self) -> str:
        return "\n".join("  ".join(row) for row in _aligned([self.header, *self.rows]))

    def markdown(self) -> str:
        cells = [[_escape_markdown(cell) for cell in row] for row in (self.header, *self.rows)]
        cells.insert(1, [":--", *["--:"] * (len(self.header) - 1)])
        return "\n".join(f"| {' | '.join(row)} |" for row in _aligned(cells))


def display_width(text: str) -> int:
    """In columns, of which a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def percent(fraction: float | None) -> str:
    return MISSING if fraction is None else f"{100 * fraction:.1f}"


def interval(bounds: list[float] | None) -> str:
    return MISSING if bounds is None else " to ".join(map(percent, bounds))


def label_table(metrics: dict[str, Any]) -> TextTable:
    def row(name: str, scores: dict[str, float], counts: dict[str, int] | None) -> list[str]:
        sizes = [f"{counts[key]:,}" if counts else MISSING for key in ("gold", "predicted")]
        return [name, *(percent(scores[key]) for key in "prf"), *sizes]

    rows = [
        row(label, scores, metrics["counts_per_type"][label])
        for label, scores in metrics["ents_per_type"].items()
    ]
    micro = {key: metrics[f"ents_{key}"] for key in "prf"}
    rows += [row("Micro", micro, metrics["counts"]), row("Macro", metrics["macro"], None)]
    return TextTable(["Label", "Precision", "Recall", "F1", "Gold", "Predicted"], rows)


def _aligned(rows: list[list[str]]) -> list[list[str]]:
    """The first column holds names and is aligned left; the numbers are aligned right."""
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, column: int) -> str:
        gap = " " * (widths[column] - display_width(cell))
        return gap + cell if column else cell + gap

    return [[padded(cell, column) for column, cell in enumerate(row)] for row in rows]


def _escape_markdown(text: str) -> str:
    # An underscore between letters, as in `bilstm_crf`, is plain text already.
    return re.sub(r"[\\`*\[\]<>|&~]|\b_|_\b", r"\\\g<0>", text)
