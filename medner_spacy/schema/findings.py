"""A tagged Doc's entities as plain rows, for files, the server and Spark alike."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from ..text.columns import characters_in
from ..util.errors import MednerError
from .assertions import assertions_of
from .confidence import confidences_of
from .gold import SPANS_KEY, entities_of


class Finding(NamedTuple):
    """Offsets count code points, and the end is exclusive. None where no component said."""

    text: str
    label: str
    start: int
    end: int
    confidence: float | None
    assertion: str | None
    cue: str | None


class Findings(NamedTuple):
    """The same as columns, which are quicker to build and to write."""

    texts: Sequence[str] = ()
    labels: Sequence[str] = ()
    starts: Sequence[int] = ()
    ends: Sequence[int] = ()
    confidences: Sequence[float | None] = ()
    assertions: Sequence[str | None] = ()
    cues: Sequence[str | None] = ()

    def rows(self) -> list[Finding]:
        return list(map(Finding._make, zip(*self, strict=True)))


def findings_of(doc: Doc, text: str) -> list[Finding]:
    """Flat and nested entities in text order. `text` is the Doc's, which is slow to rebuild."""
    return finding_columns(doc, text).rows()


def finding_columns(doc: Doc, text: str) -> Findings:
    if characters_in(doc) != len(text):
        raise MednerError("The model's tokenizer changes the text, so its offsets would not fit.")
    # `doc.ents` is quicker than `doc.to_array` here, most of all on short texts.
    entities = [(span.start_char, span.end_char, span.label_) for span in doc.ents]
    if SPANS_KEY in doc.spans:
        entities = sorted({*entities, *entities_of(doc.spans[SPANS_KEY])})
    if not entities:
        return Findings()
    starts, ends, labels = zip(*entities, strict=True)
    mentions = [text[start:end] for start, end, _ in entities]
    assertions, cues = zip(*assertions_of(doc, entities), strict=True)
    return Findings(mentions, labels, starts, ends, confidences_of(doc, entities), assertions, cues)
