"""The private folder that holds an uploaded file and its results, for the length of a request."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ABANDONED_SECONDS = 600
_PREFIX = "medner-upload-"
# What Windows forbids in a name, and the names of its devices.
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^(?=(con|prn|aux|nul|com\d|lpt\d) *\.)', re.IGNORECASE)
_LONGEST_STEM = 60


@contextmanager
def scratch_folder() -> Iterator[Path]:
    remove_abandoned()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder:
        yield Path(folder).absolute()


def mark_in_use(folder: Path) -> None:
    os.utime(folder)


def remove_abandoned() -> None:
    """A power cut leaves folders behind, and so does closing the server's window on Windows."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # It is another user's, or has just gone.
            if time.time() - folder.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(folder)


def safe_name(name: str) -> Path:
    """As near the user's own as any system allows, since results and messages give it."""
    path = Path(_UNSAFE.sub("_", name))
    return Path(path.stem[:_LONGEST_STEM] + path.suffix)
