"""`medner tag`: files of notes in, one file of findings out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language

from ..pipelines.loading import load_pipeline
from .notes import Notes, Survey
from .outputs import Output
from .results import Result, tag_notes
from .sources import Reading, Warn, found_sources
from .write_docs import write_docbin, write_html
from .write_excel import write_excel
from .write_parquet import write_parquet
from .write_text import write_csv, write_jsonl

# A writer may return notices for the user.
WRITERS: dict[str, Callable[[Iterable[Result], Survey, Path], list[str] | None]] = {
    ".jsonl": write_jsonl,
    ".csv": write_csv,
    ".xlsx": write_excel,
    ".parquet": write_parquet,
    ".spacy": write_docbin,
    ".html": write_html,
}


@dataclass
class Totals:
    survey: Survey
    entities: int = 0
    unassessed: int = 0

    def counting(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            self.entities += len(result.findings.texts)
            self.unassessed += result.findings.assertions.count(None)
            yield result


def pipeline_of(model: str | Language) -> Language:
    return model if isinstance(model, Language) else load_pipeline(model)


def tag(
    inputs: Sequence[Path], output: Output, model: str | Language, reading: Reading, warn: Warn
) -> Totals:
    """`warn` hears of each record and file that is left out."""
    with found_sources(inputs, warn) as sources:
        output.protect(source for source in sources if not source.in_folder)
        output.check(WRITERS)
        nlp = pipeline_of(model)
        notes = Notes(sources, reading, nlp.max_length, warn)
        output.protect(notes.survey.sources_read)
        totals = Totals(notes.survey)
        with output.writing() as path:
            results = totals.counting(tag_notes(nlp, notes))
            notices = WRITERS[output.suffix](results, notes.survey, path)
    for notice in notices or []:
        warn(notice)
    return totals
