"""The default model's weights, rearranged for tagging.

The BiLSTM's input is a sum of table rows, so its product with the input weights can be tabled
too. That leaves a third of the arithmetic, all of it in kernels that release the GIL.
"""

from operator import is_

import numpy as np
from thinc.api import Model

from ..util.batching import bounds_of
from ..util.compiling import kernel
from ..util.simd import aligned, aligned_empty, padded
from . import lexicon_bilstm, lstm
from .characters import TokenNumbers
from .product import multiply
from .recurrent import weight_names

LINEAR_BLOCK = 16


def can_table(model: Model) -> bool:
    return model.layers[0].name == lexicon_bilstm.NAME and model.ops.device_type == "cpu"


def _sources(model: Model) -> list:
    characters, lexicon, encoder = map(
        model.layers[0].get_ref, ("characters", "lexicon", "encoder")
    )
    ways = [encoder.get_param(name) for way in weight_names(0) for name in way]
    head = [model.layers[-2].get_param(name) for name in "Wb"]
    return [
        lexicon.attrs["lexicon"],
        characters.get_param("E"),
        lexicon.get_param("E"),
        *ways,
        *head,
    ]


class TableCache:
    """Follows a model's weights. A copy or pickle starts empty, and so leaves 25 MB behind."""

    _tabled: "Tabled | None" = None

    def of(self, model: Model) -> "Tabled":
        if self._tabled is None or not self._tabled.is_of(model):
            self._tabled = Tabled(model)
        return self._tabled

    def __reduce__(self) -> tuple:
        return type(self), ()


class Tabled:
    def __init__(self, model: Model) -> None:
        self._sources = _sources(model)
        self.lexicon, characters, features, *ways, weights, bias = self._sources
        self._n_characters, split = characters.shape
        strands = lstm.strands_of([ways[:4], ways[4:]])
        n_strands, _, width = strands.hidden.shape
        self._hidden = strands.hidden
        self._tables = aligned_empty(n_strands, len(characters) + len(features), width)
        for table, inputs, gate_bias in zip(self._tables, strands.input, strands.bias, strict=True):
            np.matmul(characters, inputs[:split], out=table[: len(characters)])
            np.matmul(features, inputs[split:], out=table[len(characters) :])
            table[: len(characters)] += gate_bias
        head = np.pad(
            lstm.with_padding(weights, n_strands), ((0, padded(len(bias)) - len(bias)), (0, 0))
        )
        self._head, self._bias = aligned(head.T), bias.copy()

    def is_of(self, model: Model) -> bool:
        """An optimizer changes arrays in place, but never without changing the output's bias."""
        sources = _sources(model)
        return all(map(is_, sources, self._sources)) and (sources[-1] == self._bias).all()

    def scores(self, tokens: TokenNumbers, lengths: np.ndarray) -> np.ndarray:
        """What the model's last linear layer gives, for sequences laid end to end."""
        rows = self.lexicon.rows(tokens.term_keys, bounds_of(lengths), self._n_characters)
        rows[:, 0] = tokens.rows
        unsaved = np.empty((len(self._hidden), 0, 0), np.float32)
        outputs = lstm.sweeps(self._tables, rows, self._hidden, lstm.plan_of(lengths), unsaved)
        scores = np.empty((len(rows), len(self._bias)), np.float32)
        _linear(outputs, self._head, self._bias, scores)
        return scores


@kernel
def _linear(inputs: np.ndarray, weights: np.ndarray, bias: np.ndarray, out: np.ndarray) -> None:
    sums = np.empty((LINEAR_BLOCK, weights.shape[1]), np.float32)
    for start in range(0, len(inputs), LINEAR_BLOCK):
        count, rows = min(LINEAR_BLOCK, len(inputs) - start), out[start:]
        multiply(inputs[start:], weights, sums, count)
        for i in range(count):
            for tag in range(len(bias)):
                rows[i, tag] = sums[i, tag] + bias[tag]
