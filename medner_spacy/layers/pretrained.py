"""An embedding that starts from word2vec vectors. It keeps hashes of the words, not the words."""

from collections.abc import Callable
from functools import partial

import numpy as np
from spacy.attrs import ORTH
from spacy.strings import hash_string
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..text.folding import fold
from .table import Embed, table_embed

# Takes the training texts as lists of tokens. Gives words, commonest first, and their vectors.
VectorSource = Callable[[list[list[str]]], tuple[list[str], np.ndarray]]
# Every row costs time at every update, so a large file gives only this many unseen words.
COMMONEST_WORDS = 30_000
SPREAD = 0.3


def build_pretrained_embed(vectors: VectorSource) -> Embed:
    init, keys = partial(_init, vectors), np.empty(0, np.uint64)
    return table_embed("pretrained_embed", None, _rows, init, 0.1, keys=keys, wants_corpus=True)


def normal_form(vocab: Vocab) -> Callable[[str], str]:
    norms = vocab.lookups.get_table("lexeme_norm", {})
    return lambda token: norms.get(folded := fold(token), folded)


def _init(source: VectorSource, model: Embed, X: list[Doc], Y: object = None) -> None:
    if model.has_param("E"):
        return
    normalise = normal_form(X[0].vocab)
    texts = [[normalise(token.text) for token in doc if not token.is_space] for doc in X]
    words, vectors = source(texts)
    seen = {token for text in texts for token in text}
    rows: dict[int, int] = {}
    for row, word in enumerate(map(normalise, words)):
        if row < COMMONEST_WORDS or word in seen:
            rows.setdefault(hash_string(word), row)
    keys = sorted(rows)
    table = vectors[[rows[key] for key in keys]]
    # Files differ in scale, and the learning rate should not have to.
    table = (table - table.mean(axis=0)) * (SPREAD / max(table.std(axis=0).mean(), 1e-6))
    # The last two rows are for unknown tokens and for white space.
    table = np.vstack([table, np.zeros((2, table.shape[1]))]).astype(np.float32)
    model.attrs["keys"] = np.array(keys, np.uint64)
    model.set_dim("nO", table.shape[1])
    model.set_param("E", model.ops.asarray2f(table))


def _rows(model: Embed, docs: list[Doc]) -> np.ndarray:
    normalise, keys = normal_form(docs[0].vocab), model.attrs["keys"]
    wanted = _per_token(docs, lambda token: 0 if token.isspace() else hash_string(normalise(token)))
    rows = keys.searchsorted(wanted)
    return np.where(keys.take(rows, mode="clip") == wanted, rows, len(keys) + (wanted == 0))[
        :, None
    ]


def _per_token(docs: list[Doc], number_of: Callable[[str], int]) -> np.ndarray:
    """Apply `number_of` to every token's text, calling it once for each distinct one."""
    orths = np.concatenate([doc.to_array(ORTH) for doc in docs])
    distinct, inverse = np.unique(orths, return_inverse=True)
    strings = docs[0].vocab.strings
    return np.array([number_of(strings[orth]) for orth in distinct.tolist()], np.uint64)[inverse]
