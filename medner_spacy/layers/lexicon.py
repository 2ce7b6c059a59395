"""A layer that tells each token which known terms it lies in, and where."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import srsly
from spacy.tokens import Doc
from thinc.api import Model, deserialize_attr, serialize_attr
from thinc.types import Floats2d

from ..schema.identifiers import NEUTRAL_LISTS, is_clinical
from .characters import token_numbers
from .lstm import NO_ROW
from .mentions import FOLDS, learn
from .screening import Mentions, text_key
from .table import Embed
from .terms import MOST_FEATURES, ROLES, TermIndex, index_of, mark, matches_in

WIDTH = 32
SPREAD = 0.2
EVERY_FOLD = (2 << FOLDS) - 1


@dataclass(frozen=True)
class Lexicon:
    """Entries sorted by their terms' `keys`. `kinds` index `names`: a term list, or a label.

    `seen_by` and `fold_of` are as in `mentions.Learned`, and are not saved.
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
        if self.seen_by is not None:
            texts = np.split(tokens, bounds[1:-1])
            folds = [self.fold_of.get(text_key(t), FOLDS) if is_train else FOLDS for t in texts]
            fold = np.array(folds)[bounds.searchsorted(matches[:, 0], "right") - 1]
            matches = matches[self.seen_by[matches[:, 2]] >> fold & 1 == 1]
        rows = np.empty((len(tokens), 1 + MOST_FEATURES), np.int32)
        mark(matches, self.kinds, len(self.names), base, rows)
        return rows

    def for_new_texts(self) -> "Lexicon":
        if self.seen_by is None:
            return self
        seen = self.seen_by >> FOLDS == 1
        return Lexicon(self.keys[seen], self.kinds[seen], self.names)

    def screened(self) -> "Lexicon":
        """Without the terms learned under labels that are not clinical, judged by hashes alone."""
        whole = self.for_new_texts()
        clinical_lists, kinds_by_label = [], defaultdict(list)
        for kind, name in enumerate(whole.names):
            source, _, label = name.partition(":")
            if source != "list":
                kinds_by_label[label].append(kind)
            elif label not in NEUTRAL_LISTS:
                clinical_lists.append(kind)
        known = whole.keys[np.isin(whole.kinds, clinical_lists)]
        learned, private = np.zeros((2, len(whole.keys)), bool)
        for label, kinds in kinds_by_label.items():
            own = np.isin(whole.kinds, kinds)
            terms = np.unique(whole.keys[own])
            learned |= own
            if not is_clinical(label, int(np.isin(terms, known).sum()), len(terms)):
                private |= own
        # The same term may have been mislabelled as clinical elsewhere.
        private |= learned & np.isin(whole.keys, np.setdiff1d(whole.keys[private], known))
        return Lexicon(whole.keys[~private], whole.kinds[~private], whole.names)

    def with_mentions(self, texts: Sequence[Mentions]) -> "Lexicon":
        """They replace what was known of the same terms under the same labels."""
        old, new = self.for_new_texts(), learn(texts)
        names = {name: kind for kind, name in enumerate(dict.fromkeys([*old.names, *new.names]))}
        kinds = np.array([names[name] for name in new.names], np.uint16)
        old_entries = old.keys.astype(np.int64) << 16 | old.kinds
        kept = ~np.isin(old_entries, new.keys.astype(np.int64) << 16 | kinds)
        keys, kinds = np.append(old.keys[kept], new.keys), np.append(old.kinds[kept], kinds)
        seen_by = np.append(np.full(kept.sum(), EVERY_FOLD), new.seen_by)
        order = np.lexsort((kinds, keys))
        order = order[seen_by[order] != 0]
        return Lexicon(keys[order], kinds[order], list(names), seen_by[order], new.fold_of)


@serialize_attr.register(Lexicon)
def _save(_: object, lexicon: Lexicon, name: str, model: Model) -> bytes:
    saved = lexicon.for_new_texts()
    return srsly.msgpack_dumps([saved.keys, saved.kinds, list(saved.names)])


@deserialize_attr.register(Lexicon)
def _load(_: object, data: bytes, name: str, model: Model) -> Lexicon:
    keys, kinds, names = srsly.msgpack_loads(data)
    return Lexicon(keys.copy(), kinds.copy(), names)


def build_lexicon_embed(width: int, learn_terms: bool) -> Embed:
    attrs = {
        "lexicon": Lexicon(),
        "learn": _learn if learn_terms else None,
        "screen": _screen,
        "screened": False,
    }
    return Model("lexicon_embed", forward, dims={"nO": width}, params={"E": None}, attrs=attrs)


def set_lexicon(model: Embed, lexicon: Lexicon, known_rows: np.ndarray) -> None:
    """Kinds past `known_rows` get random ones."""
    shape = ROLES * len(lexicon.names) - len(known_rows), model.get_dim("nO")
    table = np.vstack([known_rows, np.random.normal(0.0, SPREAD, shape)]).astype(np.float32)
    model.attrs["lexicon"] = lexicon
    model.set_param("E", model.ops.asarray2f(table))


def _screen(model: Embed) -> int:
    if model.attrs["screened"]:
        return 0
    before = model.attrs["lexicon"]
    model.attrs.update(lexicon=before.screened(), screened=True)
    return len(before.keys) - len(model.attrs["lexicon"].keys)


def _learn(model: Embed, texts: Sequence[Mentions]) -> None:
    _screen(model)
    lexicon = model.attrs["lexicon"].with_mentions(texts)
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
