"""Writing whole texts with their entities: a DocBin, or a displaCy page."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from markupsafe import Markup

from ..corpus.docs import stream_docbin
from ..corpus.records import Annotated, Place
from ..pages.highlighting import Highlighter, Look
from ..pages.rendering import templates_of
from ..schema.assertions import ASSERTIONS
from ..schema.findings import Findings
from ..schema.gold import Entity
from .cells import as_text
from .layout import RECORD
from .notes import Survey, patient_of
from .results import Result
from .tables import Fields

_BROWSER_CHARACTERS = 2_000_000
_TRANSFORMER_OUTPUT = ("._.", "trf_data", None, None)  # kilobytes for each token


def annotated(text: str, findings: Findings, fields: Fields) -> Annotated:
    entities = list(map(Entity, findings.starts, findings.ends, findings.labels))
    return Annotated(Place(""), text, entities, patient=patient_of(fields))


def write_docbin(results: Iterable[Result], survey: Survey, path: Path) -> None:
    def texts() -> Iterator[Annotated]:
        for note, findings, doc in results:
            text = annotated(note.text, findings, note.fields)
            record = {name: _storable(v) for name, v in survey.described(note).items()}
            text.user_data = {**doc.user_data, RECORD: record}
            text.user_data.pop(_TRANSFORMER_OUTPUT, None)
            yield text

    stream_docbin(texts(), survey.characters, path)


def _storable(value: Any) -> Any:
    is_plain = isinstance(value, float | None) or (isinstance(value, int) and abs(value) < 2**63)
    return value if is_plain else as_text(value)


def write_html(results: Iterable[Result], survey: Survey, path: Path) -> list[str]:
    highlight = Highlighter([])

    def texts() -> Iterator[tuple[int, str, Markup]]:
        for note, findings, _ in results:
            looks = {
                Entity(start, end, label): _look(confidence, assertion)
                for _, label, start, end, confidence, assertion, _ in zip(*findings, strict=True)
            }
            cells = list(survey.described(note).items())[1:]
            caption = " · ".join(f"{name}: {shown}" for name, v in cells if (shown := as_text(v)))
            yield note.number, caption, highlight(note.text, looks, 0, len(note.text))

    page = templates_of(__package__).get_template("tagged.html")
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(page.generate(texts=texts()))
    if survey.characters > _BROWSER_CHARACTERS:
        return ["A browser may fail on a page this long. Tag a sample to HTML instead."]
    return []


def _look(confidence: float | None, assertion: str | None) -> Look:
    state = assertion if assertion and assertion != "present" else ""
    score = "" if confidence is None else f"{confidence:.2f}"
    return Look(state if state in ASSERTIONS else "", f"{state} {score}".strip())
