import numpy as np
import pytest
from spacy.lookups import load_lookups
from spacy.tokens import Doc

from medner_spacy.layers.characters import build_char_embed, build_ngram_embed
from medner_spacy.layers.pretrained import build_pretrained_embed
from medner_spacy.training.raw_text import write_vectors
from medner_spacy.training.vectors import make_vector_source, read_word2vec
from medner_spacy.util.errors import MednerError
from tests.support import blank

nlp = blank()


def test_case_width_and_script_share_a_vector():
    model = build_char_embed(8, 4, 64).initialize()
    plain, variant, other = model.predict([nlp(text) for text in ("头痛ct", "頭痛ＣＴ", "头晕ct")])
    np.testing.assert_array_equal(plain, variant)
    assert (plain != other).any()


def test_ngrams_do_not_reach_into_the_next_text():
    model = build_ngram_embed(4, 999, [[-2], [0, 1, 2]]).initialize()
    docs = [nlp(text) for text in ("咳嗽", "", "痛", "发热三天")]
    for doc, vectors in zip(docs, model.predict(docs), strict=True):
        np.testing.assert_array_equal(vectors, model.predict([doc])[0])


def test_table_gradient_agrees_with_finite_differences():
    model, docs = build_ngram_embed(2, 5, [[0], [0, 1]]).initialize(), [nlp("头痛头痛"), nlp("痛")]
    vectors, backprop = model.begin_update(docs)
    weights = [np.random.default_rng(0).normal(size=each.shape).astype("f") for each in vectors]
    backprop(weights)
    for index in np.ndindex(5, 2):
        before = np.vstack(model.predict(docs))
        model.get_param("E")[index] += 1
        change = np.vdot(np.vstack(model.predict(docs)) - before, np.vstack(weights))
        assert model.get_grad("E")[index] == pytest.approx(change, abs=1e-5)


@pytest.mark.parametrize("header", ["3 2\n", ""], ids=["word2vec", "glove"])
def test_vector_files_load_and_latin_words_are_normalised(tmp_path, header):
    path = tmp_path / "vectors.txt"
    path.write_text(f"{header}anemia 1 0\n贫血 0 1\n头痛 2 3\n", encoding="utf-8")
    vocab = blank().vocab
    vocab.lookups = load_lookups("en", ["lexeme_norm"])
    doc = Doc(vocab, words=["anemia", "Anaemia", "贫血", "貧血", "未见", "亦未见"])
    model = build_pretrained_embed(make_vector_source(str(path))).initialize(X=[doc])
    (vectors,) = model.predict([doc])
    np.testing.assert_array_equal(vectors[::2], vectors[1::2])
    assert len(np.unique(vectors, axis=0)) == 3
    assert "贫血".encode() not in model.to_bytes()


@pytest.mark.parametrize("name", ["out.txt", "out.bin"])
@pytest.mark.parametrize(("words", "token"), [(False, "痛"), (True, "头痛")])
def test_vectors_trained_on_raw_text_load_again(tmp_path, name, words, token):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw" / "A.TXT").write_bytes(("患者 头痛 三天。\r\n" * 9).encode("gb18030"))
    write_vectors([tmp_path / "raw"], tmp_path / name, words=words, width=6, window=5)
    assert read_word2vec(tmp_path / name)[token].shape == (6,)


def test_a_broken_vector_file_is_named(tmp_path):
    (tmp_path / "cut.txt").write_text("3 2\n痛 1 0\n", encoding="utf-8")
    with pytest.raises(MednerError, match=r"cut\.txt"):
        read_word2vec(tmp_path / "cut.txt")
