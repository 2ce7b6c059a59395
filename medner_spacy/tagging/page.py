"""Results as a page: each note with its highlights, and its findings for the page's tables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from ..io.cells import as_text
from ..io.tagged_columns import RECORD, SOURCE
from ..pages.captions import ids_first, is_id_column
from ..pages.highlighting import Look, highlight
from ..pages.rendering import templates_of
from ..pages.tables import shortened
from ..pages.words import ASSERTION_NAMES, say
from ..schema.details import DETAILS
from ..schema.findings import Findings, entities_in
from ..schema.notes import COLUMN
from .layout import Layout
from .results import Result

# A browser takes too long over more than any one of these.
MOST_NOTES, MOST_CHARACTERS, MOST_FINDINGS = 10_000, 2_000_000, 100_000
_MOST_CELLS = 30
_CELL_CHARACTERS, _ID_CHARACTERS = 40, 200
# The highlights show these.
_NOT_TABULATED = ("start", "end", "context")


class _ShownNote(NamedTuple):
    number: int
    cells: list[tuple[str, str]]
    markup: Markup
    rows: list[list[Any]]


class _Contents:
    """The first notes, up to the limits, and what the page's legend and filters say of them."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._characters = layout, 0
        self.notes: list[_ShownNote] = []
        self.fields: list[str] = []
        self.labels: Counter[str] = Counter()
        self.assertions: Counter[str | None] = Counter()

    @property
    def is_full(self) -> bool:
        return (
            len(self.notes) >= MOST_NOTES
            or self._characters >= MOST_CHARACTERS
            or self.labels.total() >= MOST_FINDINGS
        )

    def add(self, result: Result) -> None:
        note, findings, _ = result
        self._characters += len(note.text)
        self.labels.update(findings["label"])
        self.assertions.update(findings["assertion"])
        self.fields = [name for name in findings if name not in _NOT_TABULATED]
        states = (state if state in ASSERTION_NAMES else "" for state in findings["assertion"])
        looks = (Look(state, row=row) for row, state in enumerate(states))
        by_entity = dict(zip(entities_in(findings), looks, strict=True))
        markup = highlight(note.text, by_entity, 0, len(note.text))
        cells = _caption(self._layout.described(note))
        self.notes.append(_ShownNote(note.number, cells, markup, [*_rows(findings, self.fields)]))


def write_html(results: Iterable[Result], layout: Layout, path: Path) -> list[str]:
    contents, total = _Contents(layout), 0
    for result in results:
        total += 1
        if not contents.is_full:
            contents.add(result)
    cut = say(
        "The page shows only the first {0:,} of {1:,} texts, as a browser cannot hold them all. "
        "For every finding, tag to .xlsx or .csv.",
        "浏览器容纳不下全部 {1:,} 条文本，本页只显示前 {0:,} 条。"
        "如需全部结果，请输出为 .xlsx 或 .csv。",
        len(contents.notes),
        total,
    )
    warnings = [cut] if total > len(contents.notes) else []
    page = templates_of(__package__).get_template("tagged.html")
    parts = page.generate(
        contents=contents,
        warnings=warnings,
        inputs=[source.name for source in layout.survey.sources_read],
        details=[field.name for field in DETAILS.fields],
    )
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(parts)
    return [warning.en for warning in warnings]


def _caption(described: dict[str, Any]) -> list[tuple[str, str]]:
    """Each cell is cut by itself, so that a long one crowds out no other."""
    cells = {name: as_text(value) for name, value in described.items() if name != RECORD}
    column = [(COLUMN, cells.pop(COLUMN))] if cells.get(COLUMN) else []
    caption = []
    for name, value in [*ids_first(cells)[:_MOST_CELLS], *column]:
        most = _ID_CHARACTERS if name == SOURCE or is_id_column(name) else _CELL_CHARACTERS
        caption.append((shortened(name, _CELL_CHARACTERS), shortened(value, most)))
    return caption


def _rows(findings: Findings, fields: list[str]) -> Iterator[list[Any]]:
    """Without the empty cells at a row's end, which are most of them."""
    columns = {name: findings[name] for name in fields}
    columns["confidence"] = [x and round(x, 2) for x in findings["confidence"]]
    for cells in zip(*columns.values(), strict=True):
        row = [_short(cell) for cell in cells]
        while row and row[-1] == "":
            row.pop()
        yield row


def _short(cell: Any) -> str:
    return f"{cell:.10g}" if isinstance(cell, float) else as_text(cell)
