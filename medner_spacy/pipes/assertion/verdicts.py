"""The mentions of a text, what the cues say of them, and the answers that overrule that."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from .rules import KINDS, Reply
from .tables import ALLERGY, FAMILY, NEGATED, PRESENT, UNCERTAIN

# Sites, names and wording come after these, and no answer changes them.
_ANSWERABLE_KINDS = KINDS.index("attribute")
IS_SUBSTANCE = np.isin(KINDS, ["treatment", "unknown", "habit"])
Stretch = tuple[int, int]


class Mentions(NamedTuple):
    """Offsets into the visible text, sorted by start."""

    starts: np.ndarray
    ends: np.ndarray
    kinds: np.ndarray

    def within(self, start: int, end: int) -> list[int]:
        """The mentions that start in a stretch, and that an answer can be about."""
        first, past = self.starts.searchsorted((start, end)).tolist()
        return [index for index in range(first, past) if self.kinds[index] < _ANSWERABLE_KINDS]


class Scope(Enum):
    """Which of its subject's mentions an answer is about."""

    ALL = auto()
    # Those that a question leaves in doubt.
    ASKED = auto()
    # Those that the subject ends with: none in 化疗不良反应：无.
    LAST_LIST = auto()


class Answer(NamedTuple):
    subject: Stretch
    reply: Reply
    cue: Stretch
    scope: Scope = Scope.ALL


class Verdicts:
    """`found` has three rows: each mention's assertion, and its cue's start and end."""

    def __init__(self, assessed: np.ndarray) -> None:
        self.found, self._if_affirmed = assessed[0], assessed[1]

    def of_relatives(self) -> np.ndarray:
        """Which mentions are another person's, whether or not they are denied or in doubt."""
        return self._if_affirmed[0] == FAMILY

    def is_asked(self, mention: int) -> bool:
        """没有发烧吧？ asks too."""
        return self.found[0, mention] in (UNCERTAIN, NEGATED)

    def doubt(self, mention: int) -> None:
        """Make it a plain question, with the cue that it has."""
        self.found[0, mention], self._if_affirmed[0, mention] = UNCERTAIN, PRESENT

    def name_allergen(self, mention: int, cue: Stretch) -> None:
        if self.found[0, mention] > ALLERGY:
            self.found[:, mention] = ALLERGY, *cue

    def answer(self, mention: int, reply: Reply, cue: Stretch) -> None:
        assertion = self.found[0, mention]
        if reply == "no":
            self.found[:, mention] = NEGATED, *cue
        elif reply == "unsure":
            self.found[:, mention] = UNCERTAIN, *cue
        elif assertion == UNCERTAIN or (assertion == NEGATED and reply == "yes"):
            self.found[:, mention] = self._if_affirmed[:, mention]
