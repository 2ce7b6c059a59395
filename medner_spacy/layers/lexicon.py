"""A layer that tells each token which known terms it lies in, and where."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import srsly
from spacy.tokens import Doc
from thinc.api import Model, deserialize_attr, serialize_attr
from thinc.types import Floats2d

from ..batching import windows
from ..folding import fold
from .characters import token_numbers
from .lstm import NO_ROW
from .table import Embed
from .terms import MOST_FEATURES, ROLES, TermIndex, index_of, keys_of, mark, matches_in

SPREAD = 0.2
# The training texts fall in folds. One that saw its own mentions would teach the network to copy.
FOLDS = 15
# Neighbouring pieces are from one note, and share its terms, so a fold is a few long runs.
RUNS = 3
EVERYWHERE = 0xFFFF
_PERSONAL = re.compile(
    r"(patient|doctor|person|full|sur)?[-_ ]?names?|per(son)?|patient|doctor|id|phone|address"
    r"|.*(姓名|人名|地址|住址|电话|证号)"
)


class Mention(NamedTuple):
    tokens: slice
    label: str


@dataclass(frozen=True)
class Lexicon:
    """Entries sorted by their terms' `keys`. `kinds` index `names`: a term list, or a label.

    While training, an entry has a bit for each fold that may see it, and `fold_of` knows the texts.
    """

    keys: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint32))
    kinds: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint16))
    names: Sequence[str] = ()
    seen_by: np.ndarray | None = None
    fold_of: dict[int, int] = field(default_factory=dict)

    @cached_property
    def index(self) -> TermIndex:
        return index_of(self.keys)

    def rows(
        self, tokens: np.ndarray, bounds: np.ndarray, base: int = 0, *, is_train: bool = False
    ) -> np.ndarray:
        """Each token's features, counted from `base`. Column 0 is left for the caller."""
        matches = matches_in(tokens, bounds, self.index)
        if is_train and self.seen_by is not None:
            texts = np.split(tokens, bounds[1:-1])
            folds = np.array([self.fold_of.get(hash(text.tobytes()), FOLDS) for text in texts])
            fold = folds[bounds.searchsorted(matches[:, 0], "right") - 1]
            matches = matches[self.seen_by[matches[:, 2]] >> fold & 1 == 1]
        rows = np.empty((len(tokens), 1 + MOST_FEATURES), np.int32)
        mark(matches, self.kinds, len(self.names), base, rows)
        return rows

    def with_mentions(self, texts: Sequence[tuple[np.ndarray, list[Mention]]]) -> "Lexicon":
        names, fold_of = {name: kind for kind, name in enumerate(self.names)}, {}
        distinct = {hash(tokens.tobytes()): (tokens, mentions) for tokens, mentions in texts}
        total, position = sum(len(tokens) for tokens, _ in distinct.values()), 0
        found_in: dict[tuple[int, int], int] = {}
        for tokens, mentions in distinct.values():
            fold = position * FOLDS * RUNS // max(1, total) % FOLDS
            position += len(tokens)
            for window in windows([len(tokens)]):
                fold_of[hash(tokens[window.read].tobytes())] = fold
            firsts = np.array([each.tokens.start for each in mentions], np.int64)
            stops = np.array([each.tokens.stop for each in mentions], np.int64)
            for key, each in zip(keys_of(tokens, firsts, stops).tolist(), mentions, strict=True):
                if key and not is_personal(each.label):
                    entry = key, names.setdefault(f"label:{each.label}", len(names))
                    found_in[entry] = found_in.get(entry, 0) | 1 << fold
        keys, kinds = np.array(list(found_in), np.int64).reshape(-1, 2).T
        folds = np.array(list(found_in.values()), np.int64)
        in_one_fold = folds & folds - 1 == 0
        kept = ~np.isin(self.keys.astype(np.int64) << 16 | self.kinds, keys << 16 | kinds)
        seen_by = np.append(np.full(kept.sum(), EVERYWHERE), EVERYWHERE - folds * in_one_fold)
        keys, kinds = np.append(self.keys[kept], keys), np.append(self.kinds[kept], kinds)
        order = np.lexsort((kinds, keys))
        entries = keys[order].astype(np.uint32), kinds[order].astype(np.uint16)
        return Lexicon(*entries, list(names), seen_by[order], fold_of)


def is_personal(label: str) -> bool:
    """A hash can confirm a guess, so people's names and numbers are not kept even as hashes."""
    return bool(_PERSONAL.fullmatch(fold(label)))


@serialize_attr.register(Lexicon)
def _save(_: object, lexicon: Lexicon, name: str, model: Model) -> bytes:
    return srsly.msgpack_dumps([lexicon.keys, lexicon.kinds, list(lexicon.names)])


@deserialize_attr.register(Lexicon)
def _load(_: object, data: bytes, name: str, model: Model) -> Lexicon:
    keys, kinds, names = srsly.msgpack_loads(data)
    return Lexicon(keys.copy(), kinds.copy(), names)


def build_lexicon_embed(width: int, learn_terms: bool) -> Embed:
    attrs = {"lexicon": Lexicon(), "learn": _learn if learn_terms else None}
    return Model("lexicon_embed", forward, dims={"nO": width}, params={"E": None}, attrs=attrs)


def set_lexicon(model: Embed, lexicon: Lexicon, known_rows: np.ndarray) -> None:
    """Kinds past `known_rows` get random ones."""
    shape = ROLES * len(lexicon.names) - len(known_rows), model.get_dim("nO")
    table = np.vstack([known_rows, np.random.normal(0.0, SPREAD, shape)]).astype(np.float32)
    model.attrs["lexicon"] = lexicon
    model.set_param("E", model.ops.asarray2f(table))


def _learn(model: Embed, texts: Sequence[tuple[Doc, list[Mention]]]) -> None:
    keyed = [(token_numbers([doc]).term_keys, mentions) for doc, mentions in texts]
    lexicon = model.attrs["lexicon"].with_mentions(keyed)
    set_lexicon(model, lexicon, model.ops.to_numpy(model.get_param("E")))


def forward(model: Embed, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    ops: Any = model.ops
    table, bounds = model.get_param("E"), np.cumsum([0, *map(len, docs)])
    rows = model.attrs["lexicon"].rows(token_numbers(docs).term_keys, bounds, is_train=is_train)
    tokens, columns = np.nonzero(rows[:, 1:] != NO_ROW)
    counts = np.zeros((len(rows), len(table)), np.float32)
    np.add.at(counts, (tokens, rows[tokens, columns + 1]), np.float32(1))
    counts = ops.asarray(counts)

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        model.inc_grad("E", counts.T @ ops.xp.concatenate(d_vectors))
        return []

    return ops.xp.split(counts @ table, bounds[1:-1].tolist()), backprop
