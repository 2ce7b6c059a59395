"""Reading and writing DocBins."""

import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from srsly.msgpack import msgpack_decoders

from ..util.errors import MednerError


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
