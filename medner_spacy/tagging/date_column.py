"""`--date-column`: the day on which each note was written."""

from datetime import date

from ..io.cells import is_blank
from ..io.headings import listed, matching
from ..io.notes import Survey
from ..schema.findings import FindingSchema
from ..schema.notes import Note
from ..text.dates import day_of
from ..util.errors import MednerError
from ..util.wording import counted


class DateColumn:
    """Gives a note's day. A cell that holds none is counted, and its note is tagged without."""

    def __init__(self, wanted: str, survey: Survey, schema: FindingSchema) -> None:
        if "date" not in schema.names:
            raise MednerError("--date-column needs a pipeline with medner_details.")
        self._wanted, self._names = wanted, matching(survey.kinds, wanted)
        if not self._names:
            others = listed(survey.kinds) or "none"
            raise MednerError(f"No column {wanted!r} for --date-column. Beside the text: {others}.")
        self._unread = self._first_unread = self._last_unread = 0

    def __call__(self, note: Note) -> date | None:
        cell = next((note.fields[name] for name in self._names if name in note.fields), None)
        if is_blank(cell):
            return None
        day = day_of(cell)
        if day is None and note.number != self._last_unread:
            self._unread += 1
            self._first_unread, self._last_unread = self._first_unread or note.number, note.number
        return day

    def notices(self) -> list[str]:
        if not self._unread:
            return []
        return [
            f"{self._wanted!r} holds no day such as 2021-03-05 in {counted(self._unread, 'record')}"
            f", first in record {self._first_unread}. It was not used there."
        ]
