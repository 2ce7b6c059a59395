"""DiaKG: paragraphs of sentences, with offsets within each sentence. One record a sentence."""

from collections.abc import Iterator

from ..records import Record
from . import span_lists
from .objects import JsonRecord, objects_in


def recognises(entry: JsonRecord) -> bool:
    match entry.fields:
        case {"paragraphs": [{"sentences": _}, *_]}:
            return True
    return False


def read(entries: list[JsonRecord]) -> Iterator[Record]:
    for entry in entries:
        place, document = entry.place, entry.fields
        sentences = (
            sentence
            for paragraph in objects_in(document, "paragraphs", place)
            for sentence in objects_in(paragraph, "sentences", place)
        )
        for number, sentence in enumerate(sentences, 1):
            yield span_lists.record_of(JsonRecord(place._replace(record=number), sentence))
