"""`medner code`: a column of diagnoses or operations in, standard names and codes out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.util import minibatch
from tqdm import tqdm

from ..concepts.coder import Answer, CodedName, Coder
from ..concepts.saving import load_coder, save_coder
from ..concepts.tables import read_concepts, read_examples
from ..io.notes import Notes, Survey
from ..io.outputs import Guard, check_suffix, staged_file
from ..io.reading import NOTE_SUFFIXES, TableOptions
from ..io.sources import found_sources
from ..io.writers import TABLE_WRITERS
from ..io.writers.text import write_flat_jsonl
from ..schema.attributes import Field
from ..schema.findings import Findings
from ..schema.notes import Note
from ..util.errors import MednerError, Warn
from ..util.wording import counted
from .layout import Layout

WRITERS = {".jsonl": write_flat_jsonl, **TABLE_WRITERS}
LONGEST_CELL = 1_000
_BATCH, _REMEMBERED = 512, 2**15
_FIELDS = [
    Field("text", str, "The cell as it was typed."),
    Field("concept", str, "A standard name."),
    Field("code", str, "Its code in the table."),
    Field(
        "confidence",
        float,
        "The probability that this is one of the cell's standard names.",
        decimals=6,
    ),
]
_CHOSEN = Field("chosen", str, "yes, or no for an alternative.")


@dataclass(frozen=True)
class CoderFiles:
    """A coder is read from `saved`, or made from `terms` and any `examples` and kept in `save`."""

    terms: Path | None = None
    examples: Path | None = None
    saved: Path | None = None
    save: Path | None = None

    def __post_init__(self) -> None:
        if bool(self.terms) == bool(self.saved) or (self.saved and self.examples):
            raise MednerError("Give either --terms, with or without --examples, or --coder.")

    @property
    def inputs(self) -> list[Path]:
        return [path for path in (self.terms, self.examples, self.saved) if path]


def code(
    inputs: Sequence[Path],
    output: Path,
    files: CoderFiles,
    options: TableOptions,
    warn: Warn,
    *,
    top: int = 0,
    overwrite: bool = False,
) -> Survey:
    check_suffix(output, WRITERS)
    if files.save and files.save.resolve() == output.resolve():
        raise MednerError(f"{output}: -o and --save name the same file.")
    with found_sources(inputs, warn, NOTE_SUFFIXES) as sources:
        notes = Notes(sources, replace(options, lines=True), LONGEST_CELL, warn)
        guard = Guard([*files.inputs, *(s.path for s in notes.survey.sources_read)], overwrite)
        for path in filter(None, [output, files.save]):
            guard.check_file(path)
        coder = _coder(files, options.encoding, warn)
        fields = [*_FIELDS, _CHOSEN] if top else _FIELDS
        layout = Layout(notes.survey, fields, names_columns=len(options.text_columns) > 1)
        with staged_file(output, guard) as path:
            table = layout.rows_table("codes", _coded(coder, notes, top))
            notices = WRITERS[output.suffix.lower()](table, path)
            if files.save:
                with staged_file(files.save, guard) as saved:
                    save_coder(coder, saved)
    for notice in notices:
        warn(notice)
    return notes.survey


def _coder(files: CoderFiles, encoding: str | None, warn: Warn) -> Coder:
    if files.terms is None:
        assert files.saved is not None
        return load_coder(files.saved)
    concepts = read_concepts(files.terms, encoding, warn)
    pairs = read_examples(files.examples, encoding, warn) if files.examples else []
    pairs += [(name, [concept.name]) for concept in concepts for name in concept.synonyms]
    coder = Coder.learn([CodedName(concept.name, concept.code) for concept in concepts], pairs)
    listed = {concept.name for concept in concepts}
    if unlisted := [term.name for term in coder.terms if term.name not in listed]:
        warn(
            f"The examples use {counted(len(unlisted), 'name')} that the table lacks, such as "
            f"{unlisted[0]}. Those get no code."
        )
    return coder


def _coded(coder: Coder, notes: Notes, top: int) -> Iterator[tuple[Note, Findings]]:
    """A hospital's cells repeat, so recent answers are remembered."""
    known: dict[str, list[Answer]] = {}
    progress = tqdm(notes, total=notes.survey.texts, unit=" cells", disable=None, leave=False)
    for batch in minibatch(progress, _BATCH):
        if len(known) > _REMEMBERED:
            known.clear()
        new = [text for text in dict.fromkeys(note.text for note in batch) if text not in known]
        known.update(zip(new, coder.code(new, top), strict=True))
        for note in batch:
            yield note, _columns(note.text, known[note.text], top)


def _columns(text: str, answers: list[Answer], top: int) -> Findings:
    """A cell with no answer has one row, so that no record is lost."""
    rows: list[tuple] = [
        (text, term.name, term.code or None, confidence, "yes" if is_chosen else "no")
        for term, confidence, is_chosen in answers
    ]
    columns = zip(*rows or [(text, None, None, None, None)], strict=True)
    return dict(
        zip(
            (field.name for field in [*_FIELDS, _CHOSEN][: None if top else -1]),
            columns,
            strict=False,
        )
    )
