"""torch's RNNs, for a GRU or a GPU.

Each direction is a one-way RNN, and the backward one reads every text reversed within its own
length, so padding only ever comes after the text.
"""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from thinc.api import Ops, get_torch_default_device, torch2xp, xp2torch

from ..util.batching import padded_groups

PADDED_POSITIONS = 8192


def both_ways(
    ops: Ops, cell: str, ways: list[list[Any]], inputs: Any, lengths: np.ndarray, is_train: bool
) -> tuple[Any, Callable]:
    """As `lstm.both_ways`, on the arrays of `ops`."""
    tensor = partial(xp2torch, requires_grad=is_train, device=get_torch_default_device())
    flat, weights = tensor(inputs), [list(map(tensor, way)) for way in ways]
    with torch.set_grad_enabled(is_train):
        output = _both_ways(cell, weights, flat, lengths)

    def backprop(d_flat: Any) -> tuple[Any, list[Any]]:
        d_output = tensor(ops.as_contig(d_flat), requires_grad=False)
        gradients = torch.autograd.grad(output, [flat, *weights[0], *weights[1]], d_output)
        d_inputs, *d_weights = (torch2xp(each.contiguous(), ops=ops) for each in gradients)
        return d_inputs, d_weights

    return torch2xp(output, ops=ops), backprop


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
    if cell == "lstm":
        weights = [weights[0], _dense(weights[1]), *weights[2:]]
    zeros = padded.new_zeros(1, padded.shape[1], weights[1].shape[1])
    # Biases, one layer, no dropout, training or not, one way, time first.
    options = True, 1, 0.0, torch.is_grad_enabled(), False, False
    if cell == "lstm":
        return torch.lstm(padded, (zeros, zeros), weights, *options)[0]
    return torch.gru(padded, zeros, weights, *options)[0]


def _dense(W_hidden: torch.Tensor) -> torch.Tensor:
    """An LSTM's recurrent weights, with zeros between the blocks."""
    size = W_hidden.shape[1]
    return torch.cat([torch.block_diag(*gate) for gate in W_hidden.reshape(4, -1, size, size)])


if hasattr(os, "register_at_fork"):
    # A forked child (`n_process`) hangs if it waits on the parent's thread pool.
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))
