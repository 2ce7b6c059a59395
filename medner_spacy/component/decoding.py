"""From potentials to entities and their probabilities."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..annotation import Entity
from ..chain.lattice import Lattice
from ..confidence import read_confidence
from ..dictionary.matching import Dictionary
from ..layers.crf import Potentials
from ..scheme import TagScheme
from .constraints import Constraints
from .tokens import TokenGrid


class Found(NamedTuple):
    """An entity by token indices and by character offsets. Chain 0 is the flat one."""

    first: int
    stop: int
    entity: Entity
    confidence: float
    chain: int


class Decoder:
    """The best paths of a batch, under its constraints."""

    def __init__(
        self,
        docs: Sequence[Doc],
        potentials: Potentials,
        scheme: TagScheme,
        dictionary: Dictionary | None,
    ) -> None:
        self.docs, self.scheme = docs, scheme
        self.grids = [TokenGrid(doc) for doc in docs]
        self.constraints = [
            Constraints.of(doc, grid, scheme, dictionary)
            for doc, grid in zip(docs, self.grids, strict=True)
        ]
        self.chains = [self._solve(potentials, k) for k in range(len(potentials.transitions))]

    def _solve(self, potentials: Potentials, chain: int) -> tuple[Lattice, np.ndarray]:
        scheme = self.scheme
        emissions, moves = scheme.state_scores(
            potentials.emissions[:, chain], potentials.transitions[chain]
        )
        if any(constraints.favoured for constraints in self.constraints):
            emissions = emissions.copy()
        permitted = scheme.permitted_on(np.concatenate([grid.is_space for grid in self.grids]))
        lattice = Lattice(emissions, np.array([len(doc) for doc in self.docs]), moves, permitted)
        placed = list(zip(self.constraints, lattice.bounds.tolist(), strict=False))
        if chain == 0:
            for constraints, offset in placed:
                constraints.apply(lattice, offset, scheme)
        while True:
            paths = lattice.best_paths()
            changed = [each.rule_out(lattice, paths, offset, scheme) for each, offset in placed]
            if not any(changed):
                return lattice, paths

    def entities(self, temperature: float) -> list[list[Found]]:
        """Each Doc's entities. One that several chains find counts for the first of them."""
        found = [self._given(index) for index in range(len(self.docs))]
        for chain, (lattice, paths) in enumerate(self.chains):
            starts, stops, labels = self.scheme.spans(paths, lattice.bounds)
            confidences = lattice.stretch_probabilities(paths, starts, stops, temperature)
            for index, (low, high) in enumerate(pairwise(starts.searchsorted(lattice.bounds))):
                own, offset = slice(low, high), lattice.bounds[index]
                spans = starts[own] - offset, stops[own] - offset, labels[own]
                for each in self._found(index, chain, *spans, confidences[own]):
                    found[index].setdefault(each.entity, each)
        return [list(by_entity.values()) for by_entity in found]

    def readings(self, n: int, temperature: float) -> list[tuple[list[Found], float]]:
        """The `n` best flat readings of a batch of one Doc, each with its probability."""
        lattice, _ = self.chains[0]
        while True:
            ranked = lattice.ranked_paths(n, temperature)
            rule_out = self.constraints[0].rule_out
            if not any(rule_out(lattice, path, 0, self.scheme) for path, _ in ranked):
                break
        readings = []
        for path, probability in ranked:
            starts, stops, labels = self.scheme.spans(path, lattice.bounds)
            found = self._found(0, 0, starts, stops, labels, np.ones(len(starts)))
            by_entity = {each.entity: each for each in found} | self._given(0)
            readings.append((sorted(by_entity.values()), probability))
        return readings

    def _given(self, index: int) -> dict[Entity, Found]:
        given = {}
        for tokens, label in self.constraints[index].given:
            entity = Entity(*self.grids[index].offsets(tokens), label)
            earlier = read_confidence(self.docs[index], entity)
            confidence = 1.0 if earlier is None else earlier
            given[entity] = Found(tokens.start, tokens.stop, entity, confidence, 0)
        return given

    def _found(
        self,
        index: int,
        chain: int,
        firsts: np.ndarray,
        stops: np.ndarray,
        labels: np.ndarray,
        confidences: np.ndarray,
    ) -> list[Found]:
        grid, names = self.grids[index], self.scheme.labels
        columns = firsts, stops, grid.starts[firsts], grid.ends[stops - 1], labels, confidences
        return [
            Found(first, stop, Entity(start, end, names[label]), confidence, chain)
            for first, stop, start, end, label, confidence in zip(
                *(column.tolist() for column in columns), strict=True
            )
        ]
