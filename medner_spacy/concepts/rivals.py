"""How each candidate stands to the others of its mention, once all have a first score."""

import numpy as np

from ..util.compiling import kernel
from .grams import CHARACTERS, N_GRAMS, Texts, grams_of
from .retrieval import Candidates

GAP, RANK, TOTAL, SAME_WORDS, CONTAINED, CONTAINS, SAME_PART, SAME_CATEGORY, NEW_WORDS, WIDTH = (
    range(10)
)
_RIVALS = 8


@kernel
def rivalry(
    names: Texts,
    categories: np.ndarray,
    weights: np.ndarray,
    candidates: Candidates,
    parts: np.ndarray,
    scores: np.ndarray,
) -> np.ndarray:
    """`categories` number the beginnings of codes. `parts` has each candidate's best part."""
    queries, result = candidates.queries, np.zeros((len(scores), WIDTH), np.float32)
    chances = 1 / (1 + np.exp(-scores))
    in_mention, in_rival = np.zeros(N_GRAMS, np.bool_), np.zeros(N_GRAMS, np.bool_)
    claimed = np.zeros(N_GRAMS, np.float32)
    for mention in range(len(candidates.bounds) - 1):
        first, stop = candidates.bounds[mention], candidates.bounds[mention + 1]
        order = first + np.argsort(-scores[first:stop], kind="mergesort")
        grams = grams_of(queries.texts, queries.bounds[mention])
        in_mention[grams] = True
        total = chances[first:stop].sum()
        for rank, k in enumerate(order):
            other = order[min(1, len(order) - 1)] if rank == 0 else order[0]
            result[k, GAP], result[k, RANK] = (scores[k] - scores[other]) / 4, np.log1p(rank)
            result[k, TOTAL] = total - chances[k]
            # What the name says of the mention that no better candidate has said.
            for gram in grams_of(names, candidates.names[k]):
                if gram < CHARACTERS and in_mention[gram]:
                    result[k, NEW_WORDS] += weights[gram] * (1 - claimed[gram]) / 10
                    claimed[gram] = max(claimed[gram], chances[k])
        for rival in order[:_RIVALS]:
            theirs = grams_of(names, candidates.names[rival])
            in_rival[theirs] = True
            for k in order:
                if k == rival:
                    continue
                own = grams_of(names, candidates.names[k])
                common = used = used_by_both = 0.0
                for gram in own:
                    common += in_rival[gram]
                    used += weights[gram] * in_mention[gram]
                    used_by_both += weights[gram] * (in_mention[gram] and in_rival[gram])
                category = categories[candidates.names[k]]
                for column, degree in (
                    (SAME_WORDS, (used_by_both / (used + 1e-6)) ** 2),
                    (CONTAINED, (common / max(1, len(own))) ** 2),
                    (CONTAINS, (common / max(1, len(theirs))) ** 2),
                    (SAME_PART, 1.0 * (parts[k] == parts[rival])),
                    (SAME_CATEGORY, 1.0 * (category == categories[candidates.names[rival]])),
                ):
                    result[k, column] = max(result[k, column], degree * chances[rival])
            in_rival[theirs] = False
        in_mention[grams], claimed[grams] = False, 0
    return result
