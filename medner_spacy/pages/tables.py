"""Tables of formatted numbers, for the terminal, Markdown and the pages alike."""

import re
import unicodedata
from typing import Any, NamedTuple

from markupsafe import Markup

from .theme import label_colour
from .words import FIELD_NAMES, Phrase, joined, label_name

MISSING = "–"
PRECISION, RECALL = Phrase("Precision", "精确率"), Phrase("Recall", "召回率")
GOLD, PREDICTED = Phrase("Gold", "标注"), Phrase("Predicted", "预测")


class Swatch(str):
    """A label. A page adds its colour, and in Chinese its translation: options need the label."""

    def __html__(self) -> Markup:
        label = str(self)
        translated = label_name(label).zh
        name = Phrase(label, label if translated == label else f"{translated} {label}")
        return Markup('<span class="swatch" style="--label:{}">{}</span>').format(
            label_colour(label), name
        )


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]

    def plain(self) -> str:
        return "\n".join("  ".join(row) for row in _aligned([self.header, *self.rows]))

    def markdown(self) -> str:
        cells = [[escape_markdown(cell) for cell in row] for row in (self.header, *self.rows)]
        cells.insert(1, [":--", *["--:"] * (len(self.header) - 1)])
        return "\n".join(f"| {' | '.join(row)} |" for row in _aligned(cells))


def display_width(text: str) -> int:
    """In columns, of which a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def shortened(text: str, most: int) -> str:
    """On one line, cut to `most` characters, and with nothing that a terminal would obey."""
    cut = text if len(text) <= most else f"{text[:most]}…"
    return "".join(char if char.isprintable() else " " for char in cut)


def percent(fraction: float | None) -> str:
    return MISSING if fraction is None else f"{100 * fraction:.1f}"


def interval(bounds: list[float] | None) -> str:
    return MISSING if bounds is None else joined([*map(percent, bounds)], " to ", " 至 ")


def label_table(metrics: dict[str, Any]) -> TextTable:
    def row(name: str, scores: dict[str, float], counts: dict[str, int] | None) -> list[str]:
        sizes = [f"{counts[key]:,}" if counts else MISSING for key in ("gold", "predicted")]
        return [name, *(percent(scores[key]) for key in "prf"), *sizes]

    rows = [
        row(Swatch(label), scores, metrics["counts_per_type"][label])
        for label, scores in metrics["ents_per_type"].items()
    ]
    micro = {key: metrics[f"ents_{key}"] for key in "prf"}
    rows.append(row(Phrase("Micro", "微平均"), micro, metrics["counts"]))
    rows.append(row(Phrase("Macro", "宏平均"), metrics["macro"], None))
    return TextTable([FIELD_NAMES["label"], PRECISION, RECALL, "F1", GOLD, PREDICTED], rows)


def _aligned(rows: list[list[str]]) -> list[list[str]]:
    """The first column holds names and is aligned left; the numbers are aligned right."""
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, column: int) -> str:
        gap = " " * (widths[column] - display_width(cell))
        return gap + cell if column else cell + gap

    return [[padded(cell, column) for column, cell in enumerate(row)] for row in rows]


def escape_markdown(text: str) -> str:
    # An underscore between letters, as in `bilstm_crf`, is plain text already.
    return re.sub(r"[\\`*\[\]<>|&~]|\b_|_\b", r"\\\g<0>", text)
