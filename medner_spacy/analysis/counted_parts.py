"""What `medner stats` counts: records, patients or prescriptions."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from ..io.cells import as_text
from ..io.tagged import Tagged
from ..io.tagged_columns import RECORD
from ..schema.notes import COLUMN
from .carried import column_named, id_of

PRESCRIPTION = "prescription"


def counted_parts(parts: Iterable[Tagged], per: str | None) -> Iterator[tuple[Hashable, Tagged]]:
    """Findings, with a key that they share if they count as one. `per` is as in `--per`."""
    for number, part in enumerate(parts):
        record = number if part.key is None else (hash(part.key),)
        if per == PRESCRIPTION:
            yield from _prescriptions(record, part)
        elif per is None:
            yield record, part
        else:
            name = per if per in part.fields else column_named(part.fields, per, "--per")
            # Every run numbers its records from 1, and records with no id are not one patient.
            yield (name != RECORD and id_of(part.fields[name])) or record, part


def _prescriptions(record: Hashable, part: Tagged) -> Iterator[tuple[Hashable, Tagged]]:
    rows = defaultdict(list)
    for row, cell in enumerate(part.findings.get(PRESCRIPTION, ())):
        if number := id_of(cell):
            rows[number].append(row)
    for number, own in rows.items():
        findings = {name: [column[row] for row in own] for name, column in part.findings.items()}
        # Each text numbers its prescriptions from 1.
        key = record, as_text(part.fields.get(COLUMN)), number
        yield key, part._replace(findings=dict(findings))
