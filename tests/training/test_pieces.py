import random

import numpy as np
import pytest

from medner_spacy.schema.gold import Entity, Gold, longest_first
from medner_spacy.training.corpus import pieces


def cut(text, length, entities=()):
    entities = sorted(set(entities))
    unknown = np.array([char == "?" for char in text], bool)
    return list(pieces(text, Gold(entities, longest_first(entities)[0], unknown, None), length))


@pytest.mark.parametrize("seed", range(50))
def test_pieces_keep_every_character_and_entity(seed):
    rng = random.Random(seed)
    text = "".join(rng.choices("头痛咳。，\n ?😷", k=rng.randrange(1, 200)))
    starts = rng.choices(range(len(text)), k=rng.randrange(12))
    entities = {Entity(s, min(len(text), s + rng.randint(1, 25)), "A") for s in starts}
    joined, moved = "", set()
    for piece, gold in cut(text, rng.randint(1, 40), entities):
        assert piece
        assert gold.unknown.tolist() == [char == "?" for char in piece]
        assert all(0 <= start < end <= len(piece) for start, end, _ in gold.entities)
        moved |= {(s + len(joined), e + len(joined), label) for s, e, label in gold.entities}
        joined += piece
    assert (joined, moved) == (text, entities)


def test_a_sentence_end_is_the_best_cut_and_a_decimal_point_is_none():
    parts = [piece for piece, _ in cut("发热三天。体温38.5℃，咳嗽有痰，纳差乏力", 14)]
    assert parts == ["发热三天。", "体温38.5℃，咳嗽有痰，", "纳差乏力"]
