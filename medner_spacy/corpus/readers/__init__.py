"""One small reader a format. Content decides which, since real files have misleading suffixes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...io import json_values
from ...io.docbins import starts_like_docbin
from ...io.sources import is_paperwork
from ...util.errors import MednerError
from ..options import Format
from ..records import LeftOut, Place, Record, Remark
from ..sources import SourceFile
from . import (
    colabeler,
    columns,
    diakg,
    docbin,
    label_studio,
    objects,
    pairs,
    prodigy,
    span_lists,
    yedda,
)

_OWN_READERS = {
    Format.DIAKG: diakg,
    Format.COLABELER: colabeler,
    Format.LABEL_STUDIO: label_studio,
    Format.PRODIGY: prodigy,
}
_DATA_SUFFIXES = {".txt", ".ann", ".json", ".jsonl", ".csv", ".tsv", ".bio", ".conll", ".spacy"}
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]|%PDF")
_OTHER_KINDS = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "an office document; save a sheet as .xlsx or CSV",
    (b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b"): "an archive other than a zip; unpack it first",
}


class Batch(NamedTuple):
    """The records of one file or pair, which share an offset convention."""

    file: SourceFile
    format: Format
    records: list[Record]
    is_table: bool = False


def read_files(files: list[SourceFile], forced: Format | None) -> Iterator[Batch | Remark]:
    """Yield, in the files' order, each batch, and a remark for each file that holds none."""
    paired = _pair_up(files) if forced is None or forced in pairs.ENDINGS else {}
    annotations = {annotation for _, annotation in paired.values()}
    for file in files:
        if file in paired:
            kind, annotation = paired[file]
            yield Batch(annotation, kind, [pairs.read(forced or kind, file, annotation)])
            annotation.forget()
        elif file not in annotations:
            outcome = _read_alone(file, forced, among_others=len(files) > 1)
            yield Remark(Place(file.name), outcome) if isinstance(outcome, str) else outcome
        file.forget()


def _pair_up(files: list[SourceFile]) -> dict[SourceFile, tuple[Format, SourceFile]]:
    """The layout and the annotation file of each text file that has one."""
    exact = {file.name: file for file in files}
    loose = {pairs.name_key(file.name): file for file in files}
    paired = {}
    for kind, (text_ending, annotation_ending) in pairs.ENDINGS.items():
        for file in files:
            if file.name.lower().endswith(text_ending):
                name = file.name[: -len(text_ending)] + annotation_ending
                annotation = exact.get(name) or loose.get(pairs.name_key(name))
                if annotation and not _is_yedda(annotation):
                    paired[file] = kind, annotation
    return paired


def _is_yedda(file: SourceFile) -> bool:
    """It too names its files .ann, but they hold their own text."""
    return yedda.recognises(file.text) and not pairs.is_annotation(file.text)


def _is_colabeler_xml(file: SourceFile) -> bool:
    if not file.name.lower().endswith(".xml"):
        return False
    try:
        return colabeler.is_xml(file.text)
    except MednerError:
        return b"<outputs" in file.data  # then it is refused as damaged


def _read_alone(file: SourceFile, forced: Format | None, among_others: bool) -> Batch | str:
    """A batch, or why the file holds none. A file of a known format that is broken raises."""
    if file.passed_over:
        return file.passed_over
    if among_others and is_paperwork(file.basename) and not _is_colabeler_xml(file):
        return "by its name, not a corpus file"
    suffix = Path(file.name).suffix.lower()
    if forced is Format.DOCBIN or starts_like_docbin(file.data):
        return Batch(file, Format.DOCBIN, list(docbin.read(file.data, file.name)))
    for magic, reason in _OTHER_KINDS.items():
        if file.data.startswith(magic):
            return reason
    try:
        text = file.text
    except MednerError:
        if among_others and suffix not in _DATA_SUFFIXES and _CONTROL_BYTE.search(file.data):
            return "not a text file"
        raise
    if file.name.lower().endswith(pairs.ENDINGS[Format.CCKS][0]):
        return Batch(
            file, Format.CCKS, [Record(Place(file.name), text, left_out=LeftOut.NOT_ANNOTATED)]
        )
    if not text.strip():
        return "empty"
    return _read_text(file, forced)


def _read_text(file: SourceFile, forced: Format | None) -> Batch | str:
    text, name = file.text, file.name
    is_json = json_values.is_json(text)
    if forced in (None, Format.COLABELER) and colabeler.is_xml(text):
        entries = colabeler.xml_entries(text, name)
        return Batch(file, Format.COLABELER, list(colabeler.read(entries)))
    if forced is Format.COLUMNS or (forced is None and not is_json and columns.recognises(text)):
        return Batch(file, Format.COLUMNS, list(columns.read(text, name)))
    if forced is Format.YEDDA or (forced is None and not is_json and yedda.recognises(text)):
        return Batch(file, Format.YEDDA, list(yedda.read(text, name)))
    if name.lower().endswith(".txt.ann") and not is_json and not pairs.is_annotation(text):
        return "a YEDDA file in which nothing is marked"
    if not is_json and (name.lower().endswith(".ann") or pairs.is_annotation(text)):
        raise Place(name).error(
            "the text of these spans is missing. X.ann needs X.txt beside it, "
            "and a CCKS file X.txt needs X.txtoriginal.txt."
        )
    if forced in pairs.ENDINGS:
        return f"not one of a {forced} pair"
    return _read_objects(file, forced, is_json)


def _read_objects(file: SourceFile, forced: Format | None, is_json: bool) -> Batch | str:
    text, name = file.text, file.name
    if is_table := not is_json and objects.is_table(text):
        entries = objects.table_entries(text, name)
    elif forced or is_json or objects.has_json_lines(text):
        entries = objects.json_entries(text, name)
    else:
        return "not in a known annotation format"
    kind = forced or _format_of(entries)
    if kind is None:
        return "no record in it has a text" if entries else "it has no records"
    records = list(_OWN_READERS.get(kind, span_lists).read(entries))
    label_studio.refuse_addresses(records)
    return Batch(file, kind, records, is_table)


def _format_of(entries: list[objects.JsonRecord]) -> Format | None:
    for kind, reader in _OWN_READERS.items():
        if any(map(reader.recognises, entries)):
            return kind
    for entry in entries:
        if isinstance(objects.first(entry.fields, objects.TEXT_KEYS), str) or any(
            "start" in str(span) for span in span_lists.listed_spans(entry)
        ):
            return span_lists.format_of(entries)
    return None
