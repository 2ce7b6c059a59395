"""The negative log-likelihood of gold annotation under the potentials, and its gradient."""

from collections.abc import Sequence

import numpy as np

from ...chain.lattice import Lattice
from ...chain.scheme import TagScheme
from ...layers.crf import Potentials
from .supervision import Supervision


def crf_loss(
    potentials: Potentials, stretches: Sequence[tuple[Supervision, slice]], scheme: TagScheme
) -> tuple[float, Potentials]:
    """`stretches` says which tokens of which examples the potentials cover, in order."""
    is_space = [gold.grid.is_space[tokens] for gold, tokens in stretches]
    lengths = np.array([len(flags) for flags in is_space])
    possible = scheme.permitted_on(np.concatenate(is_space))
    total, gradient = 0.0, Potentials(*map(np.zeros_like, potentials))
    for chain, transitions in enumerate(potentials.transitions):
        emissions, moves = scheme.state_scores(potentials.emissions[:, chain], transitions)
        permitted = np.concatenate([gold.permitted(chain, tokens) for gold, tokens in stretches])
        loss, *d_states = Lattice(emissions, lengths, moves, possible).loss(permitted)
        gradient.emissions[:, chain], d_transitions = scheme.tag_gradients(*d_states)
        if scheme.linked:
            gradient.transitions[chain] = d_transitions
        total += loss
    return total, gradient
