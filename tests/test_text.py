import random

import pytest
from spacy.vocab import Vocab

from medner_spacy.text.folding import fold
from medner_spacy.text.tokenizers import CharTokenizer, JiebaTokenizer
from medner_spacy.util.batching import padded_groups, windows
from medner_spacy.util.errors import MednerError

ALPHABET = "头痛X a1.\r\n\t\u3000\u200b\ue000\0😷𠀀℃Ⅱｱİß"


def random_texts():
    rng = random.Random(0)
    return ["".join(rng.choices(ALPHABET, k=rng.randrange(30))) for _ in range(200)]


def test_tokenizers_keep_the_text_exactly():
    vocab = Vocab()
    for text in random_texts():
        assert [token.text for token in CharTokenizer(vocab)(text)] == list(text)
        assert JiebaTokenizer(vocab)(text).text == text


def test_half_an_emoji_is_named():
    with pytest.raises(MednerError, match="offset 2"):
        CharTokenizer(Vocab())("头痛\ud83d")


def test_folding_joins_case_width_and_script_and_keeps_offsets():
    assert fold("頭痛發熱，查ＣＴ及HbA1c") == "头痛发热,查ct及hba1c"
    assert fold("⻩芪、⻨冬、防⻛、⻘蒿、处⽅") == "黄芪、麦冬、防风、青蒿、处方"
    assert fold("10⁹/L") == "10⁹/l"
    everything = "".join(map(chr, range(0x10000)))
    assert len(fold(everything)) == len(everything)
    assert fold(fold(everything)) == fold(everything)


def test_windows_cover_each_sequence_once_with_a_margin():
    for length in range(200):
        parts = windows([length], size=20, margin=3)
        assert [i for part in parts for i in range(length)[part.own]] == list(range(length))
        for part in parts:
            assert part.length <= 20
            assert part.read == slice(max(0, part.own.start - 3), min(length, part.own.stop + 3))


def test_groups_keep_to_the_budget():
    assert list(padded_groups([3, 0, 50, 4, 5, 1], budget=10)) == [[2], [4, 3], [0, 5]]
