import random

import numpy as np
import pytest
from spacy.vocab import Vocab

from medner_spacy.layers.characters import token_numbers
from medner_spacy.layers.lexicon import Lexicon, build_lexicon_embed, set_lexicon
from medner_spacy.layers.screening import Mentions
from medner_spacy.layers.starter import Starter
from medner_spacy.layers.terms import LONGEST_TERM, ROLES, index_of, keys_of, matches_in
from medner_spacy.text.tokenizers import CharTokenizer
from medner_spacy.util.shipped import shipped
from tests.support import parse

tokenize = CharTokenizer(Vocab())


def keyed(text):
    return token_numbers([tokenize(text)]).term_keys


def key_of(term):
    return keys_of(keyed(term), np.array([0]), np.array([len(term)]))[0]


def found(terms, *texts):
    terms = sorted(terms, key=key_of)
    index = index_of(np.array(list(map(key_of, terms)), np.uint32))
    matches = matches_in(keyed("".join(texts)), np.cumsum([0, *map(len, texts)]), index)
    return sorted((first, stop, terms[entry]) for first, stop, entry in matches.tolist())


def learned(notes, marked=None, start=None):
    texts = [Mentions(keyed(text), spans, marked) for text, spans in map(parse, notes)]
    return (start or Lexicon()).with_mentions(texts)


def features(lexicon, text, is_train=False):
    """Each token's kinds and roles."""
    rows = lexicon.rows(keyed(text), np.array([0, len(text)]), is_train=is_train)[:, 1:]
    return [{(lexicon.names[i // ROLES], "BILU"[i % ROLES]) for i in row if i >= 0} for row in rows]


@pytest.mark.parametrize("seed", range(5))
def test_matches_are_those_of_a_plain_search(seed):
    rng = random.Random(seed)
    terms = {"".join(rng.choices("头痛晕", k=rng.randint(1, 4))) for _ in range(60)}
    texts = ["".join(rng.choices("头痛晕。", [9, 9, 9, 1], k=rng.randint(0, 40))) for _ in range(6)]
    expected, offset = [], 0
    for text in texts:
        starts = range(len(text))
        hits = [(i, term) for i in starts for term in terms if text.startswith(term, i)]
        expected += [(offset + i, offset + i + len(term), term) for i, term in hits]
        offset += len(text)
    assert found(terms, *texts) == sorted(expected)


def test_a_term_is_folded_crosses_a_line_break_and_stays_out_of_latin_words():
    assert found(["头痛", "ct"], " 頭\n痛 ＣＴ acth ct2") == [
        (1, 4, "头痛"),
        (5, 7, "ct"),
        (13, 15, "ct"),
    ]
    assert key_of("头，痛") == key_of("痛" * (LONGEST_TERM + 1)) == 0


def test_a_training_text_sees_only_the_mentions_of_others():
    lexicon = learned(["[头痛|SYM]伴[恶心|SYM]", "今日[头痛|SYM]"])
    whole = [{("usually:SYM", "B")}, {("usually:SYM", "L")}]
    assert features(lexicon, "头痛伴恶心") == [*whole, set(), *whole]
    assert features(lexicon, "头痛伴恶心", is_train=True) == [*whole, set(), set(), set()]


def test_a_repeated_text_does_not_see_its_own_copy():
    lexicon = learned(["[恶心|SYM]三天", "今日查房"] * 20)
    assert not any(features(lexicon, "恶心三天", is_train=True))


@pytest.mark.parametrize(
    ("others", "marked", "kind"),
    [
        (["手术室", "手术间"], None, "sometimes:PRO"),
        (["[手术切除|PRO]", "[急诊手术|PRO]"], None, "usually:PRO"),
        (["手术室", "手术间"], frozenset({"SYM"}), "usually:PRO"),
    ],
)
def test_only_uses_that_could_have_been_marked_count_against_a_term(others, marked, kind):
    assert features(learned(["行[手术|PRO]", *others], marked), "手术")[0] == {(kind, "B")}


@pytest.mark.parametrize("label", ["NAME", "PER", "患者姓名", "patient_name", "Surname", "医师"])
def test_names_are_not_kept_even_as_hashes(label):
    lexicon = learned([f"[欧阳某|{label}][阿司匹林|DRUG]"])
    assert lexicon.keys.tolist() == [key_of("阿司匹林")]


def test_later_mentions_add_to_earlier_ones():
    lexicon = learned(["[咳嗽|SYM]"], start=learned(["[头痛|SYM]", "今日查房"]))
    assert all(features(lexicon, "头痛咳嗽"))


def test_the_layer_has_the_right_gradient_and_saves_what_new_texts_see():
    model, docs = build_lexicon_embed(3, learn_terms=True), [tokenize("头痛恶心"), tokenize("")]
    set_lexicon(model, learned(["[头痛|SYM]", "[恶心|SYM]"]), np.empty((0, 3)))
    before, backprop = model.begin_update(docs)
    weights = [np.random.normal(size=each.shape).astype(np.float32) for each in before]
    backprop(weights)
    step = np.random.normal(size=model.get_grad("E").shape).astype(np.float32)
    model.set_param("E", model.get_param("E") + step)
    change = np.vdot(model.predict(docs)[0] - before[0], weights[0])
    assert np.vdot(model.get_grad("E"), step) == pytest.approx(change, abs=1e-4)
    loaded = build_lexicon_embed(3, learn_terms=True).from_bytes(model.to_bytes())
    np.testing.assert_array_equal(loaded.predict(docs)[0], model.predict(docs)[0])


def test_the_starter_is_small_and_holds_the_term_lists(tmp_path):
    path = shipped("assets") / "starter.npz"
    assert path.stat().st_size < 3_000_000
    starter = Starter.read(path)
    for file in (path.parent / "terms").glob("*.txt"):
        keys = starter.lexicon.keys[
            starter.lexicon.kinds == starter.lexicon.names.index(f"list:{file.stem}")
        ]
        assert {key_of(term) for term in file.read_text("utf-8").split()[::40]} <= {0, *keys}
    starter.write(tmp_path / "copy.npz")
    copy = Starter.read(tmp_path / "copy.npz")
    np.testing.assert_allclose(copy.characters, starter.characters, atol=1e-6)
    assert copy.encoder.keys() == starter.encoder.keys() != set()
