"""`medner vectors`: word2vec on the user's raw text."""

import re
from collections.abc import Iterator
from pathlib import Path
from sys import intern

from spacy.vocab import Vocab

from ..io.decoding import read_text
from ..io.docbins import read_docs
from ..io.outputs import Guard, head_of_file, staged
from ..io.sources import paths_under
from ..layers.public_words import public_words
from ..text.folding import fold
from ..text.tokenizers import jieba_words
from ..util.errors import MednerError
from .vectors import is_binary, train_word2vec


def write_vectors(
    sources: list[Path],
    output: Path,
    *,
    words: bool,
    width: int,
    window: int,
    overwrite: bool = False,
) -> int:
    """Train on text files and DocBins, or folders of them. Returns the number of vectors."""
    files = [file for source in sources for file in _files(source)]
    guard = Guard(files, overwrite, _is_vectors)
    guard.check_file(output)
    texts = [
        [
            intern(fold(token))
            for token in (jieba_words(line) if words else line)
            if not token.isspace()
        ]
        for file in files
        for line in _lines(file)
    ]
    if words:
        # The file lists its words, so it gets none that could be a name or a number.
        texts = [list(filter(public_words().__contains__, text)) for text in texts]
    vectors = train_word2vec(texts, width, window)
    with staged(output.parent, guard) as scratch:
        vectors.save_word2vec_format(str(scratch / output.name), binary=is_binary(output))
    return len(vectors)


def _is_vectors(path: Path) -> bool:
    """word2vec's format starts with the number of vectors and their width."""
    return re.match(rb"\d+ \d+\n", head_of_file(path)) is not None


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    files = [path for path in paths_under(source) if path.suffix.lower() in (".txt", ".spacy")]
    if not files:
        raise MednerError(f"{source}: no .txt or .spacy file there.")
    return sorted(files)


def _lines(file: Path) -> Iterator[str]:
    if file.suffix.lower() == ".spacy":
        return (doc.text for doc in read_docs(file, Vocab()))
    return iter(read_text(file).splitlines())
