"""A small network from a candidate's features to the log-odds that it is right."""

from typing import NamedTuple

import numpy as np
from thinc.api import Adam

_BATCH, _RATE, _BLOCK = 256, 0.004, 8192


class Network(NamedTuple):
    """One hidden layer, beside a direct path from the features."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    direct: np.ndarray
    bias: np.ndarray

    def activations(self, features: np.ndarray) -> np.ndarray:
        return np.maximum(features @ self.hidden + self.hidden_bias, 0)

    def scores(self, features: np.ndarray) -> np.ndarray:
        # In blocks, since the activations of all candidates at once would take the most memory.
        blocks = np.array_split(features, 1 + len(features) // _BLOCK)
        hidden = np.concatenate([self.activations(block) @ self.output for block in blocks])
        return hidden + features @ self.direct + self.bias

    def gradients(self, features: np.ndarray, targets: np.ndarray) -> "Network":
        """Of the mean log loss."""
        errors = (chance(self.scores(features)) - targets) / len(targets)
        activations = self.activations(features)
        d_hidden = np.outer(errors, self.output) * (activations > 0)
        return Network(
            features.T @ d_hidden,
            d_hidden.sum(axis=0),
            errors @ activations,
            errors @ features,
            errors.sum(keepdims=True),
        )


def chance(scores: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(scores / 2)


def fitted(features: np.ndarray, targets: np.ndarray, width: int, epochs: int) -> Network:
    rng, n_features = np.random.default_rng(0), features.shape[1]
    mean, spread = features.mean(axis=0), features.std(axis=0) + np.float32(0.05)
    start = (
        rng.normal(0, n_features**-0.5, (n_features, width)),
        np.zeros(width),
        rng.normal(0, 0.1, width),
        np.zeros(n_features),
        np.full(1, -4),
    )
    network = Network(*(weights.astype(np.float32) for weights in start))
    optimizer = Adam(_RATE, L2=0.05, use_averages=False)
    steps = max(1500, epochs * len(targets) // _BATCH)
    for step in range(steps):
        batch = rng.integers(len(targets), size=_BATCH)
        gradients = network.gradients((features[batch] - mean) / spread, targets[batch])
        for number, (weights, gradient) in enumerate(zip(network, gradients, strict=True)):
            optimizer((0, str(number)), weights, gradient, lr_scale=1 - step / steps)
    # The scaling goes into the weights, so that they take features as they are.
    hidden, direct = network.hidden / spread[:, None], network.direct / spread
    return Network(
        hidden,
        network.hidden_bias - mean @ hidden,
        network.output,
        direct,
        network.bias - mean @ direct,
    )
