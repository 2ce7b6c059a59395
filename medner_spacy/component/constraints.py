"""What earlier components and the user's dictionary ask of one text's entities."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc

from ..annotation import IOB_BEGIN, IOB_INSIDE
from ..chain.lattice import Lattice
from ..dictionary.matching import Action, Dictionary
from ..scheme import OUTSIDE, TagScheme
from .tokens import TokenGrid


@dataclass
class Constraints:
    """Slices count tokens. An empty label in `forbidden` stands for every label.

    `given` entities go into the result as they are, even under a label that the model lacks.
    """

    given: list[tuple[slice, str]] = field(default_factory=list)
    fixed: list[tuple[slice, Sequence[str]]] = field(default_factory=list)
    favoured: list[tuple[slice, str, float]] = field(default_factory=list)
    forbidden: list[tuple[slice, str]] = field(default_factory=list)

    @classmethod
    def of(
        cls, doc: Doc, grid: TokenGrid, scheme: TagScheme, dictionary: Dictionary | None
    ) -> "Constraints":
        self = cls()
        taken = np.zeros(len(doc), dtype=bool)
        if doc.has_annotation("ENT_IOB"):
            # An incoming O says nothing: a ruler puts it on every token that it does not match.
            iob, types = doc.to_array([ENT_IOB, ENT_TYPE]).T
            taken = (iob == IOB_BEGIN) | (iob == IOB_INSIDE)
            self.given = [(slice(span.start, span.end), span.label_) for span in doc.ents]
            self.fixed = [(tokens, [label]) for tokens, label in self.given]
            blocked = np.flatnonzero(taken & (types == 0)).tolist()
            self.fixed += [(slice(i, i + 1), []) for i in blocked]
        if dictionary is not None:
            for tokens, entries in dictionary.find(doc.text, grid.starts, grid.ends, taken):
                forced = []
                for entry in entries:
                    if entry.action is Action.FORCE:
                        forced.append(entry.label)
                    elif entry.action is Action.FAVOUR:
                        self.favoured.append((tokens, entry.label, entry.weight))
                    else:
                        self.forbidden.append((tokens, entry.label))
                if forced:
                    self.fixed.append((tokens, forced))
                    if not any(label in scheme.index for label in forced):
                        self.given.append((tokens, forced[0]))
        return self

    def apply(self, lattice: Lattice, offset: int, scheme: TagScheme) -> None:
        """Fix and favour entities in the sequence that starts at `offset`."""
        permitted, emissions = lattice.permitted[offset:], lattice.emissions[offset:]
        for tokens, labels in self.fixed:
            permitted[tokens] = False
            known = [label for label in labels if label in scheme.index]
            for label in known:
                permitted[tokens] |= scheme.one_hot(tokens.stop - tokens.start, label)
            permitted[tokens, OUTSIDE] = not known
        for tokens, label, weight in self.favoured:
            emissions[tokens] += weight * scheme.one_hot(tokens.stop - tokens.start, label)

    def rule_out(self, lattice: Lattice, paths: np.ndarray, offset: int, scheme: TagScheme) -> bool:
        """Bar a label from each forbidden term in which `paths` has an entity with that label.

        Barring it everywhere beforehand would also break longer entities that contain the term.
        Returns whether anything changed, so that the paths need finding again.
        """
        changed = False
        for tokens, label in self.forbidden:
            states = paths[offset:][tokens]
            if not states.any():
                continue
            barred = (
                scheme.label_of == scheme.index.get(label, -2) if label else scheme.label_of >= 0
            )
            permitted = lattice.permitted[offset:][tokens]
            free = permitted[:, OUTSIDE]
            starts, _, _ = scheme.spans(states, np.array([0, len(states)]))
            if (barred[states[starts]] & free[starts]).any():
                permitted[np.ix_(free, barred)] = False
                changed = True
        return changed
