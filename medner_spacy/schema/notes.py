"""A text to tag, with what its file says about it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..text.folding import fold

# Under this key of `doc.user_data` is the name of the column that the text came from.
COLUMN = "column"
PATIENT_KEYS = ("patient_id", "patientid", "patient")


class Note(NamedTuple):
    """`number` counts a run's records from 1, bad ones too. `fields` are the other columns.

    A record gives a note for each of its text columns.
    """

    number: int
    source: str
    column: str
    text: str
    fields: dict[str, Any]


def patient_in(fields: Mapping[str, Any]) -> str | None:
    """The patient's id, among the fields or in a `meta` or `data` object there."""
    for holder in (fields, fields.get("meta"), fields.get("data")):
        if isinstance(holder, Mapping):
            values = {fold(name).strip(): value for name, value in holder.items()}
            for key in PATIENT_KEYS:
                if values.get(key) is not None:
                    return str(values[key]).strip() or None
    return None
