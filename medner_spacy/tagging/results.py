"""Running a pipeline over notes."""

from collections import deque
from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..io.notes import Notes
from ..schema.findings import Findings, FindingSchema
from ..schema.notes import COLUMN, WRITTEN_ON, Note
from ..util.batching import batches_of

# Tagging a few notes and then writing them is quicker than changing over at each.
_BATCH_NOTES, _BATCH_TOKENS = 32, 2**14


class Result(NamedTuple):
    note: Note
    findings: Findings
    doc: Doc


def doc_in_column(nlp: Language, text: str, column: str, day: date | None = None) -> Doc:
    """The pipes read a column's name as the heading of its text, and count dates from `day`."""
    doc = nlp.make_doc(text)
    doc.user_data[COLUMN] = column
    if day:
        doc.user_data[WRITTEN_ON] = day.isoformat()
    return doc


def tag_notes(
    nlp: Language,
    notes: Notes,
    *,
    context: bool = False,
    day_of: Callable[[Note], date | None] | None = None,
) -> Iterator[Result]:
    """One result for each note, in order, with a progress bar on a terminal."""
    schema = FindingSchema.of(nlp, context=context)
    waiting: deque[Note] = deque()

    def docs() -> Iterator[Doc]:
        for note in notes:
            waiting.append(note)
            yield doc_in_column(nlp, note.text, note.column, day_of(note) if day_of else None)

    total = notes.survey.texts
    # Docs come in bursts, so only the overall rate gives a steady estimate.
    # The delay leaves the line free for the notice that kernels are being compiled.
    progress = tqdm(total=total, unit=" notes", smoothing=0, disable=None, leave=False, delay=0.5)
    with progress:
        for batch in batches_of(nlp.pipe(docs()), _BATCH_NOTES, _BATCH_TOKENS):
            tagged = [(waiting.popleft(), doc) for doc in batch]
            yield from [Result(note, schema.columns(doc, note.text), doc) for note, doc in tagged]
            progress.update(len(batch))
