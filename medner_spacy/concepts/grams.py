"""Names as sets of characters and character pairs, and finding the names most like a query."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..util.batching import bounds_of
from ..util.compiling import inlined, kernel
from .names import site_characters

# A gram's number is its character's code, or above those, a hash of its pair.
CHARACTERS, N_GRAMS = 1 << 16, 1 << 19


class Texts(NamedTuple):
    """Keys laid end to end: their characters, and their distinct grams in rising order."""

    characters: np.ndarray
    bounds: np.ndarray
    grams: np.ndarray
    gram_bounds: np.ndarray


def texts_of(keys: Sequence[str]) -> Texts:
    codes = np.frombuffer("".join(keys).encode("utf-32-le"), np.uint32).astype(np.int64)
    characters, lengths = codes % CHARACTERS, np.array([len(key) for key in keys], np.int64)
    owners = np.arange(len(keys)).repeat(lengths)
    inner = np.flatnonzero(owners[1:] == owners[:-1])
    pairs = (characters[inner] * 40_503 + characters[inner + 1] * 2_654_435_761) % 1_000_000_007
    grams = np.concatenate([characters, CHARACTERS + pairs % (N_GRAMS - CHARACTERS)])
    owners, grams = np.divmod(
        np.unique(np.append(owners, owners[inner]) * N_GRAMS + grams), N_GRAMS
    )
    sizes = np.bincount(owners, minlength=len(keys))
    return Texts(characters, bounds_of(lengths), grams, bounds_of(sizes))


def rarities(texts: Texts) -> np.ndarray:
    """Each gram's weight. A pair counts for less, as it repeats what its characters say."""
    counts = np.bincount(texts.grams, minlength=N_GRAMS)
    weights = np.log((len(texts.bounds) + 1) / (counts + 1)) + 0.5
    # One that no name has is noise, and must not outweigh the rest.
    weights[counts == 0] = np.median(weights[counts > 0]) / 2
    weights[CHARACTERS:] *= 0.6
    sites = [ord(char) for char in site_characters()]
    weights[sites] = weights[sites].clip(np.median(weights[counts > 0]) * 0.7)
    return weights.astype(np.float32)


class Index(NamedTuple):
    """For each gram, the texts that have it. `masses` are the texts' sums of weights."""

    owners: np.ndarray
    bounds: np.ndarray
    masses: np.ndarray


def index_of(texts: Texts, weights: np.ndarray) -> Index:
    count = len(texts.bounds) - 1
    owners = np.arange(count, dtype=np.int32).repeat(np.diff(texts.gram_bounds))
    masses = np.bincount(owners, weights[texts.grams], count).astype(np.float32)
    bounds = bounds_of(np.bincount(texts.grams, minlength=N_GRAMS))
    return Index(owners[np.argsort(texts.grams, kind="stable")], bounds, masses.clip(1e-6))


@inlined
def grams_of(texts: Texts, number: int) -> np.ndarray:
    return texts.grams[texts.gram_bounds[number] : texts.gram_bounds[number + 1]]


@inlined
def characters_of(texts: Texts, number: int) -> np.ndarray:
    return texts.characters[texts.bounds[number] : texts.bounds[number + 1]]


@kernel
def nearest(
    index: Index, weights: np.ndarray, queries: Texts, count: int, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the `count` most similar texts, best first, or -1; and their similarities.

    Similarity is the shared weight over a mean of the two masses. With a `tolerance` near 1 the
    query's mass hardly counts, so that a short name is found inside a long query.
    """
    n_queries = len(queries.bounds) - 1
    found, similarities = np.full((n_queries, count), -1), np.zeros((n_queries, count), np.float32)
    shared = np.zeros(len(index.masses), np.float32)
    for query in range(n_queries):
        mass = np.float32(0)
        for gram in grams_of(queries, query):
            mass += weights[gram]
            for owner in index.owners[index.bounds[gram] : index.bounds[gram + 1]]:
                shared[owner] += weights[gram]
        own, theirs = np.float32((1 - tolerance) * mass), np.float32(tolerance)
        best, scores = found[query], similarities[query]
        for text in range(len(shared)):
            mean = own + theirs * index.masses[text]
            if shared[text] > scores[-1] * mean:
                place, score = count - 1, shared[text] / mean
                while place and scores[place - 1] < score:
                    best[place], scores[place] = best[place - 1], scores[place - 1]
                    place -= 1
                best[place], scores[place] = text, score
        shared[:] = 0
    return found, similarities
