"""Outputs that appear whole or not at all, and DocBins that fail with a clear message."""

import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from srsly.msgpack import msgpack_decoders

from .errors import MednerError


def shipped(folder: str) -> Path:
    """`configs` or `assets`: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.with_name(folder)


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


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """Yield the Docs of a `.spacy` file, or of every one under a folder."""
    files = sorted(path.rglob("*.spacy")) if path.is_dir() else [path]
    if not files or not path.exists():
        raise MednerError(f"{path}: no .spacy file there. Make one with `medner convert`.")
    for file in files:
        try:
            doc_bin = DocBin().from_disk(file)
        except (ValueError, KeyError, TypeError, zlib.error) as error:
            raise MednerError(
                f"{file}: not a DocBin. Convert annotation files with `medner convert` first."
            ) from error
        docs = doc_bin.get_docs(vocab)
        while batch := _unpacked(docs, 256):
            yield from batch


def _unpacked(docs: Iterator[Doc], count: int) -> list[Doc]:
    # srsly searches all installed entry points twice for each Doc, which is most of the time.
    decoders = msgpack_decoders.get_all()
    msgpack_decoders.get_all = lambda: decoders
    try:
        return list(islice(docs, count))
    finally:
        vars(msgpack_decoders).pop("get_all", None)
