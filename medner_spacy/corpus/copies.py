"""Corpora often come twice in one folder: as JSON and as tag columns, or beside their zip."""

from collections import Counter, defaultdict
from itertools import accumulate

from ..schema.gold import Entity, longest_first
from ..util.wording import quoted
from . import offsets
from .options import CorpusOptions, Format
from .readers import Batch
from .readers.pairs import ENDINGS
from .records import Annotated, without_spaces
from .report import Report

# With fewer labels in common, a file is another annotation of the same texts.
_MIN_AGREEMENT = 0.9
_DERIVED = (Format.COLUMNS, Format.DOCBIN)


def find_copies(batches: list[Batch], reading: CorpusOptions) -> dict[str, str]:
    """By file name, the files that repeat another format or archive, and what each repeats.

    Repeats within one format are left alone: two patients can have the same note.
    """
    if len({_origin(batch) for batch in batches}) < 2:
        return {}
    # One pair is too little to tell a copy by, so a folder of pairs is judged as a whole.
    editions: dict[object, list[Batch]] = defaultdict(list)
    for batch in batches:
        editions[_origin(batch) if batch.format in ENDINGS else batch.file.name].append(batch)
    copies: dict[str, str] = {}
    seen: dict[str, tuple[Batch, Counter[str]]] = {}
    for edition in sorted(editions.values(), key=_preference):
        contents = [
            (without_spaces(record.text), batch, Counter(claim.label for claim in record.claims))
            for batch in edition
            for record in batch.records
            if record.text.strip() and not record.left_out
        ]
        origin = _origin(edition[0])
        if contents and all(t in seen and _origin(seen[t][0]) != origin for t, _, _ in contents):
            agreed = sum((labels & seen[text][1]).total() for text, _, labels in contents)
            if agreed >= _MIN_AGREEMENT * sum(labels.total() for _, _, labels in contents):
                originals = {id(seen[t][0]): seen[t][0] for t, _, _ in contents}
                # A DocBin is not edited, so one that differs is an older output.
                if edition[0].format is not Format.DOCBIN and not reading.texts_only:
                    _refuse_edited(edition, list(originals.values()), reading)
                copies |= {batch.file.name: seen[t][0].file.name for t, batch, _ in contents}
                continue
        for text, batch, labels in contents:
            seen.setdefault(text, (batch, labels))
    return copies


def _refuse_edited(copy: list[Batch], originals: list[Batch], reading: CorpusOptions) -> None:
    """Where a copy differs, it or its original was corrected, and only the user knows which."""
    versions = defaultdict(list)
    for text in _placed(originals, reading):
        versions[without_spaces(text.text)].append(text)
    is_flat = copy[0].format is Format.COLUMNS
    for text in _placed(copy, reading):
        rivals = versions[without_spaces(text.text)]
        if not any(_agree(text, original, is_flat) for original in rivals):
            raise text.place.error(
                f"this file repeats another, but has other spans on {quoted(text.text, 20)} "
                f"than {rivals[0].place}. Name the one to read."
            )


def _placed(batches: list[Batch], reading: CorpusOptions) -> list[Annotated]:
    texts = []
    for batch in batches:
        records = [record for record in batch.records if not record.left_out]
        convention = offsets.settle(records, reading.unit)
        texts += [offsets.place(record, convention, Report()) for record in records]
    return texts


def _agree(copy: Annotated, original: Annotated, is_flat: bool) -> bool:
    if copy.unknown or original.unknown:
        return True
    spans, whole = _spans_without_spaces(copy), _spans_without_spaces(original)
    # Tag columns keep only one of the spans that overlap, and may cut the others short.
    overlap = is_flat and bool(longest_first(original.entities)[1])
    return spans == whole or overlap


def _spans_without_spaces(text: Annotated) -> set[Entity]:
    before = [0, *accumulate(not character.isspace() for character in text.text)]
    return {Entity(before[start], before[end], label) for start, end, label in text.entities}


def _origin(batch: Batch) -> tuple[str | None, Format, bool]:
    return batch.file.archive, batch.format, batch.is_table


def _preference(edition: list[Batch]) -> tuple[bool, int]:
    """Offsets before what was made from them, then the fuller before the smaller."""
    records = [record for batch in edition for record in batch.records if not record.left_out]
    return edition[0].format in _DERIVED, -sum(1 + len(record.claims) for record in records)
