"""Colabeler (精灵标注助手): a text with its spans under `outputs`, as JSON or as XML."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from ...util.wording import quoted
from ..records import LeftOut, Place, Record
from . import span_lists
from .objects import JsonRecord

# No document type may come first, so no entity can be declared and expanded.
_XML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<doc>.{0,2000}?<outputs\b", re.DOTALL)


def recognises(entry: JsonRecord) -> bool:
    return isinstance(entry.fields.get("outputs"), dict) and "content" in entry.fields


def read(entries: list[JsonRecord]) -> Iterator[Record]:
    return map(_record, entries)


def _record(entry: JsonRecord) -> Record:
    record = Record(entry.place, entry.text(), patient=entry.patient())
    match entry.fields.get("outputs"):
        case {"annotation": {"t": list(items)}}:
            # The first item is empty, and so is each one that was deleted.
            for item in filter(None, items):
                record.claims += span_lists.claims_of(_span(item, entry.place), entry.place)
        case _:
            record.left_out = LeftOut.NOT_ANNOTATED
    if not record.claims and str(entry.fields.get("labeled")).lower() == "false":
        record.left_out = LeftOut.NOT_ANNOTATED
    return record


def _span(item: Any, place: Place) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise place.error(f'a span under "T" should be an object, not {quoted(item)}.')
    names = {"start": "start", "end": "end", "name": "label", "value": "mention"}
    return {ours: item.get(theirs) for theirs, ours in names.items()}


def is_xml(text: str) -> bool:
    return _XML_START.match(text) is not None


def xml_entries(text: str, name: str) -> list[JsonRecord]:
    """The XML export, in the shape of the JSON one."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise Place(name, error.position[0]).error(f"not valid XML ({error}).") from None
    outputs = {}
    if (spans := root.find("outputs/annotation/T")) is not None:
        items = [{field.tag: field.text for field in item} for item in spans]
        outputs = {"annotation": {"t": items}}
    fields = {key: root.findtext(key) for key in ("content", "labeled")}
    return [JsonRecord(Place(name), fields | {"outputs": outputs})]
