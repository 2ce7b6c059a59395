import random
from itertools import pairwise

import numpy as np
import pytest
import spacy
from spacy.strings import StringStore
from spacy.tokens import Doc, Span

from medner_spacy.text.columns import PerToken, entity_columns, text_of
from tests.support import blank


@pytest.mark.parametrize("seed", range(20))
def test_arrays_say_what_the_doc_says(seed):
    rng = random.Random(seed)
    pool = ["痛", "X", " ", "😀", "\0"] + ["头痛", "CT"] * (seed % 2)
    words = rng.choices(pool, k=rng.randint(0, 12))
    doc = Doc(spacy.vocab.Vocab(), words, [rng.random() < 0.1 * (seed % 3) for _ in words])
    cuts = sorted(rng.sample(range(len(doc) + 1), len(doc) // 2))
    doc.ents = [Span(doc, a, b, "AB"[a % 2]) for a, b in pairwise(cuts) if rng.random() < 0.7]
    assert text_of(doc) == doc.text
    columns = zip(*(column.tolist() for column in entity_columns(doc)), strict=True)
    assert list(columns) == [(span.start_char, span.end_char, span.label) for span in doc.ents]


def test_tokens_that_share_a_slot_keep_their_own_numbers():
    strings = StringStore()
    orths = np.array([strings.add(str(number)) for number in range(5000)], np.uint64)
    as_number = PerToken(lambda text: [int(text)], 1)
    for _ in range(2):
        assert as_number(orths, strings)[:, 0].tolist() == list(range(5000))


def test_the_tokenizer_recovers_characters_that_a_memory_zone_freed():
    nlp = blank()
    for _ in range(2):
        with nlp.memory_zone():
            assert [token.text for token in nlp("龘X痛")] == ["龘", "X", "痛"]
    assert blank()("龘X痛").text == "龘X痛"
