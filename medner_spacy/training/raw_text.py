"""`medner vectors`: word2vec on the user's raw text."""

from collections.abc import Iterator
from pathlib import Path
from sys import intern

from spacy.vocab import Vocab

from ..io.docbins import read_docs
from ..io.outputs import staged
from ..io.textfiles import read_text
from ..text.folding import fold
from ..text.tokenizers import jieba_words
from ..util.errors import MednerError
from .vectors import is_binary, train_word2vec


def write_vectors(
    sources: list[Path], output: Path, *, words: bool, width: int, window: int
) -> int:
    """Train on text files and DocBins, or folders of them. Returns the number of vectors."""
    files = [file for source in sources for file in _files(source)]
    if any(output.exists() and output.samefile(file) for file in files):
        raise MednerError(f"{output}: this is one of the inputs. Name another file.")
    texts = [
        [
            intern(fold(token))
            for token in (jieba_words(line) if words else line)
            if not token.isspace()
        ]
        for file in files
        for line in _lines(file)
    ]
    vectors = train_word2vec(texts, width, window)
    with staged(output.parent) as scratch:
        vectors.save_word2vec_format(str(scratch / output.name), binary=is_binary(output))
    return len(vectors)


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    files = [path for path in source.rglob("*") if path.suffix.lower() in (".txt", ".spacy")]
    if not files:
        raise MednerError(f"{source}: no .txt or .spacy file there.")
    return sorted(files)


def _lines(file: Path) -> Iterator[str]:
    if file.suffix.lower() == ".spacy":
        return (doc.text for doc in read_docs(file, Vocab()))
    return iter(read_text(file).splitlines())
