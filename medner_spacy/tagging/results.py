"""Running a pipeline over notes."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..schema.findings import Findings, finding_columns
from .notes import Note, Notes


class Result(NamedTuple):
    note: Note
    findings: Findings
    doc: Doc


def tag_notes(nlp: Language, notes: Notes) -> Iterator[Result]:
    """One result for each note, in order, with a progress bar on a terminal."""
    waiting: deque[Note] = deque()

    def texts() -> Iterator[str]:
        # Not `as_tuples`, which makes each Doc before the pipeline can share out the work.
        for note in notes:
            waiting.append(note)
            yield note.text

    total = notes.survey.records
    # Docs come in bursts, so only the overall rate gives a steady estimate.
    with tqdm(total=total, unit=" notes", smoothing=0, disable=None, leave=False) as progress:
        for doc in nlp.pipe(texts()):
            note = waiting.popleft()
            yield Result(note, finding_columns(doc, note.text), doc)
            progress.update()
