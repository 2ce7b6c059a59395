"""Tag schemes: labels to tags, legal moves, and spans to paths and back.

A path always runs through BILUO *states*. BIO is the same chain with shared scores: U and B are
both scored by the tag B, and I and L by the tag I. Paths and BIO sequences match one to one, so
constraints and span probabilities need no second version.
"""

from collections.abc import Sequence

import numpy as np

from ..util.compiling import kernel
from ..util.errors import MednerError

OUTSIDE = 0
_TAG_OF_ROLE = {
    "BILUO": {"U": "U", "B": "B", "I": "I", "L": "L"},
    "BIO": {"U": "B", "B": "B", "I": "I", "L": "I"},
}


class TagScheme:
    """With `linked` off, as in softmax tagging, any tag may follow any other."""

    def __init__(self, labels: Sequence[str], name: str = "BILUO", *, linked: bool = True) -> None:
        name = name.upper().replace("BIOES", "BILUO")
        if name not in _TAG_OF_ROLE:
            raise MednerError(f"Unknown tag scheme {name!r}. Use BILUO (or BIOES), or BIO.")
        self.labels = tuple(labels)
        self.linked = linked
        self.index = {label: i for i, label in enumerate(labels)}
        # The order is part of the saved format.
        states = [(role, label) for role in "UB" for label in labels]
        states += [(role, label) for label in labels for role in "IL"]
        names = ["O", *(f"{_TAG_OF_ROLE[name][role]}-{label}" for role, label in states)]
        self.tags = list(dict.fromkeys(names))
        self.n_states = len(names)
        self._tag_of = np.array([*map(self.tags.index, names), len(self.tags)])
        roles = np.array(["O", *(role for role, _ in states)])
        self.label_of = np.array([-1, *(self.index[label] for _, label in states)])
        self.opens = np.isin(roles, ["O", "U", "B"])
        self.closes = np.isin(roles, ["O", "U", "L"])
        self._state = np.array([[*np.flatnonzero(roles == role), OUTSIDE] for role in "ILBU"])
        self._may_be_space = np.isin(roles, ["O", "I"])
        self._follows = np.outer(self.closes, self.opens)
        carries_on = (self.label_of[:, None] == self.label_of) & ~self.opens
        self._follows |= carries_on & ~self.closes[:, None]
        self._legal = np.zeros((self.n_states + 1,) * 2, dtype=bool)
        if linked:
            self._legal[:-1, :-1] = self._follows
            self._legal[-1, :-1], self._legal[:-1, -1] = self.opens, self.closes
        elif name == "BIO":
            # A state must still agree with the next tag, or a sequence would count twice.
            self._legal[:-1, :-1] = carries_on != self.closes[:, None]
            self._legal[-1, :-1], self._legal[:-1, -1] = True, self.closes
        else:
            self._legal[:] = True

    def state_scores(
        self, emissions: np.ndarray, transitions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Turn scores by tag into a lattice's emissions and moves, which are by state."""
        if len(self.tags) < self.n_states:
            emissions = emissions[:, self._tag_of[:-1]]
            transitions = transitions[np.ix_(self._tag_of, self._tag_of)]
        return emissions, np.where(self._legal, transitions, -np.inf)

    def tag_gradients(
        self, d_emissions: np.ndarray, d_moves: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The backward pass of `state_scores`."""
        if len(self.tags) == self.n_states:
            return d_emissions, d_moves
        share = np.eye(len(self.tags) + 1, dtype=np.float32)[self._tag_of]
        return d_emissions @ share[:-1, :-1], share.T @ d_moves @ share

    def legal_transitions(self) -> np.ndarray:
        """(tags, tags): whether the row's tag may precede the column's."""
        unused = np.zeros((0, self.n_states))
        return self.tag_gradients(unused, self._legal)[1][:-1, :-1] > 0

    def permitted_on(self, is_space: np.ndarray) -> np.ndarray:
        """(tokens, states): everything, except an entity's edge on white space."""
        permitted = np.ones((len(is_space), self.n_states), bool)
        permitted[is_space] = self._may_be_space
        return permitted

    def states_of(
        self, labels: np.ndarray, is_first: np.ndarray, is_last: np.ndarray
    ) -> np.ndarray:
        """The states of entities' tokens. A label past the scheme's own gives OUTSIDE."""
        return self._state[2 * is_first + is_last, np.minimum(labels, len(self.labels))]

    def states(self, length: int, label: str) -> np.ndarray:
        """The path through one entity."""
        roles = [3] if length == 1 else [2, *[0] * (length - 2), 1]
        return self._state[roles, self.index[label]]

    def spans(
        self, paths: np.ndarray, bounds: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Starts, ends and label indices of the well-formed entities in paths laid end to end."""
        return _spans(paths, bounds, self._follows, self.opens, self.closes, self.label_of)


@kernel
def _spans(
    paths: np.ndarray,
    bounds: np.ndarray,
    follows: np.ndarray,
    opens: np.ndarray,
    closes: np.ndarray,
    label_of: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    found, count = np.empty((3, len(paths)), np.int64), 0
    for k in range(len(bounds) - 1):
        start = -1
        for t in range(bounds[k], bounds[k + 1]):
            state = paths[t]
            if opens[state]:
                start = -1 if state == OUTSIDE else t
            elif start >= 0 and not follows[paths[t - 1], state]:
                start = -1
            if start >= 0 and closes[state]:
                found[0, count], found[1, count], found[2, count] = start, t + 1, label_of[state]
                start, count = -1, count + 1
    return found[0, :count], found[1, :count], found[2, :count]
