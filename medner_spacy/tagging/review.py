"""`medner review`: the least certain texts, as tasks for an annotation tool."""

import heapq
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ..corpus.exporting import TOOL_BY_SUFFIX, write_texts
from ..corpus.options import ExportFormat
from ..corpus.records import Annotated, Place, without_spaces
from ..io.notes import Notes
from ..io.outputs import Guard, check_suffix, is_shard_folder, staged_file
from ..io.reading import NOTE_SUFFIXES, TableOptions
from ..io.sources import found_sources
from ..io.tagged import Tagged, holds_tagged_texts, read_tagged
from ..pipelines.loading import files_of
from ..schema.findings import entities_in
from ..schema.notes import patient_in
from ..util.errors import MednerError, Warn
from .results import tag_notes
from .run import pipeline_of


class Doubt(NamedTuple):
    """A text is as certain as its least certain entity."""

    confidence: float
    text: Annotated


class Review(NamedTuple):
    tool: ExportFormat
    doubts: list[Doubt]
    bad: int


def review(
    inputs: Sequence[Path],
    output: Path,
    count: int,
    model: str | Language,
    options: TableOptions,
    warn: Warn,
    *,
    retag: bool = False,
    overwrite: bool = False,
) -> Review:
    """Unless `retag` is set, tagged texts keep their entities, and the model is not loaded."""
    check_suffix(output, TOOL_BY_SUFFIX)
    suffixes = NOTE_SUFFIXES | {".spacy"} if any(map(is_shard_folder, inputs)) else NOTE_SUFFIXES
    with found_sources(inputs, warn, suffixes) as sources:
        read = [source.path for source in sources]
        Guard(read, overwrite).check_file(output)
        if sources and not retag and all(map(holds_tagged_texts, sources)):
            records, bad = read_tagged(sources, warn), 0
        else:
            nlp = pipeline_of(model)
            read += files_of(nlp)
            notes = Notes(sources, options, nlp.max_length, warn)
            results = tag_notes(nlp, notes)
            records = (Tagged(None, note.fields, note.text, found) for note, found, _ in results)
            bad = notes.survey.bad
        doubts = least_certain(records, count)
    if not doubts:
        raise MednerError(
            "No entity has a confidence, so the texts cannot be ranked. "
            "Use a model with the ner_crf component, or `medner export` for all texts."
        )
    tool = TOOL_BY_SUFFIX[output.suffix.lower()]
    with staged_file(output, Guard(read, overwrite)) as path:
        write_texts([doubt.text for doubt in doubts], path, tool)
    return Review(tool, doubts, bad)


def least_certain(records: Iterable[Tagged], count: int) -> list[Doubt]:
    """The least certain first, each text once. Of equals, the earlier wins."""
    heap: list[tuple[float, int, str]] = []  # the most certain of those kept is on top
    kept: dict[str, Doubt] = {}
    for order, (_, fields, text, findings) in enumerate(records):
        lowest = min((value for value in findings["confidence"] if value is not None), default=None)
        if text is None or lowest is None or (len(heap) == count and -lowest <= heap[0][0]):
            continue
        if (key := without_spaces(text)) not in kept:
            entities, patient = entities_in(findings), patient_in(fields)
            task = Annotated(Place(""), text, entities, patient=patient, is_guessed=True)
            kept[key] = Doubt(lowest, task)
            heapq.heappush(heap, (-lowest, -order, key))
            if len(heap) > count:
                del kept[heapq.heappop(heap)[-1]]
    return [kept[key] for *_, key in sorted(heap, reverse=True)]
