"""The default model's weights, rearranged for tagging.

The BiLSTM's input is a sum of table rows, so its product with the input weights can be tabled
too. That leaves a third of the arithmetic, all of it in kernels that release the GIL.
"""

from operator import is_

import numpy as np
from thinc.api import Model

from ..compiling import kernel
from . import lexicon_bilstm, lstm
from .characters import TokenNumbers
from .recurrent import weight_names

VECTOR = 8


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


class Tabled:
    def __init__(self, model: Model) -> None:
        self._sources = _sources(model)
        self.lexicon, characters, features, *ways, weights, bias = self._sources
        self._n_characters, split = characters.shape
        self._ways = []
        for W_input, W_hidden, b_input, b_hidden in (ways[:4], ways[4:]):
            table = np.empty((len(characters) + len(features), len(W_input)), np.float32)
            np.matmul(characters, W_input[:, :split].T, out=table[: len(characters)])
            np.matmul(features, W_input[:, split:].T, out=table[len(characters) :])
            table[: len(characters)] += b_input + b_hidden
            self._ways.append((table, W_hidden.T.copy()))
        self._head = np.pad(weights.T, ((0, 0), (0, -len(bias) % VECTOR))).copy(order="C")
        self._bias = bias.copy()

    def is_of(self, model: Model) -> bool:
        """An optimizer changes arrays in place, but never without changing the output's bias."""
        sources = _sources(model)
        return all(map(is_, sources, self._sources)) and (sources[-1] == self._bias).all()

    def scores(self, tokens: TokenNumbers, lengths: np.ndarray) -> np.ndarray:
        """What the model's last linear layer gives, for sequences laid end to end."""
        bounds = np.zeros(len(lengths) + 1, np.int64)
        lengths.cumsum(out=bounds[1:])
        rows = self.lexicon.rows(tokens.term_keys, bounds, self._n_characters)
        rows[:, 0] = tokens.rows
        plan, unsaved = lstm.plan_of(lengths), np.empty((0, 0), np.float32)
        outputs = np.empty((len(rows), 2, len(self._head) // 2), np.float32)
        for reverse, (table, recurrent) in enumerate(self._ways):
            lstm.sweep(table, rows, recurrent, plan, reverse, outputs, unsaved, unsaved)
        scores = np.empty((len(rows), len(self._bias)), np.float32)
        _linear(outputs.reshape(len(rows), -1), self._head, self._bias, scores)
        return scores


@kernel
def _linear(inputs: np.ndarray, weights: np.ndarray, bias: np.ndarray, out: np.ndarray) -> None:
    left = np.zeros((lstm.LANES, inputs.shape[1]), np.float32)
    sums = np.zeros((lstm.LANES, weights.shape[1]), np.float32)
    for start in range(0, len(inputs), lstm.LANES):
        count = min(lstm.LANES, len(inputs) - start)
        for i in range(count):
            for k in range(inputs.shape[1]):
                left[i, k] = inputs[start + i, k]
            for j in range(len(bias)):
                sums[i, j] = bias[j]
        lstm.add_product(left, weights, sums, count)
        for i in range(count):
            for j in range(len(bias)):
                out[start + i, j] = sums[i, j]
