"""BiLSTM and BiGRU encoders whose output for a text does not depend on its batch.

Thinc owns the weights, so averaging, learning rates and saving treat them like any other layer's.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from thinc.api import Model
from thinc.types import Floats2d

from ..util.errors import MednerError, require

Encoder: TypeAlias = Model[list[Floats2d], list[Floats2d]]
_GATES = {"lstm": 4, "gru": 3}
_WEIGHTS = ("W_input", "W_hidden", "b_input", "b_hidden")
_DIRECTIONS = ("forward", "backward")


def build_bilstm_encoder(
    hidden: int = 128, depth: int = 1, keep_input: bool = False, blocks: int = 1
) -> Encoder:
    """With `keep_input`, each output vector ends with the token's input vector.

    The cells fall in `blocks`, and a gate reads only its own block's state. That sets the shape of
    fresh weights, and loaded ones keep theirs.
    """
    return _encoder("lstm", hidden, depth, keep_input, blocks)


def build_bigru_encoder(hidden: int = 128, depth: int = 1) -> Encoder:
    return _encoder("gru", hidden, depth, keep_input=False, blocks=1)


def _encoder(cell: str, hidden: int, depth: int, keep_input: bool, blocks: int) -> Encoder:
    names = [name for level in range(depth) for way in weight_names(level) for name in way]
    return Model(
        f"bi{cell}",
        forward,
        init=partial(init, blocks),
        dims={"nI": None, "nO": None if keep_input else 2 * hidden},
        params=dict.fromkeys(names),
        attrs={
            "cell": cell,
            "hidden": hidden,
            "depth": depth,
            "keep_input": keep_input,
            "dropout_rate": 0.0,
        },
    )


def init(blocks: int, model: Encoder, X: list[Floats2d] | None = None, Y: object = None) -> None:
    if X:
        model.set_dim("nI", X[0].shape[1])
    hidden = model.attrs["hidden"]
    if blocks < 1 or hidden % blocks:
        raise MednerError(f"The BiLSTM's blocks ({blocks}) must divide its hidden ({hidden}).")
    model.set_dim("nO", 2 * hidden + model.attrs["keep_input"] * model.get_dim("nI"))
    gates = _GATES[model.attrs["cell"]] * hidden
    for name in model.param_names:
        inputs = model.get_dim("nI") if name.endswith("_0") else 2 * hidden
        columns = inputs if name.startswith("W_input") else hidden // blocks
        shape = (gates, columns) if name.startswith("W") else (gates,)
        value = np.random.uniform(-(hidden**-0.5), hidden**-0.5, shape)
        model.set_param(name, model.ops.asarray(value.astype(np.float32)))


def weight_names(level: int) -> list[list[str]]:
    return [[f"{w}_{way}_{level}" for w in _WEIGHTS] for way in _DIRECTIONS]


def forward(model: Encoder, Xs: list[Floats2d], is_train: bool) -> tuple[list[Floats2d], Callable]:
    ops: Any = model.ops
    lengths = np.array([len(X) for X in Xs], dtype=np.int64)
    if not lengths.any():
        return [ops.alloc2f(0, model.get_dim("nO")) for _ in Xs], lambda _: Xs
    both_ways, cuts = _implementation(model), np.cumsum(lengths)[:-1].tolist()
    dropout = partial(_dropout, ops, model.attrs["dropout_rate"] if is_train else 0.0)
    inputs, input_mask = dropout(ops.xp.concatenate(Xs))
    output, levels = inputs, []
    for names in map(weight_names, range(model.attrs["depth"])):
        ways = [list(map(model.get_param, way)) for way in names]
        output, backprop_level = both_ways(ways, output, lengths, is_train)
        output, mask = dropout(output)
        levels.append(([*names[0], *names[1]], backprop_level, mask))
    width = output.shape[1]
    if model.attrs["keep_input"]:
        output = ops.xp.concatenate([output, inputs], axis=1)

    def backprop(dYs: list[Floats2d]) -> list[Floats2d]:
        d_output = ops.xp.concatenate(dYs)
        gradient = d_output[:, :width]
        for names, backprop_level, mask in reversed(levels):
            gradient, d_weights = backprop_level(gradient * mask)
            for name, d_weight in zip(names, d_weights, strict=True):
                model.inc_grad(name, d_weight)
        if model.attrs["keep_input"]:
            gradient += d_output[:, width:]
        return ops.xp.split(gradient * input_mask, cuts)

    return ops.xp.split(output, cuts), backprop


def _implementation(model: Encoder) -> Callable:
    if model.attrs["cell"] == "lstm" and model.ops.device_type == "cpu":
        from . import lstm

        return lstm.both_ways
    require("torch", extra="torch")
    from . import torch_rnn

    return partial(torch_rnn.both_ways, model.ops, model.attrs["cell"])


def _dropout(ops: Any, rate: float, values: Floats2d) -> tuple[Floats2d, Any]:
    if not rate:
        return values, 1.0
    # Random bytes are several times cheaper than Thinc's own mask.
    noise = np.frombuffer(np.random.bytes(values.size), np.uint8).reshape(values.shape)
    dropped = min(255, round(256 * rate))
    mask = ops.asarray((noise >= dropped) * np.float32(256 / (256 - dropped)))
    return values * mask, mask
