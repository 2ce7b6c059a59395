import random

import pytest

from medner_spacy.schema.gold import Entity, Gold
from medner_spacy.scoring.mistakes import find_mistakes, pair_overlapping
from tests.evaluation.samples import entities, gold_doc


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ([(0, 2, "A")], [(0, 2, "A")], []),
        ([(0, 2, "A")], [(0, 3, "A")], ["boundary"]),
        ([(0, 2, "A")], [(0, 2, "B")], ["type"]),
        ([(0, 2, "A")], [(1, 3, "B")], ["type"]),
        ([(0, 2, "A")], [(2, 4, "A")], ["missed", "spurious"]),
        ([(0, 4, "A")], [(0, 2, "A"), (2, 4, "A")], ["boundary", "spurious"]),
        ([(0, 2, "A"), (2, 4, "A")], [(0, 4, "A")], ["boundary", "missed"]),
        ([(0, 4, "A"), (0, 2, "A")], [(0, 4, "A")], ["missed"]),
        ([(0, 2, "A"), (1, 4, "A")], [(1, 4, "B")], ["missed", "type"]),
    ],
)
def test_kinds(gold, predicted, kinds):
    mistakes = find_mistakes(entities(*predicted), Gold.of(gold_doc("字" * 4, *gold)))
    assert [mistake.kind for mistake in mistakes] == kinds


def overlap(a, b):
    return a.start < b.end and b.start < a.end


def most_pairs(left, right):
    if not left:
        return 0
    paired = [1 + most_pairs(left[1:], right - {b}) for b in right if overlap(left[0], b)]
    return max([most_pairs(left[1:], right), *paired])


def test_pairing_finds_as_many_pairs_as_brute_force():
    rng = random.Random(0)

    def draw():
        return {Entity(*sorted(rng.sample(range(10), 2)), "A") for _ in range(rng.randrange(6))}

    for _ in range(500):
        left, right = draw(), draw()
        pairs = list(pair_overlapping(list(left), list(right)))
        assert all(a in left and b in right and overlap(a, b) for a, b in pairs)
        assert len({a for a, _ in pairs}) == len({b for _, b in pairs}) == len(pairs)
        assert len(pairs) == most_pairs(list(left), right)
