"""`medner export`: tag columns for other trainers, and tasks for annotation tools."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..io.outputs import Guard, head_of_file, staged_file
from ..schema.gold import all_entities, longest_first
from ..util.errors import MednerError
from ..util.wording import counted, quoted
from . import labels
from .loading import load
from .offsets import Convention, Ruler
from .options import CorpusOptions, ExportFormat, OffsetUnit
from .readers.column_rows import ESCAPES
from .readers.span_lists import GUESSES_KEY, UNIT_KEY
from .readers.tags import OUTSIDE, UNKNOWN
from .records import Annotated
from .report import Report

# The role of a first, an inner and a last character, and of one alone.
_ROLES = {
    ExportFormat.BIO: "BIIB",
    ExportFormat.BIOES: "BIES",
    ExportFormat.BMES: "BMES",
    ExportFormat.BILUO: "BILU",
}
TOOL_BY_SUFFIX = {".jsonl": ExportFormat.DOCCANO, ".json": ExportFormat.LABEL_STUDIO}
_FORMAT_BY_SUFFIX = {
    **TOOL_BY_SUFFIX,
    **dict.fromkeys((".txt", ".tsv", ".conll"), ExportFormat.BIO),
    **{f".{scheme}": scheme for scheme in _ROLES},
}
# How each of our exports starts. The tools' own exports, with the corrections, start with an id.
_STRING = r'"(\\.|[^"\\])*"'
_OWN_START = re.compile(
    rf'\{{"text": {_STRING}(, "patient_id": {_STRING})?, "label": \['
    r'|\[\n\{"data": \{"text": '
    r"|([^\t\n]{1,6}\t(O|-|[BIESMLU]-[^\t\n]+)\n)+(\n|[^\n]*\Z)"
)


@dataclass
class GuessesReport(Report):
    """The sources' spans were not read, so the model's are counted in their place."""

    guessed: int = 0

    def lines(self) -> list[str]:
        account = f"Spans: {self.guessed:,} guessed by the model. Any in the sources were not used"
        return [account if line.startswith("Spans: ") else line for line in super().lines()]


def export(
    sources: Sequence[Path],
    output: Path,
    reading: CorpusOptions | None = None,
    *,
    to: ExportFormat | None = None,
    model: Language | None = None,
    predictions: bool = False,
    label_map: str = "",
    overwrite: bool = False,
    protected: Sequence[Path] = (),
) -> Report:
    """With `model`, its predictions take the place of the sources' own spans.

    `protected` are further inputs, such as the model's files.
    """
    to = to or _FORMAT_BY_SUFFIX.get(output.suffix.lower())
    if to is None:
        raise MednerError(f"{output}: name the format with --to {'|'.join(ExportFormat)}.")
    renames = labels.parse_label_map(label_map)
    corpus = load(sources, replace(reading or CorpusOptions(), texts_only=bool(model)))
    guard = Guard([*corpus.inputs, *protected, *labels.files_in(label_map)], overwrite, _is_export)
    guard.check_file(output)
    texts = corpus.texts
    if model:
        _predict(texts, model)
        guessed = sum(len(text.entities) for text in texts)
        corpus.report = GuessesReport(**vars(corpus.report), guessed=guessed)
    for text in texts:
        text.is_guessed |= bool(model) or predictions
    labels.rename(corpus, renames)
    corpus.report.notes += _losses(texts, to)
    with staged_file(output, guard) as path:
        write_texts(texts, path, to)
    corpus.report.written.append(f"{output} as {to}: {counted(len(texts), 'record')}")
    return corpus.report


def write_texts(texts: list[Annotated], output: Path, to: ExportFormat) -> None:
    if to is ExportFormat.DOCCANO:
        pieces = _doccano(texts)
    elif to is ExportFormat.LABEL_STUDIO:
        pieces = _label_studio(texts)
    else:
        pieces = (_columns(text, _ROLES[to]) for text in texts if text.text)
    with output.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(pieces)


def _is_export(path: Path) -> bool:
    return _OWN_START.match(head_of_file(path).decode(errors="replace")) is not None


def _predict(texts: list[Annotated], nlp: Language) -> None:
    for text in texts:
        if len(text.text) > nlp.max_length:
            raise text.place.error(f"the model takes at most {nlp.max_length:,} characters a text.")
    for text, doc in zip(texts, nlp.pipe(text.text for text in texts), strict=True):
        # Some tokenizers drop or change white space, and the offsets are those of the Doc.
        text.text, text.entities = doc.text, all_entities(doc)


def _losses(texts: list[Annotated], to: ExportFormat) -> Iterator[str]:
    if to in _ROLES:
        if nested := sum(len(longest_first(text.entities)[1]) for text in texts):
            yield f"tag columns cannot overlap, which leaves out {counted(nested, 'shorter span')}"
        if empty := sum(not text.text for text in texts):
            yield f"tag columns cannot hold the {counted(empty, 'record')} with an empty text"
    elif partial := sum(bool(text.unknown) for text in texts):
        yield f"{to} cannot mark characters as unknown; look over {counted(partial, 'record')}"
    if partial := sum(text.marked is not None for text in texts):
        yield f"{counted(partial, 'record')} mark only some labels: convert them back with --marks"


def _columns(text: Annotated, roles: str) -> str:
    tags = [OUTSIDE] * len(text.text)
    for start, end in text.unknown:
        tags[start:end] = [UNKNOWN] * (end - start)
    for start, end, label in longest_first(text.entities)[0]:
        if not ESCAPES.keys().isdisjoint(label):
            raise text.place.error(f"tag columns cannot hold the label {quoted(label)}.")
        first, inner, last, alone = (f"{role}-{label}" for role in roles)
        length = end - start
        tags[start:end] = [first, *[inner] * (length - 2), last] if length > 1 else [alone]
    tokens = (ESCAPES.get(character, character) for character in text.text)
    return "".join(f"{token}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True)) + "\n"


def _doccano(texts: list[Annotated]) -> Iterator[str]:
    """Doccano imports nothing unless every line has the same keys."""
    for text in texts:
        # It draws spans in the browser, which counts UTF-16 units.
        ruler = Ruler(text.text, Convention(unit=OffsetUnit.UTF_16))
        # A project that allows no overlap keeps the first span, so the longest comes first.
        entities = sorted(text.entities, key=lambda entity: (entity.start, -entity.end))
        spans = [[ruler.offset(e.start), ruler.offset(e.end), e.label] for e in entities]
        record = _task_data(text) | {
            "label": spans,
            UNIT_KEY: OffsetUnit.UTF_16,
            GUESSES_KEY: spans if text.is_guessed else None,
        }
        yield json.dumps(record, ensure_ascii=False) + "\n"


def _label_studio(texts: list[Annotated]) -> Iterator[str]:
    for number, text in enumerate(texts):
        result = [
            {
                "id": f"span{index}",
                "from_name": "label",
                "to_name": "text",
                "type": "labels",
                "value": {"start": a, "end": b, "text": text.text[a:b], "labels": [label]},
            }
            for index, (a, b, label) in enumerate(text.entities)
        ]
        key = "predictions" if text.is_guessed else "annotations"
        task = {"data": _task_data(text), key: [{"result": result}]}
        yield (",\n" if number else "[\n") + json.dumps(task, ensure_ascii=False)
    yield "\n]\n"


def _task_data(text: Annotated) -> dict[str, Any]:
    """Both tools hand extra fields back, so the patient survives correction."""
    return {"text": text.text, "patient_id": text.patient or ""}
