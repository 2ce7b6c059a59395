"""What the page sends with a file."""

from pydantic import BaseModel


class Upload(BaseModel):
    """What the page wants of a file. Until the user has chosen, it wants the file's columns."""

    name: str
    is_chosen: bool = False
    sheet: str | None = None
    text_columns: tuple[str, ...] = ()
    # Without one, each row is a patient.
    patient_column: str | None = None
    date_column: str | None = None
    concepts: str = ""
