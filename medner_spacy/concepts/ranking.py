"""The probability that each candidate is one of its mention's standard names."""

from functools import cache
from typing import NamedTuple

import numpy as np

from . import edits, overlap, retrieval, rivals
from .grams import CHARACTERS
from .names import site_characters
from .network import Network, chance, fitted
from .retrieval import Candidates, Retriever

FOLDS = 5


class Ranker(NamedTuple):
    """`first` judges each candidate alone, and `edits` corrects it. `last` also sees its rivals."""

    first: Network
    edits: np.ndarray
    last: Network


class Evidence:
    """What is known of a batch's candidates before any weights."""

    def __init__(
        self, retriever: Retriever, categories: np.ndarray, candidates: Candidates
    ) -> None:
        self.names, self._weights = retriever.names, retriever.weights
        self._categories, self.candidates = categories, candidates
        self.overlaps = overlap.overlaps(self.names, self._weights, _is_site(), candidates)
        self.mentions = np.arange(len(candidates.bounds) - 1)

    def alone(self) -> np.ndarray:
        """The overlaps, the examples' votes, and how far each falls short of its mention's best."""
        features = np.hstack(
            [np.delete(self.overlaps, overlap.BEST_PART, 1), self.candidates.evidence]
        )
        compared = np.column_stack(
            [
                self.overlaps[:, [overlap.WHOLE, overlap.FORMAL, overlap.PART]],
                self.candidates.evidence[:, : retrieval.LINKED + 1],
            ]
        )
        sizes = np.diff(self.candidates.bounds)
        best = np.maximum.reduceat(compared, self.candidates.bounds[:-1][sizes > 0])
        return np.hstack([features, best.repeat(sizes[sizes > 0], axis=0)])

    def is_groundless(self) -> np.ndarray:
        votes = self.candidates.evidence[:, : retrieval.LINKED + 1]
        return (self.overlaps[:, overlap.PART + overlap.SIMILARITY] == 0) & ~votes.any(axis=1)

    def rivalry(self, scores: np.ndarray) -> np.ndarray:
        parts = self.overlaps[:, overlap.BEST_PART].copy()
        return rivals.rivalry(
            self.names, self._categories, self._weights, self.candidates, parts, scores
        )

    def among_rivals(
        self, alone: np.ndarray, first: np.ndarray, corrections: np.ndarray
    ) -> np.ndarray:
        scores = first + corrections
        return np.column_stack([alone, scores, corrections, chance(scores), self.rivalry(scores)])


@cache
def _is_site() -> np.ndarray:
    return np.isin(np.arange(CHARACTERS), [ord(char) for char in site_characters()])


def learned_ranker(evidence: Evidence, targets: np.ndarray) -> Ranker:
    names, candidates, mentions = evidence.names, evidence.candidates, evidence.mentions
    alone = evidence.alone()
    first = fitted(alone, targets, width=64, epochs=5)
    scores = first.scores(alone)
    # The last network must see corrections as they are on new mentions, so they come from folds.
    corrections = np.zeros(len(targets), np.float32)
    for fold in range(FOLDS):
        held = mentions % FOLDS == fold
        table = edits.learned(names, candidates, mentions[~held], scores, targets)
        corrections += edits.corrections(table, names, candidates, mentions[held])
    last = fitted(evidence.among_rivals(alone, scores, corrections), targets, width=96, epochs=8)
    return Ranker(first, edits.learned(names, candidates, mentions, scores, targets), last)


def chances(ranker: Ranker, evidence: Evidence) -> np.ndarray:
    alone = evidence.alone()
    corrections = edits.corrections(
        ranker.edits, evidence.names, evidence.candidates, evidence.mentions
    )
    return chance(
        ranker.last.scores(evidence.among_rivals(alone, ranker.first.scores(alone), corrections))
    )


def chances_by_rule(evidence: Evidence) -> np.ndarray:
    """With too few examples to learn from: fixed weights on the overlaps."""
    overlaps, votes = evidence.overlaps, evidence.candidates.evidence
    best = overlaps[:, overlap.PART :]
    scores = (
        3 * best[:, overlap.SIMILARITY]
        + 2 * overlaps[:, overlap.FORMAL + overlap.SIMILARITY]
        + 2 * best[:, overlap.NAME_CHARACTERS]
        + best[:, overlap.IN_ORDER]
        - best[:, overlap.RAREST_MISSING]
        - 0.5 * overlaps[:, overlap.SITES_ADDED].clip(0, 2)
        + votes[:, retrieval.LINKED]
        + 6 * (votes[:, retrieval.NEAREST_EXAMPLE] - 0.5).clip(0)
        - 5.5
    )
    # A name is passed over if a better one accounts for the same words.
    rivalry = evidence.rivalry(scores)
    taken = rivalry[:, [rivals.SAME_WORDS, rivals.SAME_PART]].max(axis=1)
    return chance(scores - 6 * taken * (rivalry[:, rivals.RANK] > 0))
