"""JSON, JSON Lines and CSV as objects with their lines, and the names that their fields go by."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ...io.textfiles import BOM, csv_rows
from ...util.wording import quoted
from ..records import Place

TEXT_KEYS = ("text", "originaltext", "data", "content", "sentence", "文本")
SPAN_LIST_KEYS = ("entities", "mention_data", "spans", "label", "labels", "annotations", "ents")
_PATIENT_KEYS = ("patient_id", "patientid", "patient")

_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*(\{|\[\s*"|\]\s*\Z))')
_JSON_LINE = re.compile(r'^[ \t]*\{ *"\w+" *:', re.MULTILINE)
_BETWEEN_VALUES = re.compile(rf"[\s,{BOM}\x1a]*")
_SPAN_LIST_CELL = re.compile(r"\s*\[\s*([\[{(]|\]\s*$)")
_HEAD_CHARS = 65_536
_MAX_TITLE_ROWS = 20


class Entry(NamedTuple):
    """Keys are in lower case at every depth."""

    place: Place
    fields: dict[str, Any]

    def text(self) -> str:
        text = first(self.fields, TEXT_KEYS)
        if not isinstance(text, str):
            raise self.place.error(
                f'the record has no "text" string. Its keys: {quoted(list(self.fields), 100)}'
            )
        return text

    def patient(self) -> str | None:
        for holder in (self.fields, self.fields.get("meta"), self.fields.get("data")):
            if isinstance(holder, dict) and (value := first(holder, _PATIENT_KEYS)) is not None:
                return str(value).strip() or None
        return None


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


def is_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def has_json_lines(text: str) -> bool:
    """Looks past the first line, so that a file which lost its head is named as broken."""
    return _JSON_LINE.search(text, 0, _HEAD_CHARS) is not None


def json_entries(text: str, name: str) -> list[Entry]:
    entries = []
    values = list(json_values(text, name, _DECODER))
    shared_lines = len({line for line, _ in values}) < len(values)
    for number, (line, value) in enumerate(values, 1):
        entries += _unwrapped(Place(name, line, number if shared_lines else 0), value)
    return entries


def json_values(text: str, name: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, Any]]:
    """The values at the top of a file, or in the arrays there."""
    position, line, counted_to, in_array = 0, 1, 0, False
    while True:
        gap = _BETWEEN_VALUES.match(text, position)
        position = gap.end() if gap else position
        if position == len(text):
            break
        line += text.count("\n", counted_to, position)
        counted_to = position
        if text[position] == "[]"[in_array]:
            position, in_array = position + 1, not in_array
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise Place(name, line).error(
                f"the record that starts here is not valid JSON ({error})."
            ) from None
        except (ValueError, RecursionError):
            raise Place(name, line).error("the JSON is too deep, or a number too long.") from None
        yield line, value
    if in_array:
        raise Place(name, text.rstrip().count("\n") + 1).error("the JSON is cut short: no `]`.")


def _unwrapped(place: Place, value: Any) -> list[Entry]:
    match value:
        case [str(text), dict(fields)]:  # spaCy's old training tuples
            return [Entry(place, {**fields, "text": text})]
        case {"record": int(), "text": _, "entities": list()} if next(iter(value)) == "record":
            # From `medner tag`. The columns that it carried along may pass for annotation.
            kept = ("text", "entities", "meta", *_PATIENT_KEYS)
            return [Entry(place, {key: value[key] for key in kept if key in value})]
        case {"text": _}:
            return [Entry(place, value)]
        case {"data": [dict(), *_] as inner} | {"records": [dict(), *_] as inner}:
            items = enumerate(inner, 1)
            return [e for n, item in items for e in _unwrapped(place._replace(record=n), item)]
        case dict():
            return [Entry(place, value)]
    raise place.error(f"a record should be a JSON object, not {quoted(value)}.")


def is_table(text: str) -> bool:
    """Whether the head of a text has the header of a CSV export."""
    lines = islice(filter(str.strip, text[:_HEAD_CHARS].splitlines()), _MAX_TITLE_ROWS)
    return any(_is_header(re.split("[\t,;|]", line.replace('"', ""))) for line in lines)


def _is_header(row: list[str]) -> bool:
    names = {cell.strip().lower() for cell in row}
    return "annotation_id" in names or (
        not names.isdisjoint(TEXT_KEYS) and not names.isdisjoint(("id", *SPAN_LIST_KEYS))
    )


def table_entries(text: str, name: str) -> list[Entry]:
    rows = csv_rows(text, name)
    header = next((row for _, row in rows if _is_header(row)), [])
    keys = [cell.strip().lower() for cell in header]
    entries = []
    for line, row in rows:
        place = Place(name, line)
        if "".join(row[len(keys) :]).strip():
            raise place.error(f"{len(row)} cells under a header of {len(keys)}: check the quotes.")
        if row != header:
            cells = zip(keys, row + [""] * len(keys), strict=False)
            entries.append(Entry(place, {key: _cell(place, key, cell) for key, cell in cells}))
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
