"""Reading and writing DocBins."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..util.errors import MednerError
from .docbin_format import DocBinWriter, docs_of
from .outputs import head_of_file, is_shard_folder

SUFFIX = ".spacy"
# A DocBin is read whole, at 48 bytes a token and several copies. Past the first size, memory is
# kept down by writing a folder of shards, which spaCy's corpus reader takes as it does a file.
ONE_FILE_CHARACTERS, SHARD_CHARACTERS = 5_000_000, 1_000_000


def starts_like_docbin(data: bytes) -> bool:
    return data.startswith((b"\x78\x01", b"\x78\x9c", b"\x78\xda"))  # zlib


def is_docbin(path: Path) -> bool:
    return is_shard_folder(path) or starts_like_docbin(head_of_file(path))


def docbin_files(path: Path) -> list[Path]:
    """A file itself, or every DocBin under a folder."""
    files = sorted(filter(Path.is_file, path.rglob(f"*{SUFFIX}"))) if path.is_dir() else [path]
    if not files or not path.exists():
        raise MednerError(f"{path}: no .spacy file there. Make one with `medner convert`.")
    return files


def docs_in(data: bytes, name: str, vocab: Vocab) -> Iterator[Doc]:
    try:
        return docs_of(DocBin().from_bytes(data), vocab)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise MednerError(
            f"{name}: not a DocBin, or one that was cut short. "
            "Convert annotation files with `medner convert` first."
        ) from None


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    for file in docbin_files(path):
        yield from docs_in(file.read_bytes(), str(file), vocab)


def write_docs(
    docs: Iterable[Doc], characters: int, path: Path, *, user_data: bool = False
) -> None:
    """`characters` is the Docs' total, which decides between a file and a folder of shards."""
    is_folder = characters > ONE_FILE_CHARACTERS
    if is_folder:
        path.mkdir()
    shard, size, number = DocBinWriter(user_data=user_data), 0, 0
    for doc in docs:
        if is_folder and size >= SHARD_CHARACTERS:
            shard.save(path / f"{number:06}{SUFFIX}")
            shard, size, number = DocBinWriter(user_data=user_data), 0, number + 1
        shard.add(doc)
        size += len(doc)
    shard.save(path / f"{number:06}{SUFFIX}" if is_folder else path)
