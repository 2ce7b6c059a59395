"""BiLSTM and BiGRU encoders whose output for a text does not depend on its batch.

Each direction is a one-way torch RNN, and the backward one reads every text reversed within its
own length, so padding only ever comes after the text. Thinc owns the weights and lends them to
torch, so averaging, learning rates and saving treat them like any other layer's.
"""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import torch
from thinc.api import Model, get_torch_default_device, torch2xp, xp2torch
from thinc.types import Floats2d

from ..batching import padded_groups

Encoder: TypeAlias = Model[list[Floats2d], list[Floats2d]]
PADDED_POSITIONS = 8192
_GATES = {"lstm": 4, "gru": 3}
_WEIGHTS = ("W_input", "W_hidden", "b_input", "b_hidden")
_DIRECTIONS = ("forward", "backward")


def build_bilstm_encoder(hidden: int = 128, depth: int = 1, keep_input: bool = False) -> Encoder:
    """With `keep_input`, each output vector ends with the token's input vector."""
    return _encoder("lstm", hidden, depth, keep_input)


def build_bigru_encoder(hidden: int = 128, depth: int = 1) -> Encoder:
    return _encoder("gru", hidden, depth, keep_input=False)


def _encoder(cell: str, hidden: int, depth: int, keep_input: bool) -> Encoder:
    names = [
        f"{w}_{way}_{level}" for level in range(depth) for way in _DIRECTIONS for w in _WEIGHTS
    ]
    return Model(
        f"bi{cell}",
        forward,
        init=init,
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


def init(model: Encoder, X: list[Floats2d] | None = None, Y: object = None) -> None:
    if X:
        model.set_dim("nI", X[0].shape[1])
    hidden = model.attrs["hidden"]
    model.set_dim("nO", 2 * hidden + model.attrs["keep_input"] * model.get_dim("nI"))
    gates = _GATES[model.attrs["cell"]] * hidden
    for name in model.param_names:
        inputs = model.get_dim("nI") if name.endswith("_0") else 2 * hidden
        columns = inputs if name.startswith("W_input") else hidden
        shape = (gates, columns) if name.startswith("W") else (gates,)
        value = np.random.uniform(-(hidden**-0.5), hidden**-0.5, shape)
        model.set_param(name, model.ops.asarray(value.astype(np.float32)))


def forward(model: Encoder, Xs: list[Floats2d], is_train: bool) -> tuple[list[Floats2d], Callable]:
    ops: Any = model.ops
    lengths = np.array([len(X) for X in Xs], dtype=np.int64)
    if not lengths.any():
        return [ops.alloc2f(0, model.get_dim("nO")) for _ in Xs], lambda _: Xs
    tensor = partial(xp2torch, requires_grad=is_train, device=get_torch_default_device())
    weights = {name: tensor(model.get_param(name)) for name in model.param_names}
    flat = tensor(ops.xp.concatenate(Xs))
    dropout = partial(_dropout, model.attrs["dropout_rate"] if is_train else 0.0)
    with torch.set_grad_enabled(is_train):
        output = inputs = dropout(flat)
        for level in range(model.attrs["depth"]):
            ways = [[weights[f"{w}_{way}_{level}"] for w in _WEIGHTS] for way in _DIRECTIONS]
            output = dropout(_both_ways(model.attrs["cell"], ways, output, lengths))
        if model.attrs["keep_input"]:
            output = torch.cat([output, inputs], dim=1)

    def split(values: torch.Tensor) -> list[Floats2d]:
        return ops.xp.split(torch2xp(values, ops=ops), np.cumsum(lengths)[:-1].tolist())

    def backprop(dYs: list[Floats2d]) -> list[Floats2d]:
        d_output = tensor(ops.xp.concatenate(dYs), requires_grad=False)
        d_flat, *d_weights = torch.autograd.grad(output, [flat, *weights.values()], d_output)
        for name, gradient in zip(weights, d_weights, strict=True):
            model.inc_grad(name, torch2xp(gradient.contiguous(), ops=ops))
        return split(d_flat)

    return split(output), backprop


def _dropout(rate: float, values: torch.Tensor) -> torch.Tensor:
    if not rate:
        return values
    # Random bytes are several times cheaper than torch's own mask on a CPU.
    noise = np.frombuffer(np.random.bytes(values.numel()), np.uint8).reshape(values.shape)
    dropped = min(255, round(256 * rate))
    mask = (noise >= dropped) * np.float32(256 / (256 - dropped))
    return values * torch.from_numpy(mask).to(values.device)


def _both_ways(
    cell: str, ways: list[list[torch.Tensor]], flat: torch.Tensor, lengths: np.ndarray
) -> torch.Tensor:
    """(tokens, inputs) to (tokens, 2 * hidden), for texts laid end to end."""
    starts = np.cumsum(lengths) - lengths
    groups = list(padded_groups(lengths.tolist(), PADDED_POSITIONS))
    halves = []
    for reverse, weights in enumerate(ways):
        outputs, filled = [], 0
        place = np.empty(len(flat), np.int64)
        for group in groups:
            steps = np.arange(lengths[group[0]])[:, None]
            real = steps < lengths[group]
            offsets = lengths[group] - 1 - steps if reverse else steps
            tokens = np.where(real, starts[group] + offsets, 0)
            place[tokens[real]] = filled + np.flatnonzero(real)
            filled += real.size
            padded = _take(flat, tokens.ravel()).view(*tokens.shape, -1)
            outputs.append(_run(cell, weights, padded).flatten(end_dim=1))
        halves.append(_take(torch.cat(outputs) if len(outputs) > 1 else outputs[0], place))
    return torch.cat(halves, dim=1)


def _take(values: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
    return values.index_select(0, torch.from_numpy(rows).to(values.device))


def _run(cell: str, weights: list[torch.Tensor], padded: torch.Tensor) -> torch.Tensor:
    zeros = padded.new_zeros(1, padded.shape[1], weights[1].shape[1])
    # Biases, one layer, no dropout, training or not, one way, time first.
    options = True, 1, 0.0, torch.is_grad_enabled(), False, False
    if cell == "lstm":
        return torch.lstm(padded, (zeros, zeros), weights, *options)[0]
    return torch.gru(padded, zeros, weights, *options)[0]


if hasattr(os, "register_at_fork"):
    # A forked child (`n_process`) hangs if it waits on the parent's thread pool.
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))
