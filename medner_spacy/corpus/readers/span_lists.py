"""A text beside a list of spans: Doccano, Yidu-S4K, CMeEE and ChineseBLUE.

These differ only in the names of their keys and in their offset conventions.
"""

from collections.abc import Iterator
from typing import Any

from ...util.wording import quoted
from ..options import Format, OffsetUnit
from ..records import Claim, LeftOut, Place, Record
from .objects import SPAN_LIST_KEYS, JsonRecord, first

# Our tasks for Doccano carry these two, and it hands them back.
UNIT_KEY, GUESSES_KEY = "offset_unit", "model_guesses"
_FORMAT_BY_START_KEY = {
    "start_pos": Format.YIDU,
    "start_idx": Format.CMEEE,
    "offset": Format.CHINESEBLUE,
}
_START_KEYS = ("start", "start_offset", "start_char", "begin", *_FORMAT_BY_START_KEY)
_END_KEYS = ("end", "end_offset", "end_char", "end_pos", "end_idx")
_LABEL_KEYS = ("label", "labels", "label_type", "entity_type", "type", "tag")
_MENTION_KEYS = ("mention", "entity", "text", "word")


def format_of(entries: list[JsonRecord]) -> Format:
    for entry in entries:
        for span in listed_spans(entry):
            keys = span if isinstance(span, dict) else {}
            return next((f for k, f in _FORMAT_BY_START_KEY.items() if k in keys), Format.DOCCANO)
    return Format.DOCCANO


def read(entries: list[JsonRecord]) -> Iterator[Record]:
    return map(record_of, entries)


def record_of(entry: JsonRecord) -> Record:
    place, fields = entry.place, entry.fields
    record = Record(place, entry.text(), patient=entry.patient(), is_guessed=entry.is_guessed)
    if fields.get("id") not in (None, ""):
        record.task_id = str(fields["id"])
    if isinstance(guesses := fields.get(GUESSES_KEY), list):
        record.guesses = [claim for span in guesses for claim in claims_of(span, place)]
    if fields.get(UNIT_KEY) in list(OffsetUnit):
        record.unit = OffsetUnit(fields[UNIT_KEY])
    record.claims = [claim for span in listed_spans(entry) for claim in claims_of(span, place)]
    keys = [key for key in SPAN_LIST_KEYS if key in fields]
    if not keys:
        record.left_out = LeftOut.NOT_ANNOTATED
    elif not record.claims and all(fields[key] for key in keys):
        raise place.error(f'"{keys[0]}" should be a list of spans, not {quoted(fields[keys[0]])}.')
    return record


def listed_spans(entry: JsonRecord) -> Iterator[Any]:
    """Passes over lists of plain names, which are the categories of the whole text."""
    for key in SPAN_LIST_KEYS:
        spans = entry.fields.get(key)
        if isinstance(spans, list) and not all(isinstance(span, str) for span in spans):
            yield from spans


def claims_of(span: Any, place: Place) -> list[Claim]:
    """One claim for each label that a span has."""
    match span:
        case dict():
            start, end = first(span, _START_KEYS), first(span, _END_KEYS)
            labels, mention = first(span, _LABEL_KEYS), first(span, _MENTION_KEYS)
        case [start, end, labels]:
            mention = None
        case [start, end, labels, mention]:
            pass
        case _:
            raise place.error(f"a span should be [start, end, label], not {quoted(span)}.")
    mention = str(mention) if isinstance(mention, str | int) else None
    try:
        bounds = _whole(start), None if end is None and mention else _whole(end)
    except (TypeError, ValueError):
        raise place.error(f"the span {quoted(span, 100)} lacks a whole start or end.") from None
    labels = (labels if isinstance(labels, list) else [labels]) or [None]
    if any(isinstance(label, dict | list) for label in labels):
        raise place.error(f"a label should be a string, not {quoted(labels[0])}.")
    return [Claim(*bounds, "" if name is None else str(name).strip(), mention) for name in labels]


def _whole(value: Any) -> int:
    """Spreadsheets and data frames turn 3 into "3" or 3.0."""
    if type(value) is int:
        return value
    if isinstance(value, bool) or not float(value).is_integer():
        raise ValueError(value)
    return int(float(value))
