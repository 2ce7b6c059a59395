"""`medner review`: the least certain texts, as tasks for an annotation tool."""

import heapq
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ..corpus.exporting import TOOL_BY_SUFFIX, write_texts
from ..corpus.options import ExportFormat
from ..corpus.records import Annotated, without_spaces
from ..util.errors import MednerError
from .notes import Notes
from .outputs import Output
from .results import tag_notes
from .run import pipeline_of
from .sources import Reading, Warn, found_sources
from .tagged import Tagged, holds_tagged_texts, read_tagged
from .write_docs import annotated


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
    output: Output,
    count: int,
    model: str | Language,
    reading: Reading,
    warn: Warn,
    *,
    retag: bool = False,
) -> Review:
    """Unless `retag` is set, tagged texts keep their entities, and the model is not loaded."""
    with found_sources(inputs, warn) as sources:
        output.protect(sources)
        output.check(TOOL_BY_SUFFIX)
        if sources and not retag and all(map(holds_tagged_texts, sources)):
            records, bad = read_tagged(sources, warn), 0
        else:
            nlp = pipeline_of(model)
            notes = Notes(sources, reading, nlp.max_length, warn)
            results = tag_notes(nlp, notes)
            records = (Tagged(None, note.fields, note.text, found) for note, found, _ in results)
            bad = notes.survey.bad
        doubts = least_certain(records, count)
    if not doubts:
        raise MednerError(
            "No entity has a confidence, so the texts cannot be ranked. "
            "Use a model with the ner_crf component, or `medner export` for all texts."
        )
    tool = TOOL_BY_SUFFIX[output.suffix]
    with output.writing() as path:
        write_texts([doubt.text for doubt in doubts], path, tool, predicted=True)
    return Review(tool, doubts, bad)


def least_certain(records: Iterable[Tagged], count: int) -> list[Doubt]:
    """The least certain first, each text once. Of equals, the earlier wins."""
    heap: list[tuple[float, int, str]] = []  # the most certain of those kept is on top
    kept: dict[str, Doubt] = {}
    for order, (_, fields, text, findings) in enumerate(records):
        lowest = min((value for value in findings.confidences if value is not None), default=None)
        if text is None or lowest is None or (len(heap) == count and -lowest <= heap[0][0]):
            continue
        if (key := without_spaces(text)) not in kept:
            kept[key] = Doubt(lowest, annotated(text, findings, fields))
            heapq.heappush(heap, (-lowest, -order, key))
            if len(heap) > count:
                del kept[heapq.heappop(heap)[-1]]
    return [kept[key] for *_, key in sorted(heap, reverse=True)]
