"""What earlier components and the user's dictionary ask of a batch's entities."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from spacy.attrs import ENT_TYPE

from ...chain.lattice import Lattice
from ...chain.scheme import OUTSIDE, TagScheme
from ...text.columns import IOB_BEGIN, IOB_INSIDE, Tokens, covered, inside_longer
from .dictionary import Dictionary, Matches

# Barring one forbidden term may push an entity into the next, and so on through a whole text.
# After so many decodings, all of that text's terms are barred at once.
MOST_ROUNDS = 32


class Stretches(NamedTuple):
    """Runs of the batch's tokens, each with the index of a label and a number."""

    firsts: np.ndarray
    stops: np.ndarray
    labels: np.ndarray
    values: np.ndarray

    def where(self, chosen: np.ndarray) -> "Stretches":
        return Stretches(*(column[chosen] for column in self))

    @staticmethod
    def joined(parts: "list[Stretches]") -> "Stretches":
        filled = [part for part in parts if len(part.firsts)] or [NONE]
        columns = map(np.concatenate, zip(*filled, strict=True))
        return filled[0] if len(filled) == 1 else Stretches(*columns)


NONE = Stretches(np.empty(0, int), np.empty(0, int), np.empty(0, int), np.empty(0))


class Constraints:
    """`labels` begins with the scheme's, and goes on with any that the model lacks.

    `given` entities go into the result as they are, with their values as confidences.
    `forbidden` under the empty label stands for every label.
    """

    def __init__(self, tokens: Tokens, scheme: TagScheme, dictionary: Dictionary | None) -> None:
        self.tokens, self.scheme = tokens, scheme
        self.labels = dict(scheme.index)
        self.given = self.fixed = self.favoured = self.forbidden = self._added = NONE
        # An incoming O says nothing: a ruler puts it on every token that it does not match.
        self.taken = (tokens.iob == IOB_BEGIN) | (tokens.iob == IOB_INSIDE)
        self.blocked = NONE.firsts
        if self.taken.any():
            self._read_earlier_entities()
        if dictionary is not None:
            self._read_terms(dictionary, dictionary.find(tokens, self.taken))

    def _number(self, label: str) -> int:
        return self.labels.setdefault(label, len(self.labels))

    def _read_earlier_entities(self) -> None:
        rows = []
        for doc, offset in zip(self.tokens.docs, self.tokens.bounds.tolist(), strict=False):
            for span in doc.ents:
                earlier = span._.confidence
                place = offset + span.start, offset + span.end, self._number(span.label_)
                rows.append((*place, 1.0 if earlier is None else earlier))
        if rows:
            self.given = self.fixed = Stretches(*map(np.array, zip(*rows, strict=True)))
        types = np.concatenate([doc.to_array(ENT_TYPE) for doc in self.tokens.docs])
        self.blocked = np.flatnonzero(self.taken & (types == 0))

    def _read_terms(self, dictionary: Dictionary, matches: Matches) -> None:
        numbers = np.array([self._number(label) for label in dictionary.labels])
        labels, weights = numbers[matches.labels], matches.weights
        every = Stretches(matches.firsts, matches.stops, labels, weights)
        self.favoured, self.forbidden = every.where(matches.favour), every.where(matches.forbid)
        sure = every._replace(values=np.ones(len(labels)))
        self._added = sure.where(matches.add)
        self._force(sure.where(matches.force))

    @property
    def has_added_terms(self) -> bool:
        return len(self._added.firsts) > 0

    def add_terms_outside(self, found: Stretches) -> None:
        """Force each added term, unless a longer entity of `found` holds it."""
        terms = self._added
        held = inside_longer(terms.firsts, terms.stops, found.firsts, found.stops, len(self.taken))
        self._force(terms.where(~held))

    def _force(self, forced: Stretches) -> None:
        # The model chooses among the labels that it knows. Failing those, the first is given.
        known = forced.labels < len(self.scheme.labels)
        has_known = np.zeros(len(self.taken), bool)
        has_known[forced.firsts[known]] = True
        foreign = ~has_known[forced.firsts] & (np.diff(forced.firsts, prepend=-1) != 0)
        self.fixed = Stretches.joined([self.fixed, forced.where(known | foreign)])
        self.given = Stretches.joined([self.given, forced.where(foreign)])

    def apply(self, lattice: Lattice) -> None:
        """Fix and favour entities."""
        if len(self.blocked):
            lattice.permitted[self.blocked] = np.arange(self.scheme.n_states) == OUTSIDE
        if len(self.fixed.firsts):
            positions, _, states = self._paths(self.fixed)
            lattice.permitted[positions] = False
            lattice.permitted[positions, states] = True
        if len(self.favoured.firsts):
            positions, owners, states = self._paths(self.favoured)
            lattice.emissions = lattice.emissions.copy()
            weights = self.favoured.values[owners].astype(np.float32)
            np.add.at(lattice.emissions, (positions, states), weights)

    def _paths(self, each: Stretches) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        positions, owners = covered(each.firsts, each.stops)
        edges = positions == each.firsts[owners], positions + 1 == each.stops[owners]
        return positions, owners, self.scheme.states_of(each.labels[owners], *edges)

    def best_paths(self, lattice: Lattice) -> np.ndarray:
        """Decode, bar the label from each forbidden term that holds such an entity, and repeat.

        Barring it everywhere beforehand would also break longer entities that contain the term.
        """
        for _ in range(MOST_ROUNDS):
            paths = lattice.best_paths()
            broken = self._broken_terms(lattice, paths)
            if not len(broken.firsts):
                return paths
            self._bar(lattice, broken)
        text_at = partial(lattice.bounds.searchsorted, side="right")
        unsettled = text_at(self._broken_terms(lattice, lattice.best_paths()).firsts)
        self._bar(lattice, self.forbidden.where(np.isin(text_at(self.forbidden.firsts), unsettled)))
        return lattice.best_paths()

    def ranked_paths(
        self, lattice: Lattice, best: np.ndarray, n: int, temperature: float
    ) -> list[tuple[np.ndarray, float]]:
        """The same for the `n` best paths of one text, after `best_paths` has given `best`."""
        for _ in range(MOST_ROUNDS):
            ranked = lattice.ranked_paths(n, temperature)
            each = (self._broken_terms(lattice, path) for path, _ in ranked)
            broken = next((terms for terms in each if len(terms.firsts)), None)
            if broken is None:
                return ranked
            self._bar(lattice, broken)
        self._bar(lattice, self.forbidden)
        lattice.permitted[np.arange(len(best)), best] = True
        return lattice.ranked_paths(n, temperature)

    def _broken_terms(self, lattice: Lattice, paths: np.ndarray) -> Stretches:
        """The forbidden terms that hold an entity with their label, other than a fixed one."""
        if not len(self.forbidden.firsts):
            return NONE
        starts, stops, _ = self.scheme.spans(paths, lattice.bounds)
        is_free, broken = lattice.permitted[starts, OUTSIDE], []
        for terms, barred in self._by_label(self.forbidden):
            counts = is_free & barred[paths[starts]]
            # Of the entities from a term's start on, the first is the first to end.
            ends = np.append(stops[counts], len(paths) + 1)
            broken.append(
                terms.where(ends[starts[counts].searchsorted(terms.firsts)] <= terms.stops)
            )
        return Stretches.joined(broken)

    def _bar(self, lattice: Lattice, forbidden: Stretches) -> None:
        size = len(lattice.permitted)
        for terms, barred in self._by_label(forbidden):
            reach = np.zeros(size, np.int64)
            np.maximum.at(reach, terms.firsts, terms.stops)
            inside = np.maximum.accumulate(reach) > np.arange(size)
            lattice.permitted[np.ix_(inside & lattice.permitted[:, OUTSIDE], barred)] = False

    def _by_label(self, forbidden: Stretches) -> Iterator[tuple[Stretches, np.ndarray]]:
        """The terms of each label, and which states they forbid."""
        label_of = self.scheme.label_of
        for label in np.flatnonzero(np.bincount(forbidden.labels)).tolist():
            barred = label_of >= 0 if label == self.labels.get("") else label_of == label
            yield forbidden.where(forbidden.labels == label), barred
