"""JSON, JSON Lines and CSV as objects with their lines, and the names that their fields go by."""

import ast
import io
import json
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from ...io.grids import first_row_that, table_under, take_header
from ...io.headings import key_of
from ...io.json_values import json_values
from ...io.readers.delimited import csv_sheet
from ...schema.notes import patient_in
from ...util.wording import quoted
from ..records import Place

TEXT_KEYS = ("text", "originaltext", "data", "content", "sentence", "文本")
SPAN_LIST_KEYS = ("entities", "mention_data", "spans", "label", "labels", "annotations", "ents")

_JSON_LINE = re.compile(r'^[ \t]*\{ *"\w+" *:', re.MULTILINE)
_SPAN_LIST_CELL = re.compile(r"\s*\[\s*([\[{(]|\]\s*$)")
_HEAD_CHARS = 65_536
_MAX_TITLE_ROWS = 20


class JsonRecord(NamedTuple):
    """Keys are in lower case at every depth."""

    place: Place
    fields: dict[str, Any]
    is_guessed: bool = False

    def text(self) -> str:
        text = first(self.fields, TEXT_KEYS)
        if not isinstance(text, str):
            raise self.place.error(
                f'the record has no "text" string. Its keys: {quoted(list(self.fields), 100)}'
            )
        return text

    def patient(self) -> str | None:
        return patient_in(self.fields)


def first(fields: dict[str, Any], keys: Sequence[str]) -> Any:
    for key in keys:
        if (value := fields.get(key)) is not None:
            return value
    return None


def objects_in(fields: dict[str, Any], key: str, place: Place) -> list[dict[str, Any]]:
    """The list under a key, which may be absent."""
    value = fields.get(key) or []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise place.error(f'"{key}" should be a list of objects, not {quoted(value)}.')
    return value


def _lower_keys(fields: dict[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in fields.items()}


# Not strict: real files hold raw tabs in their strings.
_DECODER = json.JSONDecoder(object_hook=_lower_keys, strict=False)


def has_json_lines(text: str) -> bool:
    """Looks past the first line, so that a file which lost its head is named as broken."""
    return _JSON_LINE.search(text, 0, _HEAD_CHARS) is not None


def json_entries(text: str, name: str) -> list[JsonRecord]:
    entries = []
    values = list(json_values(text, name, _DECODER))
    shared_lines = len({line for line, _ in values}) < len(values)
    for number, (line, value) in enumerate(values, 1):
        entries += _unwrapped(Place(name, line, number if shared_lines else 0), value)
    return entries


def _unwrapped(place: Place, value: Any) -> list[JsonRecord]:
    match value:
        case [str(text), dict(fields)]:  # spaCy's old training tuples
            return [JsonRecord(place, {**fields, "text": text})]
        case {"record": int(), "text": _, "entities": list()} if next(iter(value)) == "record":
            # From `medner tag`. The columns that it carried along may pass for annotation.
            kept = {"text": value["text"], "entities": value["entities"]}
            return [JsonRecord(place, kept | {"patient_id": patient_in(value)}, is_guessed=True)]
        case {"text": _}:
            return [JsonRecord(place, value)]
        case {"data": [dict(), *_] as inner} | {"records": [dict(), *_] as inner}:
            items = enumerate(inner, 1)
            return [e for n, item in items for e in _unwrapped(place._replace(record=n), item)]
        case dict():
            return [JsonRecord(place, value)]
    raise place.error(f"a record should be a JSON object, not {quoted(value)}.")


def is_table(text: str) -> bool:
    """Whether the head of a text has the header of a CSV export."""
    lines = islice(filter(str.strip, text[:_HEAD_CHARS].splitlines()), _MAX_TITLE_ROWS)
    return any(_is_header(re.split("[\t,;|]", line.replace('"', ""))) for line in lines)


def _column_key(heading: str) -> str:
    """`Annotation ID` is `annotation_id`."""
    return re.sub(r"[\s-]+", "_", key_of(heading))


def _is_header(row: list[str]) -> bool:
    names = set(map(_column_key, row))
    return "annotation_id" in names or (
        not names.isdisjoint(TEXT_KEYS) and not names.isdisjoint(("id", *SPAN_LIST_KEYS))
    )


def table_entries(text: str, name: str) -> list[JsonRecord]:
    sheet = csv_sheet(io.StringIO(text, newline=""), name)
    header = take_header(sheet, first_row_that(_is_header)) or []
    blank = dict.fromkeys(map(_column_key, header), "")
    entries = []
    for line, record in table_under(header, sheet).whole():
        place = Place(name, line)
        cells = blank | {_column_key(heading): cell for heading, cell in record.items()}
        filled = [key for key, cell in cells.items() if cell.strip()]
        if (
            len(filled) == 1
            and filled[0] not in TEXT_KEYS
            and not blank.keys().isdisjoint(TEXT_KEYS)
        ):
            continue  # a footer, or an id that was filled down too far
        entries.append(
            JsonRecord(place, {key: _cell(place, key, cell) for key, cell in cells.items()})
        )
    return entries


def _cell(place: Place, key: str, cell: str) -> Any:
    """A list of spans, written as JSON or as Python prints it, or else the cell's text."""
    if key in TEXT_KEYS or not _SPAN_LIST_CELL.match(cell):
        return cell if key in TEXT_KEYS or cell.strip() else ""
    try:
        return _DECODER.decode(cell)
    except (ValueError, RecursionError):
        pass
    try:
        return _DECODER.decode(json.dumps(ast.literal_eval(cell.strip())))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise place.error(
            f'the list in the column "{key}" is broken. Spreadsheets cut cells at 32,767 '
            "characters: if that happened, export JSON instead."
        ) from None
