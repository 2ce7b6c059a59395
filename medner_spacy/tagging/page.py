"""Results as a displaCy page."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from markupsafe import Markup

from ..io.cells import as_text
from ..pages.highlighting import Highlighter, Look
from ..pages.rendering import templates_of
from ..schema.findings import ASSERTIONS, entities_in
from .layout import Layout
from .results import Result

_BROWSER_CHARACTERS = 2_000_000


def write_html(results: Iterable[Result], layout: Layout, path: Path) -> list[str]:
    highlight = Highlighter([])

    def texts() -> Iterator[tuple[int, str, Markup]]:
        for note, findings, _ in results:
            looks = map(_look, findings["confidence"], findings["assertion"])
            by_entity = dict(zip(entities_in(findings), looks, strict=True))
            cells = list(layout.described(note).items())[1:]
            caption = " · ".join(f"{name}: {shown}" for name, v in cells if (shown := as_text(v)))
            yield note.number, caption, highlight(note.text, by_entity, 0, len(note.text))

    page = templates_of(__package__).get_template("tagged.html")
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(page.generate(texts=texts()))
    if layout.survey.characters > _BROWSER_CHARACTERS:
        return ["A browser may fail on a page this long. Tag a sample to HTML instead."]
    return []


def _look(confidence: float | None, assertion: str | None) -> Look:
    state = assertion if assertion and assertion != "present" else ""
    score = "" if confidence is None else f"{confidence:.2f}"
    return Look(state if state in ASSERTIONS else "", f"{state} {score}".strip())
