"""From potentials to entities and their probabilities. It reads no Doc, so threads may run it."""

from typing import NamedTuple

import numpy as np

from ...chain.lattice import Lattice
from ...layers.crf import Potentials
from ...text.columns import Tokens
from .constraints import Constraints, Stretches


class Found(NamedTuple):
    """A batch's entities in text order, with confidences as their values.

    `flat` marks those for `doc.ents`, and `earlier` those that were there already.
    """

    entities: Stretches
    flat: np.ndarray
    earlier: np.ndarray
    labels: list[str]
    tokens: Tokens

    def where(self, chosen: np.ndarray) -> "Found":
        kept = self.entities.where(chosen), self.flat[chosen], self.earlier[chosen]
        return Found(*kept, self.labels, self.tokens)

    def by_doc(self) -> list[slice]:
        cuts = self.entities.firsts.searchsorted(self.tokens.bounds).tolist()
        return list(map(slice, cuts, cuts[1:]))

    def offsets(self) -> tuple[list[int], list[int], list[str]]:
        """Each entity's start and end in its own text, and its label."""
        firsts, stops, labels, _ = self.entities
        names = list(map(self.labels.__getitem__, labels.tolist()))
        return self.tokens.starts[firsts].tolist(), self.tokens.ends[stops - 1].tolist(), names


class Decoder:
    """The best paths of a batch, under its constraints."""

    def __init__(self, potentials: Potentials, constraints: Constraints) -> None:
        self.constraints, self.scheme = constraints, constraints.scheme
        self.chains = [self._solve(potentials, k) for k in range(len(potentials.transitions))]

    def _solve(self, potentials: Potentials, chain: int) -> tuple[Lattice, np.ndarray]:
        tokens = self.constraints.tokens
        emissions, moves = self.scheme.state_scores(
            potentials.emissions[:, chain], potentials.transitions[chain]
        )
        lattice = Lattice(
            emissions, tokens.lengths, moves, self.scheme.permitted_on(tokens.is_space)
        )
        if chain == 0:
            self.constraints.apply(lattice)
        return lattice, self.constraints.best_paths(lattice)

    def entities(self, temperature: float) -> Found:
        chains = []
        for lattice, paths in self.chains:
            starts, stops, labels = self.scheme.spans(paths, lattice.bounds)
            confidences = lattice.stretch_probabilities(paths, starts, stops, temperature)
            chains.append(Stretches(starts, stops, labels, confidences))
        return self._with_given(chains)

    def readings(self, n: int, temperature: float) -> list[tuple[Found, float]]:
        """The `n` best flat readings of a batch of one Doc, each with its probability."""
        lattice, best = self.chains[0]
        readings = []
        for path, probability in self.constraints.ranked_paths(lattice, best, n, temperature):
            starts, stops, labels = self.scheme.spans(path, lattice.bounds)
            found = self._with_given([Stretches(starts, stops, labels, np.ones(len(starts)))])
            readings.append((found, probability))
        return readings

    def _with_given(self, chains: list[Stretches]) -> Found:
        """An entity that is given, or that several chains find, counts for the first of them."""
        constraints = self.constraints
        entities = Stretches.joined([constraints.given, *chains])
        flat = np.arange(len(entities.firsts)) < len(constraints.given.firsts) + len(
            chains[0].firsts
        )
        if entities is not chains[0] and len(flat):
            order = np.lexsort(entities[2::-1])
            is_new = np.diff(np.stack(entities[:3])[:, order], prepend=-1).any(axis=0)
            entities, flat = entities.where(order[is_new]), flat[order[is_new]]
        earlier = flat & constraints.taken[entities.firsts]
        return Found(entities, flat, earlier, list(constraints.labels), constraints.tokens)
