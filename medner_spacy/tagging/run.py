"""`medner tag`: files of notes in, one file of findings out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language

from ..io.notes import Notes, Survey
from ..io.outputs import Guard, check_suffix, staged_file
from ..io.reading import NOTE_SUFFIXES, TableOptions
from ..io.sources import found_sources
from ..io.writers import TABLE_WRITERS
from ..io.writers.text import write_jsonl
from ..pipelines.loading import files_of, load_pipeline
from ..schema.findings import FindingSchema
from ..util.errors import Warn
from .date_column import DateColumn
from .docbin import write_docbin
from .layout import Layout
from .page import write_html
from .results import Result, tag_notes

SUFFIXES = (".jsonl", *TABLE_WRITERS, ".spacy", ".html")
# Hears how many texts are tagged, and of how many.
Progress = Callable[[int, int], None]


@dataclass
class Totals:
    survey: Survey
    entities: int = 0
    unassessed: int = 0

    def counting(self, results: Iterable[Result], progress: Progress | None) -> Iterator[Result]:
        for number, result in enumerate(results, 1):
            if progress:
                progress(number, self.survey.texts)
            self.entities += len(result.findings["text"])
            self.unassessed += result.findings["assertion"].count(None)
            yield result


def pipeline_of(model: str | Language) -> Language:
    return model if isinstance(model, Language) else load_pipeline(model)


def tag(
    inputs: Sequence[Path],
    output: Path,
    model: str | Language,
    options: TableOptions,
    warn: Warn,
    *,
    context: bool = False,
    date_column: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Totals:
    """`warn` hears of each record and file that is left out. `context` adds each sentence.

    `date_column` has the day on which each note was written.
    """
    check_suffix(output, SUFFIXES)
    with found_sources(inputs, warn, NOTE_SUFFIXES) as sources:
        # Earlier output in a folder of notes is no input, but only the survey can tell.
        Guard([s.path for s in sources if not s.in_folder], overwrite).check_file(output)
        nlp = pipeline_of(model)
        notes = Notes(sources, options, nlp.max_length, warn)
        read = [source.path for source in notes.survey.sources_read] + files_of(nlp)
        names_columns = len(options.text_columns) > 1
        schema = FindingSchema.of(nlp, context=context)
        layout = Layout(notes.survey, schema.fields, names_columns=names_columns)
        totals = Totals(notes.survey)
        days = DateColumn(date_column, notes.survey, schema) if date_column else None
        with staged_file(output, Guard(read, overwrite)) as path:
            tagged = tag_notes(nlp, notes, context=context, day_of=days)
            results = totals.counting(tagged, progress)
            notices = _write(results, layout, output.suffix.lower(), path)
            notices += days.notices() if days else []
    for notice in notices:
        warn(notice)
    return totals


def _write(results: Iterable[Result], layout: Layout, suffix: str, path: Path) -> list[str]:
    match suffix:
        case ".jsonl":
            return write_jsonl(layout.texts_table(results), path)
        case ".spacy":
            return write_docbin(results, layout, path)
        case ".html":
            return write_html(results, layout, path)
    return TABLE_WRITERS[suffix](layout.findings_table(results), path)
