"""A text to tag, with what its file says about it."""

import re
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..text.dates import day_of
from ..text.folding import fold
from ..util.errors import MednerError

# Under this key of `doc.user_data` is the name of the column that the text came from.
COLUMN = "column"
# Under this one is the day on which the text was written, as a date or as ISO text.
WRITTEN_ON = "written_on"
# What a patient's id is called, without spaces and marks. An id that a patient keeps comes before
# that of one stay or visit. A name or an identity card's number is not carried along.
_PATIENT_NAMES = [
    re.compile(pattern)
    for pattern in (
        "(patient|pat|pt|person|subject)(id|no|num|number|code)|pid|empi",
        "(患者|病人|病患|受[试試]者)(主索引|唯一)?(id|[编編]?[号號]|[编編][码碼]|[标標][识識])|(患者)?主索引[号號]?",
        "mrn|medicalrecord(id|no|number)|(住院)?(病案|病[历歷例]|[档檔]案|登[记記])(id|[编編]?[号號][码碼]?)",
        "patient",
        "(inpatient|hospital|admission|hadm)(id|no|number)|zyh|住院(id|([编編]|流水)?[号號][码碼]?)",
        "(outpatient|visit|encounter)(id|no|number)|([门門急就][诊診])(id|([编編卡]|流水)?[号號])",
    )
]


class Note(NamedTuple):
    """`number` counts a run's records from 1, bad ones too. `fields` are the other columns.

    A record gives a note for each of its text columns.
    """

    number: int
    source: str
    column: str
    text: str
    fields: dict[str, Any]


def written_on(doc: Doc) -> date | None:
    given = doc.user_data.get(WRITTEN_ON)
    if given is None:
        return None
    if (day := day_of(given)) is None:
        raise MednerError(f'doc.user_data["{WRITTEN_ON}"] must be a day, such as "2021-03-05".')
    return day


def patient_in(fields: Mapping[str, Any]) -> str | None:
    """The patient's id, among the fields or in a `meta` or `data` object there."""
    found = [
        (rank, patient)
        for holder in (fields, fields.get("meta"), fields.get("data"))
        if isinstance(holder, Mapping)
        for name, value in holder.items()
        if (rank := _rank_as_patient(name)) is not None and (patient := _as_id(value))
    ]
    return min(found, key=lambda ranked: ranked[0])[1] if found else None


@lru_cache(maxsize=4096)
def _rank_as_patient(name: str) -> int | None:
    key = re.sub(r"[\W_]", "", fold(name))
    return next((n for n, pattern in enumerate(_PATIENT_NAMES) if pattern.fullmatch(key)), None)


def _as_id(value: Any) -> str:
    """Data frames write 7 as 7.0, and a missing id as NaN or NULL."""
    if isinstance(value, bool | list | Mapping):
        return ""
    text = re.sub(r"^(\d+)\.0$", r"\1", str(value).strip())
    return "" if text.lower() in ("none", "null", "nan", "n/a", "-", "无") else text
