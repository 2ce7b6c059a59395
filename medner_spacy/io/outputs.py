"""Outputs that appear whole or not at all, and DocBins that fail with a clear message."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose entries move into `folder` if the block succeeds.

    Entries of the same name are replaced; everything else in `folder` stays.
    """
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with tempfile.TemporaryDirectory(prefix=".medner-", dir=nearest) as name:
        new, old = Path(name, "new"), Path(name, "old")
        new.mkdir()
        old.mkdir()
        yield new
        folder.mkdir(parents=True, exist_ok=True)
        for entry in list(new.iterdir()):
            target = folder / entry.name
            if entry.is_dir() and target.is_dir():
                target.rename(old / entry.name)
            entry.replace(target)
