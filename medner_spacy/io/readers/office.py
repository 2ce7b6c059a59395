"""What the Office formats share: most are zips, and their libraries fail in many ways."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO
from zipfile import ZipFile

from ...util.errors import MednerError

# Real sheets shrink some 10 to 50 times. Their strings and a document's text are read whole.
_MAX_RATIO, _SMALL_BYTES, _MAX_HELD_BYTES = 250, 50 * 2**20, 2**30


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """`kind` is what the file should be, such as "an Excel workbook"."""
    try:
        # The warnings are about features that would be lost if the file were saved.
        with warnings.catch_warnings(action="ignore"):
            yield
    except MednerError:
        raise
    except Exception:  # Whichever part is damaged fails in its own way.
        raise MednerError(
            f"{name}: not {kind}, or one that is damaged or has a password. "
            "Save it as .xlsx, CSV, .docx or text. If it is a zip, unpack it."
        ) from None


def checked_members(stream: BinaryIO, name: str) -> list[str]:
    """The names in a zip, unless it would unpack to far more than any real file does."""
    with reading(name, "an Office file"), ZipFile(stream) as archive:
        members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    held = sum(member.file_size for member in members if "worksheets/" not in member.filename)
    allowed = max(_SMALL_BYTES, _MAX_RATIO * stream.seek(0, io.SEEK_END))
    if unpacked > allowed or held > _MAX_HELD_BYTES:
        raise MednerError(
            f"{name}: it unpacks to {unpacked >> 20:,} MiB, past the limit of {_MAX_RATIO} times "
            f"its size, or {_MAX_HELD_BYTES >> 20:,} MiB of text. Save it as CSV, or in parts."
        )
    stream.seek(0)
    return [member.filename for member in members]
