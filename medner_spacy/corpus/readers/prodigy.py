"""Prodigy: a list of spans with the annotator's answer."""

from collections.abc import Iterator
from typing import Any

from ..records import LeftOut, Record
from . import span_lists
from .objects import JsonRecord, objects_in
from .tasks import superseded

_REFUSALS = {"reject": LeftOut.REJECTED, "ignore": LeftOut.SKIPPED}


def recognises(entry: JsonRecord) -> bool:
    return "_input_hash" in entry.fields or _answer(entry.fields) in ("accept", *_REFUSALS)


def read(entries: list[JsonRecord]) -> Iterator[Record]:
    records = [_record(entry) for entry in entries]
    rivals = {
        index: fields
        for index, fields in enumerate(entry.fields for entry in entries)
        if "_input_hash" in fields and not records[index].left_out and not _is_binary(fields)
    }
    for index in superseded(rivals, lambda index: records[index].text):
        records[index].left_out = LeftOut.SUPERSEDED
    return iter(records)


def _record(entry: JsonRecord) -> Record:
    place, fields = entry.place, entry.fields
    record = Record(place, entry.text(), patient=entry.patient())
    record.left_out = _REFUSALS.get(_answer(fields))
    if not _answer(fields) and "spans" not in fields:
        record.left_out = LeftOut.NOT_ANNOTATED
    spans = objects_in(fields, "spans", place)
    accepted = [span for span in spans if _answer(span) not in _REFUSALS]
    record.claims = [claim for span in accepted for claim in span_lists.claims_of(span, place)]
    if len(accepted) < len(spans):
        record.note = "spans that the annotator rejected are not entities"
    if _is_binary(fields):
        record.unknown = [(0, len(record.text))]
    return record


def _answer(fields: dict[str, Any]) -> str:
    return str(fields.get("answer") or "").strip().lower()


def _is_binary(fields: dict[str, Any]) -> bool:
    """A yes to one suggested span says nothing of the rest of the text."""
    return fields.get("_view_id") == "ner"
