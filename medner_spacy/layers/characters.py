"""Embeddings of characters and their n-grams. They store nothing of the training text."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from spacy.attrs import ORTH
from spacy.strings import StringStore, hash_string
from spacy.tokens import Doc
from thinc.api import concatenate

from ..text.columns import PerToken
from ..text.folding import fold
from .table import Embed, table_embed

# Rows that the rare characters, and tokens longer than a character, share by hash.
SHARED_ROWS = 1024
_MIX = np.uint64(0x9E3779B97F4A7C15)
SPACE_KEY, STOP_KEY = 3, 7
# No term reaches across one of these.
_STOPS = frozenset("。,;!?")


class TokenNumbers(NamedTuple):
    """For each token: its row in the character table, its folded hash, and its key in a term."""

    rows: np.ndarray
    hashes: np.ndarray
    term_keys: np.ndarray


def build_char_embed(
    width: int = 128,
    bigram_width: int = 32,
    bigram_rows: int = 16384,
    noise: float = 0.1,
    bigram_noise: float = 1.0,
) -> Embed:
    """A vector for the character, beside one for the pair that it begins."""
    init = partial(_init_table, n_character_rows(), 0.1)
    chars = table_embed("char_embed", width, _char_rows, init, noise)
    if not bigram_width:
        return chars
    return concatenate(chars, build_ngram_embed(bigram_width, bigram_rows, [[0, 1]], bigram_noise))


def build_ngram_embed(
    width: int, rows: int, templates: list[list[int]], noise: float = 0.5
) -> Embed:
    """The sum of a hashed row for each template: the offsets, from a token, of one n-gram."""
    from .screening import hide_private_ngrams

    init = partial(_init_ngrams, rows)
    find_rows, learn = partial(_ngram_rows, templates), partial(hide_private_ngrams, templates)
    return table_embed("ngram_embed", width, find_rows, init, noise, learn=learn, screened=False)


def _init_ngrams(n_rows: int, model: Embed, X: object = None, Y: object = None) -> None:
    _init_table(n_rows, 0.01, model)
    model.attrs["screened"] = True


def _init_table(
    n_rows: int, spread: float, model: Embed, X: object = None, Y: object = None
) -> None:
    table = np.random.normal(0.0, spread, (n_rows, model.get_dim("nO")))
    model.set_param("E", model.ops.asarray2f(table.astype(np.float32)))


@cache
def _own_rows() -> dict[str, int]:
    """ASCII and GB 2312, which is nearly all of any note, folded."""
    codes = (bytes([high, low]) for high in range(0xA1, 0xF8) for low in range(0xA1, 0xFF))
    chars = {code.decode("gb2312", errors="ignore") for code in codes} | set(map(chr, range(128)))
    return {char: row for row, char in enumerate(sorted(set(fold("".join(chars)))))}


def n_character_rows() -> int:
    return len(_own_rows()) + SHARED_ROWS


def character_row(token: str) -> int:
    folded, own = fold(token), _own_rows()
    return own[folded] if folded in own else len(own) + hash_string(folded) % SHARED_ROWS


def term_key(token: str) -> int:
    folded = fold(token)
    if token.isspace():
        return SPACE_KEY
    script = 0 if not folded.isascii() else 1 if folded.isalpha() else 2 if folded.isdigit() else 0
    return STOP_KEY if folded in _STOPS else hash_string(folded) & ~3 | script


def _numbers(token: str) -> tuple[int, int, int]:
    return character_row(token), hash_string(fold(token)), term_key(token)


_cached_numbers = PerToken(_numbers, len(TokenNumbers._fields))


def numbers_of(orths: np.ndarray, strings: StringStore) -> TokenNumbers:
    return TokenNumbers(*_cached_numbers(orths, strings).T.copy())


def token_numbers(docs: list[Doc]) -> TokenNumbers:
    return numbers_of(np.concatenate([doc.to_array(ORTH) for doc in docs]), docs[0].vocab.strings)


def _char_rows(model: Embed, docs: list[Doc]) -> np.ndarray:
    return token_numbers(docs).rows[:, None]


def _ngram_rows(templates: list[list[int]], model: Embed, docs: list[Doc]) -> np.ndarray:
    # Zeros between the texts keep an n-gram from reaching into a batch-mate.
    gap = max(abs(offset) for template in templates for offset in template)
    lengths = [len(doc) for doc in docs]
    positions = np.arange(sum(lengths)) + gap * np.repeat(np.arange(1, len(docs) + 1), lengths)
    keys = np.zeros(sum(lengths) + gap * (len(docs) + 1), np.uint64)
    keys[positions] = token_numbers(docs).hashes
    hashes = np.empty((len(positions), len(templates)), np.uint64)
    for column, template in enumerate(templates):
        mixed = np.full(len(positions), column + 1, np.uint64)
        for offset in template:
            mixed = (mixed ^ keys[positions + offset]) * _MIX
        hashes[:, column] = mixed >> np.uint64(32)
    return hashes % np.uint64(len(model.get_param("E")))
