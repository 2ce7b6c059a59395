"""The CRF's parameters. The layer hands them out beside the emissions, on the host."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from thinc.api import Model
from thinc.types import Floats2d

CRF_NAME = "crf"


class Potentials(NamedTuple):
    """Scores for one chain, or for several that lie over the same tokens.

    emissions: (tokens, chains, tags)
    transitions: (chains, tags + 1, tags + 1); the last row starts a text, the last column ends it
    """

    emissions: np.ndarray
    transitions: np.ndarray


def CRF() -> Model[Floats2d, Potentials]:
    return Model(CRF_NAME, forward, params={"transitions": None})


def forward(
    model: Model[Floats2d, Potentials], scores: Floats2d, is_train: bool
) -> tuple[Potentials, Callable[[Potentials], Floats2d]]:
    transitions = model.ops.to_numpy(model.get_param("transitions"))
    n_chains, n_tags = len(transitions), transitions.shape[1] - 1
    emissions = model.ops.to_numpy(scores).reshape(len(scores), n_chains, n_tags)

    def backprop(gradient: Potentials) -> Floats2d:
        model.inc_grad("transitions", model.ops.asarray3f(gradient.transitions))
        return model.ops.asarray2f(gradient.emissions.reshape(scores.shape))

    return Potentials(emissions, transitions), backprop
