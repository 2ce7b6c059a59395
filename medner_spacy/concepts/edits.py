"""Which differences between a mention and a name matter, learned from examples.

It is a logistic model over hashed features: each gram that the name adds, each character that it
drops, and each pair of those, so that it can learn that 癌 goes with 恶性肿瘤.
"""

import numpy as np

from ..util.compiling import inlined, kernel
from .grams import CHARACTERS, N_GRAMS, Texts, grams_of
from .retrieval import Candidates

TABLE_SIZE = 1 << 22
_MOST_FEATURES = 1024
_RATE, _EPOCHS = 0.06, 3


@inlined
def _slot(kind: int, first: int, second: int) -> np.int64:
    mixed = np.uint64((first << 24) + (second << 4) + kind) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed >> np.uint64(42))


@kernel
def _features(
    name: int, own: np.ndarray, mention: np.ndarray, marks: np.ndarray, slots: np.ndarray
) -> int:
    """Fills `slots`, and says how many. `marks` is 1 for the mention's grams, and is left so."""
    count = 0
    slots[count], count = _slot(0, name, 0), count + 1
    for gram in own[: _MOST_FEATURES // 8]:
        slots[count], count = _slot(1 + marks[gram], gram, 0), count + 1
        marks[gram] += 2
    for gram in mention[: _MOST_FEATURES // 8]:
        slots[count], count = _slot(3, name, gram), count + 1
        if marks[gram] == 1:
            slots[count], count = _slot(4, gram, 0), count + 1
    for added in own:
        if added >= CHARACTERS or marks[added] != 2:
            continue
        for gram in mention:
            if gram < CHARACTERS and marks[gram] == 1 and count < _MOST_FEATURES:
                slots[count], count = _slot(5, added, gram), count + 1
    for gram in own[: _MOST_FEATURES // 8]:
        marks[gram] -= 2
    return count


@kernel
def run(
    table: np.ndarray,
    names: Texts,
    candidates: Candidates,
    mentions: np.ndarray,
    scores: np.ndarray,
    targets: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Add the model's score to the `scores` of those `mentions`' candidates. With `targets` it
    learns instead, by Adagrad, to correct the scores."""
    queries = candidates.queries
    marks, slots = np.zeros(N_GRAMS, np.int8), np.zeros(_MOST_FEATURES, np.int64)
    for mention in mentions:
        grams = grams_of(queries.texts, queries.bounds[mention])
        marks[grams] = 1
        for k in range(candidates.bounds[mention], candidates.bounds[mention + 1]):
            name = candidates.names[k]
            count = _features(name, grams_of(names, name), grams, marks, slots)
            score = scores[k]
            for slot in slots[:count]:
                score += table[slot]
            if not len(targets):
                scores[k] = score
                continue
            error = 1 / (1 + np.exp(-score)) - targets[k]
            if abs(error) > 1e-3:
                for slot in slots[:count]:
                    squares[slot] += error * error
                    table[slot] -= _RATE * error / np.sqrt(squares[slot])
        marks[grams] = 0


def learned(
    names: Texts,
    candidates: Candidates,
    mentions: np.ndarray,
    base: np.ndarray,
    targets: np.ndarray,
) -> np.ndarray:
    table, squares = np.zeros(TABLE_SIZE, np.float32), np.full(TABLE_SIZE, 0.1, np.float32)
    rng = np.random.default_rng(0)
    for _ in range(_EPOCHS):
        run(table, names, candidates, rng.permutation(mentions), base, targets, squares)
    return table


def corrections(
    table: np.ndarray, names: Texts, candidates: Candidates, mentions: np.ndarray
) -> np.ndarray:
    """0 for the candidates of other mentions."""
    scores, nothing = np.zeros(len(candidates.names), np.float32), np.empty(0, np.float32)
    run(table, names, candidates, mentions, scores, nothing, nothing)
    return scores
