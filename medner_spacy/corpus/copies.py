"""Corpora often come twice in one folder: as JSON and as tag columns, or beside their zip."""

from collections import Counter, defaultdict

from .options import Format
from .readers import Batch
from .readers.pairs import ENDINGS
from .records import without_spaces

# Tag columns lose nested spans, so a copy need not agree on every one.
_MIN_AGREEMENT = 0.9
_DERIVED = (Format.COLUMNS, Format.DOCBIN)


def find_copies(batches: list[Batch]) -> dict[str, str]:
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
                copies |= {batch.file.name: seen[t][0].file.name for t, batch, _ in contents}
                continue
        for text, batch, labels in contents:
            seen.setdefault(text, (batch, labels))
    return copies


def _origin(batch: Batch) -> tuple[str | None, Format, bool]:
    return batch.file.archive, batch.format, batch.is_table


def _preference(edition: list[Batch]) -> tuple[bool, int]:
    """Offsets before what was made from them, then the fuller before the smaller."""
    records = [record for batch in edition for record in batch.records if not record.left_out]
    return edition[0].format in _DERIVED, -sum(1 + len(record.claims) for record in records)
