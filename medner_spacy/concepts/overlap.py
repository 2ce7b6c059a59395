"""How much of a name a mention has, and how much of the mention the name accounts for."""

import numpy as np

from ..util.compiling import inlined, kernel
from .grams import CHARACTERS, N_GRAMS, Texts, characters_of, grams_of
from .retrieval import Candidates

# The columns of `overlaps`. The first seven come for the whole mention, then for its formal
# wording, and then for whichever wording of a part is most like the name.
SIMILARITY, NAME_CHARACTERS, NAME_PAIRS, QUERY_CHARACTERS, IN_ORDER, LONGEST_RUN, RAREST_MISSING = (
    range(7)
)
PER_WORDING = 7
WHOLE, FORMAL, PART = 0, PER_WORDING, 2 * PER_WORDING
BEST_PART, NAME_LENGTH, MENTION_LENGTH, N_PARTS, SITES_ADDED = range(
    3 * PER_WORDING, 3 * PER_WORDING + 5
)
WIDTH = SITES_ADDED + 1


@kernel
def overlaps(
    names: Texts, weights: np.ndarray, is_site: np.ndarray, candidates: Candidates
) -> np.ndarray:
    queries = candidates.queries
    result = np.zeros((len(candidates.names), WIDTH), np.float32)
    has, row = np.zeros(N_GRAMS, np.bool_), np.zeros(PER_WORDING, np.float32)
    for mention in range(len(candidates.bounds) - 1):
        first, stop = queries.bounds[mention], queries.bounds[mention + 1]
        for query in range(first, stop):
            has[grams_of(queries.texts, query)] = True
            for k in range(candidates.bounds[mention], candidates.bounds[mention + 1]):
                name = candidates.names[k]
                _compare(grams_of(names, name), grams_of(queries.texts, query), has, weights, row)
                is_best = row[SIMILARITY] > result[k, PART + SIMILARITY]
                if is_best or query < first + 2:
                    _align(characters_of(names, name), characters_of(queries.texts, query), row)
                if query < first + 2:
                    result[k, (query - first) * PER_WORDING :][:PER_WORDING] = row
                if is_best:
                    result[k, PART:][:PER_WORDING], result[k, BEST_PART] = (
                        row,
                        queries.part_of[query],
                    )
                if query == first + 1:
                    for char in characters_of(names, name):
                        result[k, SITES_ADDED] += is_site[char] and not has[char]
                result[k, NAME_LENGTH] = np.log1p(len(characters_of(names, name)))
                result[k, MENTION_LENGTH] = np.log1p(len(characters_of(queries.texts, first)))
                result[k, N_PARTS] = np.log1p(queries.part_of[stop - 1])
            has[grams_of(queries.texts, query)] = False
    return result


@inlined
def _compare(
    name: np.ndarray, query: np.ndarray, has: np.ndarray, weights: np.ndarray, row: np.ndarray
) -> None:
    characters = pairs = shared_characters = shared_pairs = rarest = 0.0
    for gram in name:
        if gram < CHARACTERS:
            characters += weights[gram]
            shared_characters += weights[gram] * has[gram]
            rarest = max(rarest, weights[gram] * (not has[gram]))
        else:
            pairs += weights[gram]
            shared_pairs += weights[gram] * has[gram]
    query_characters = query_mass = 1e-6
    for gram in query:
        query_mass += weights[gram]
        query_characters += weights[gram] * (gram < CHARACTERS)
    row[SIMILARITY] = 2 * (shared_characters + shared_pairs) / (characters + pairs + query_mass)
    row[NAME_CHARACTERS] = shared_characters / (characters + 1e-6)
    row[NAME_PAIRS] = shared_pairs / pairs if pairs else row[NAME_CHARACTERS]
    row[QUERY_CHARACTERS] = shared_characters / query_characters
    row[RAREST_MISSING] = rarest / 10


@kernel
def _align(name: np.ndarray, query: np.ndarray, row: np.ndarray) -> None:
    """The longest common subsequence and the longest common run, as shares of the name."""
    in_order, runs, longest = (
        np.zeros(len(query) + 1, np.int64),
        np.zeros(len(query) + 1, np.int64),
        0,
    )
    for char in name:
        diagonal = run = 0
        for j in range(1, len(query) + 1):
            matches = char == query[j - 1]
            best = diagonal + 1 if matches else max(in_order[j], in_order[j - 1])
            diagonal, in_order[j] = in_order[j], best
            run, runs[j] = runs[j], (run + 1) * matches
            longest = max(longest, runs[j])
    row[IN_ORDER], row[LONGEST_RUN] = in_order[-1] / max(1, len(name)), longest / max(1, len(name))
