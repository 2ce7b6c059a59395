"""An embedding that starts from word2vec vectors. It keeps hashes of the words, not the words.

A hash can confirm a guess, so only public words and those of clinical mentions keep their rows.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from spacy.attrs import ORTH
from spacy.strings import hash_string
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..schema.identifiers import looks_like_identifier, shipped_terms
from ..text.folding import fold
from .characters import term_key
from .public_words import public_words
from .screening import Mentions, common_characters, private_spans
from .table import Embed, table_embed

# Takes the training texts as lists of tokens. Gives words, commonest first, and their vectors.
VectorSource = Callable[[list[list[str]]], tuple[list[str], np.ndarray]]
# Every row costs time at every update, so a large file gives only this many unseen words.
COMMONEST_WORDS = 30_000
SPREAD = 0.3


def build_pretrained_embed(vectors: VectorSource) -> Embed:
    init, keys = partial(_init, vectors), np.empty(0, np.uint64)
    attrs = {"keys": keys, "wants_corpus": True, "screen": _screen, "screened": False}
    return table_embed("pretrained_embed", None, _rows, init, 0.1, **attrs)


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
    tokens = {token.text for doc in X for token in doc}
    model.attrs["learn"] = partial(_learn, {term_key(token): normalise(token) for token in tokens})


def _learn(words: dict[int, str], model: Embed, texts: Sequence[Mentions]) -> None:
    clinical: set[str] = set()
    identifiers: set[str] = set()
    for text, flags in zip(texts, private_spans(texts, words), strict=True):
        for (first, stop, _), is_private in zip(text.spans, flags, strict=True):
            own = [words[key] for key in text.tokens[first:stop].tolist()]
            if not is_private:
                clinical.update(word for word in own if not looks_like_identifier(word))
            elif len(own) == 1 and len(own[0]) > 1:
                # A name may be an ordinary word, such as 高原.
                identifiers.update(own)
    _keep_public(model, clinical, identifiers - shipped_terms())
    model.attrs["learn"] = None


def _screen(model: Embed) -> int:
    return 0 if model.attrs["screened"] else _keep_public(model, set(), set())


def _keep_public(model: Embed, clinical: set[str], identifiers: set[str]) -> int:
    """Returns the number of rows that went."""
    keys = model.attrs["keys"]
    kept = _among(keys, common_characters())
    # A table of characters need not wait for the list of words.
    if not kept.all():
        kept = _among(keys, public_words() | clinical) & ~_among(keys, identifiers)
    table = model.ops.to_numpy(model.get_param("E"))
    model.set_param("E", model.ops.asarray2f(np.vstack([table[:-2][kept], table[-2:]])))
    model.attrs.update(keys=keys[kept], screened=True)
    return int((~kept).sum())


def _among(keys: np.ndarray, words: set[str] | frozenset[str]) -> np.ndarray:
    return np.isin(keys, np.fromiter(map(hash_string, words), np.uint64, len(words)))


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
