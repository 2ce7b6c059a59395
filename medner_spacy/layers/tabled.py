"""The default model's weights, rearranged for tagging.

The BiLSTM's input is a sum of table rows, so its product with the input weights can be tabled
too. That leaves a third of the arithmetic, all of it in kernels that release the GIL.
"""

from operator import is_

import numpy as np
from thinc.api import Model

from ..util.batching import bounds_of
from ..util.compiling import kernel
from . import lexicon_bilstm, lstm
from .characters import TokenNumbers
from .recurrent import weight_names

LINEAR_BLOCK = 96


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
        self._ways = []
        for W_input, W_hidden, b_input, b_hidden in (ways[:4], ways[4:]):
            table = np.empty((len(characters) + len(features), len(W_input)), np.float32)
            np.matmul(characters, W_input[:, :split].T, out=table[: len(characters)])
            np.matmul(features, W_input[:, split:].T, out=table[len(characters) :])
            table[: len(characters)] += b_input + b_hidden
            self._ways.append((table, lstm.aligned(W_hidden.T)))
        self._head = np.pad(weights, ((0, len(bias) % 2), (0, 0)))
        self._bias = bias.copy()

    def is_of(self, model: Model) -> bool:
        """An optimizer changes arrays in place, but never without changing the output's bias."""
        sources = _sources(model)
        return all(map(is_, sources, self._sources)) and (sources[-1] == self._bias).all()

    def scores(self, tokens: TokenNumbers, lengths: np.ndarray) -> np.ndarray:
        """What the model's last linear layer gives, for sequences laid end to end."""
        rows = self.lexicon.rows(tokens.term_keys, bounds_of(lengths), self._n_characters)
        rows[:, 0] = tokens.rows
        plan, unsaved = lstm.plan_of(lengths), np.empty((0, 0), np.float32)
        outputs = np.empty((len(rows), 2, self._head.shape[1] // 2), np.float32)
        for reverse, (table, recurrent) in enumerate(self._ways):
            lstm.sweep(table, rows, recurrent, plan, reverse, outputs, unsaved, unsaved)
        scores = np.empty((len(rows), len(self._bias)), np.float32)
        _linear(outputs.reshape(len(rows), -1), self._head, self._bias, scores)
        return scores


@kernel
def _linear(inputs: np.ndarray, weights: np.ndarray, bias: np.ndarray, out: np.ndarray) -> None:
    """Transposed, because there are too few tags for a loop over them to vectorise well."""
    width = min(LINEAR_BLOCK, len(inputs) + -len(inputs) % 32)
    block = np.zeros((inputs.shape[1], width), np.float32)
    sums = np.zeros((len(weights), width), np.float32)
    for start in range(0, len(inputs), width):
        count, first = min(width, len(inputs) - start), np.uint64(start)
        for i in range(count):
            for k in range(len(block)):
                block[k, i] = inputs[first + np.uint64(i), k]
        for tag in range(len(bias)):
            for i in range(width):
                sums[tag, i] = bias[tag]
        lstm.add_product(weights, block, sums, len(bias))
        for i in range(count):
            for tag in range(len(bias)):
                out[first + np.uint64(i), tag] = sums[tag, i]
