"""Label Studio: whole tasks (JSON), or one row an annotation (JSON-MIN and CSV)."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...util.wording import quoted
from ..records import Claim, LeftOut, Place, Record
from . import span_lists
from .objects import TEXT_KEYS, JsonRecord, first, objects_in
from .tasks import is_set, superseded

_BOOKKEEPING = {
    "id",
    "patient_id",
    "annotator",
    "annotation_id",
    "created_at",
    "updated_at",
    "lead_time",
}
_STORED_FILE = re.compile(
    r"(https?://[^/\s]+)?/data/(upload|local-files)/.*|(s3|gs|azure-blob)://.*"
)
_ADDRESS = re.compile(
    r"[a-z][\w+-]*://\S+|(/|\.\.?[/\\]|[a-z]:[/\\]|\\\\).*\.[a-z]\w{1,4}|[^\s，。]+\.(txt|html?|docx?|pdf)",
    re.IGNORECASE,
)


def recognises(entry: JsonRecord) -> bool:
    fields = entry.fields
    return _is_task(fields) or "annotation_id" in fields or bool(_regions_of_row(fields))


def read(entries: list[JsonRecord]) -> Iterator[Record]:
    if any(_is_task(entry.fields) for entry in entries):
        return map(_task, entries)
    return _rows(entries)


def refuse_addresses(records: list[Record]) -> None:
    """A project that loads each text from a file exports only where the file is.

    One link among many posts is a text, if it has no spans.
    """
    texts = [record.text.strip() for record in records]
    are_addresses = [_ADDRESS.fullmatch(text) is not None for text in texts]
    most_are = 2 * sum(are_addresses) > len(records)
    for record, text, is_address in zip(records, texts, are_addresses, strict=True):
        if _STORED_FILE.fullmatch(text) or (is_address and (most_are or record.claims)):
            raise record.place.error(
                f"the task holds the address {quoted(record.text, 60)} in place of its text. "
                'Export JSON from a project whose tasks hold the text itself (no valueType="url"), '
                "or put each file's text in place of its address in this export."
            )


def _is_task(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("data"), dict) and "text" not in fields


def _task(entry: JsonRecord) -> Record:
    place, task = entry.place, entry.fields
    made = objects_in(task, "annotations", place) or objects_in(task, "completions", place)
    finished = {n: annotation for n, annotation in enumerate(made) if not _skipped(annotation)}
    chosen = [finished[n] for n in set(finished) - superseded(finished, lambda _: None)]
    results = objects_in(chosen[0], "result", place) if chosen else []
    data = task["data"] if _is_task(task) else task
    shown = [str(result.get("to_name")).lower() for result in results]
    record = Record(place, _text(data, place, shown), patient=entry.patient())
    record.claims = _claims((result.get("value") for result in results), place)
    if len(finished) > 1:
        which = "ground truth" if is_set(chosen[0].get("ground_truth")) else "latest"
        record.note = f"of {len(finished)} annotations the {which} was taken"
    elif made and not finished:
        record.left_out = LeftOut.SKIPPED
    elif not made:
        predicted = task.get("predictions")
        record.left_out = LeftOut.ONLY_PREDICTED if predicted else LeftOut.NOT_ANNOTATED
    return record


def _rows(entries: list[JsonRecord]) -> Iterator[Record]:
    has_ids = any(entry.fields.get("annotation_id") not in (None, "") for entry in entries)
    rows = [entry.fields for entry in entries]
    span_keys = {key for row in rows for key in row if _regions_of_row({key: row[key]})}
    records = []
    for entry in entries:
        place, row = entry.place, entry.fields
        for key in span_keys:
            if not all(map(_is_region, objects_in(row, key, place))):
                raise place.error(f'a span under "{key}" lacks its start or its labels.')
        claims = _claims(_regions_of_row(row), place)
        record = Record(place, _text(row, place), claims, entry.patient())
        if _skipped(row):
            record.left_out = LeftOut.SKIPPED
        elif has_ids and not claims and row.get("annotation_id") in (None, ""):
            record.left_out = LeftOut.NOT_ANNOTATED
        records.append(record)
    rivals = {
        index: row
        for index, row in enumerate(rows)
        if row.get("id") not in (None, "") and not records[index].left_out
    }
    for index in superseded(rivals, lambda index: (str(rivals[index]["id"]), records[index].text)):
        records[index].left_out = LeftOut.SUPERSEDED
    return iter(records)


def _skipped(annotation: dict[str, Any]) -> bool:
    return is_set(annotation.get("was_cancelled")) or is_set(annotation.get("skipped"))


def _text(data: dict[str, Any], place: Place, shown: Iterable[str] = ()) -> str:
    """A project may give its text any name. The mentions prove the choice."""
    for key in (*shown, *TEXT_KEYS):
        if isinstance(data.get(key), str):
            return data[key]
    texts = [v for key, v in data.items() if isinstance(v, str) and key not in _BOOKKEEPING]
    if not texts:
        raise place.error("the task has no text.")
    return max(texts, key=len)


def _regions_of_row(row: dict[str, Any]) -> list[dict[str, Any]]:
    """The column of spans is named after the project's `Labels` tag, so any may be it."""
    lists = (
        value for key, value in row.items() if isinstance(value, list) and "predict" not in key
    )
    return [item for items in lists for item in items if _is_region(item)]


def _is_region(value: Any) -> bool:
    """Choices, relations and comments are results too, but no spans."""
    return isinstance(value, dict) and "start" in value and "labels" in value


def _claims(values: Iterable[Any], place: Place) -> list[Claim]:
    claims = []
    for value in values:
        if isinstance(value, dict) and first(value, ("hypertextlabels", "paragraphlabels")):
            raise place.error("spans on HTML or on paragraphs have no offsets in a plain text.")
        if _is_region(value):
            claims += span_lists.claims_of(value, place)
    return claims
