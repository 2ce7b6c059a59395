"""Gold annotation as a set of permitted states at each token."""

import numpy as np
from spacy.training import Example

from ...chain.scheme import OUTSIDE, TagScheme
from ...layers.characters import token_numbers
from ...layers.screening import Mentions
from ...schema.gold import Gold, all_entities, alternatives, longest_first, marked_labels
from ...util.errors import MednerError
from .tokens import TokenGrid

UNKNOWN = -1


def mentions_in(example: Example) -> Mentions:
    grid, spans = TokenGrid(example.predicted), []
    for start, end, label in all_entities(example.reference):
        tokens = grid.trimmed(grid.touching(start, end))
        if tokens.start < tokens.stop:
            spans.append((tokens.start, tokens.stop, label))
    keys = token_numbers([example.predicted]).term_keys
    return Mentions(keys, spans, marked_labels(example.reference))


class Supervision:
    """What one example says to each chain. The first takes the flat entities, the next the
    longest of the rest, and so on."""

    def __init__(self, example: Example, gold: Gold, scheme: TagScheme, n_chains: int) -> None:
        self.scheme = scheme
        self.grid = grid = TokenGrid(example.predicted)
        if len(grid.ends) and not 0 <= len(gold.unknown) - grid.ends[-1] <= 1:
            raise MednerError(
                "ner_crf: an example's text differs in length from its reference's, so the "
                "offsets do not carry over. Build it as Example(nlp.make_doc(gold.text), gold)."
            )
        n_unknown = np.concatenate([[0], np.cumsum(gold.unknown)])
        blank = np.where(n_unknown[grid.ends] > n_unknown[grid.starts], UNKNOWN, OUTSIDE)
        self.states = np.tile(blank, (n_chains, 1))
        layer, rest = gold.flat, list(set(gold.entities) - set(gold.flat))
        # For each chain, the tokens of each coarse entity and the states of its other labels.
        self._coarse: list[list[tuple[slice, np.ndarray]]] = [[] for _ in range(n_chains)]
        for states, coarse in zip(self.states, self._coarse, strict=True):
            for start, end, label in layer:
                tokens = grid.touching(start, end)
                inner = grid.trimmed(tokens)
                if inner.start == inner.stop:
                    continue
                first, last = grid.offsets(inner)
                known = [name for name in alternatives(label) if name in scheme.index]
                if start <= first and last <= end and known:
                    length = inner.stop - inner.start
                    states[inner] = scheme.states(length, known[0])
                    coarse += [(inner, scheme.states(length, name)) for name in known[1:]]
                else:
                    # The tokenizer cut across the entity, which is no evidence against it.
                    states[tokens] = UNKNOWN
            layer, rest = longest_first(rest)
        # A row for each state, and a last one for UNKNOWN.
        self._sets = np.eye(scheme.n_states + 1, scheme.n_states, dtype=bool)
        self._sets[UNKNOWN] = True
        if gold.marked is not None:
            silent = [i for label, i in scheme.index.items() if label not in gold.marked]
            self._sets[OUTSIDE] |= np.isin(scheme.label_of, silent)

    def permitted(self, chain: int, tokens: slice) -> np.ndarray:
        """(tokens, states). What remains of an entity that the slice cuts counts as unknown."""
        states = self.states[chain, tokens].copy()
        for view, may_be_edge in ((states, self.scheme.opens), (states[::-1], self.scheme.closes)):
            whole = np.flatnonzero(may_be_edge[view] | (view == UNKNOWN))
            view[: whole[0] if len(whole) else None] = UNKNOWN
        permitted = self._sets[states]
        start, stop, _ = tokens.indices(self.states.shape[1])
        for inner, path in self._coarse[chain]:
            if start <= inner.start and inner.stop <= stop:
                permitted[np.arange(inner.start, inner.stop) - start, path] = True
        return permitted
