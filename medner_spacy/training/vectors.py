"""Skip-gram word2vec vectors: trained with gensim, or read from a file."""

import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..layers.pretrained import VectorSource
from ..util.errors import MednerError, require

# Small corpora are read more often, up to about this many tokens in all.
TOKEN_BUDGET = 3_000_000


def train_word2vec(texts: list[list[str]], width: int = 300, window: int = 5) -> Any:
    """Gensim's KeyedVectors for the tokens that occur at least twice."""
    gensim = require("gensim", extra="vectors")
    limit = gensim.models.word2vec.MAX_WORDS_IN_BATCH  # Gensim drops what lies past it.
    texts = [text[i : i + limit] for text in texts for i in range(0, len(text), limit)]
    # One worker, because more would make the result differ from run to run.
    model = gensim.models.Word2Vec(vector_size=width, window=window, sg=1, min_count=2, workers=1)
    model.build_vocab(texts)
    if not len(model.wv):
        raise MednerError("There is too little text to train vectors: no token occurs twice.")
    epochs = int(np.clip(TOKEN_BUDGET // model.corpus_total_words, 3, 20))
    model.train(texts, total_examples=len(texts), epochs=epochs)
    return model.wv


def is_binary(path: Path) -> bool:
    return ".bin" in map(str.lower, path.suffixes)


def read_word2vec(path: Path) -> Any:
    """Read word2vec's text or binary (`.bin`) format, or GloVe's. The file may be compressed."""
    gensim = require("gensim", extra="vectors")
    try:
        with gensim.utils.open(str(path), "rb") as file:
            headed = len(file.readline().split()) == 2
        return gensim.models.KeyedVectors.load_word2vec_format(
            str(path), binary=is_binary(path), no_header=not headed
        )
    except (OSError, ValueError, EOFError, TypeError, zlib.error) as error:
        raise MednerError(
            f"{path}: cannot be read as UTF-8 vectors in word2vec's or GloVe's format. {error}"
        ) from error


def make_vector_source(path: str | None = None, width: int = 300, window: int = 5) -> VectorSource:
    """The vectors at `path` or, without one, vectors trained on the training texts."""
    return partial(_vectors, path, width, window)


def _vectors(
    path: str | None, width: int, window: int, texts: Iterable[list[str]]
) -> tuple[list[str], np.ndarray]:
    vectors = read_word2vec(Path(path)) if path else train_word2vec(list(texts), width, window)
    words = [word for word in vectors.index_to_key if word is not None]
    return words, vectors.vectors[: len(words)]
