"""An embedding layer: each token's vector is the sum of some rows of one table."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

Embed: TypeAlias = Model[list[Doc], list[Floats2d]]
# Takes the layer and the Docs, and gives row numbers of shape (tokens, rows to add up).
FindRows = Callable[[Embed, list[Doc]], np.ndarray]


def table_embed(
    name: str, width: int | None, find_rows: FindRows, init: Callable, noise: float, **attrs: object
) -> Embed:
    """In training, `noise` times the dropout rate of the rows are swapped for random ones.

    That is how a new text looks, whose unseen n-grams hash to arbitrary rows, so the layers above
    learn not to lean on any one of them. The rows that `hidden_rows` flags are always swapped.
    """
    attrs.update(find_rows=find_rows, noise=noise, dropout_rate=0.0, hidden_rows=None)
    return Model(name, forward, init=init, dims={"nO": width}, params={"E": None}, attrs=attrs)


def forward(model: Embed, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    ops: Any = model.ops
    table = model.get_param("E")
    rows = model.attrs["find_rows"](model, docs).astype(np.int32)
    if is_train:
        swapped = np.random.random(rows.shape) < model.attrs["noise"] * model.attrs["dropout_rate"]
        if model.attrs["hidden_rows"]:
            swapped |= model.attrs["hidden_rows"](docs)
        rows[swapped] = np.random.randint(len(table), size=swapped.sum())
    rows = ops.asarray(rows)
    vectors = ops.gather_add(table, rows) if len(rows) else ops.alloc2f(0, table.shape[1])

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        d_flat = ops.as_contig(ops.xp.concatenate(d_vectors))
        if not model.has_grad("E"):
            model.set_grad("E", ops.alloc2f(*table.shape))
        for column in rows.T:
            ops.scatter_add(model.get_grad("E"), ops.as_contig(column), d_flat)
        return []

    return ops.xp.split(vectors, np.cumsum([len(doc) for doc in docs])[:-1].tolist()), backprop
