import numpy as np
import pytest
import spacy
from thinc.api import Adam

from medner_spacy.util.errors import MednerError
from tests.support import blank, example, found, overfit, tiny_pipeline


def embedded(checkpoint, **settings):
    tok2vec = {"@architectures": "medner.TransformerEmbed.v1", "name": str(checkpoint), "layers": 1}
    return tiny_pipeline(tok2vec, **settings)


def transformer_of(nlp):
    return next(node for node in nlp.get_pipe("ner_crf").model.walk() if node.name == "transformer")


@pytest.fixture(scope="module", params=["bert", "albert"])
def nlp(request, checkpoints, tmp_path_factory):
    nlp, folder = embedded(checkpoints[request.param]), tmp_path_factory.mktemp("saved")
    notes = ["查[胸部CT|TEST]及[HbA1c|TEST]", "予[100|NUMBER][mg|UNIT]", "", " \n"]
    overfit(nlp, [example(nlp, note) for note in notes], steps=30).to_disk(folder)
    return spacy.load(folder)


def vectors(nlp, text):
    return nlp.get_pipe("ner_crf").model.get_ref("tok2vec").predict([nlp.make_doc(text)])[0]


def test_case_changes_nothing_and_no_letter_is_unknown(nlp):
    for text in ("查胸部CT及HbA1c", "查胸部ct及hba1c"):
        assert found(nlp(text)) == [(1, 5, "TEST"), (6, 11, "TEST")]
        assert "[UNK]" not in transformer_of(nlp).tokenizer.tokenize(text)


def test_characters_of_one_wordpiece_get_different_tags(nlp):
    assert transformer_of(nlp).tokenizer.tokenize("100mg") == ["100m", "##g"]
    assert found(nlp("予100mg")) == [(1, 4, "NUMBER"), (4, 6, "UNIT")]


@pytest.mark.parametrize("text", ["\ue000\u200b腹泻两天", " \n", "\u200b"])
def test_every_token_gets_a_finite_vector(nlp, text):
    assert len(vectors(nlp, text)) == len(text)
    assert np.isfinite(vectors(nlp, text)).all()
    assert [doc.text for doc in nlp.pipe([text, "", "痛"])] == [text, "", "痛"]


@pytest.mark.parametrize("unit", ["腹泻两天", "각,"])
def test_the_transformer_reads_all_of_a_long_text(nlp, unit):
    assert vectors(nlp, unit * 400)[:, -16:].any(axis=1).all()


def test_only_the_bottom_layers_are_kept(nlp):
    assert transformer_of(nlp).transformer.config.num_hidden_layers == 1


def test_fresh_layers_learn_faster_than_the_transformer(checkpoints):
    nlp = embedded(checkpoints["bert"], fresh_rate=100.0, crf_rate=1000.0)
    examples = [example(nlp, "[头痛|SYM]三天")]
    # The output layer starts at zero, and passes no gradient until it has moved.
    overfit(nlp, examples, steps=0).update(examples, sgd=Adam(1e-4))
    model = nlp.get_pipe("ner_crf").model

    def weights():
        pretrained = transformer_of(nlp).transformer.encoder.layer[0].output.dense.weight
        fresh = model.layers[-2].get_param("W"), model.layers[-1].get_param("transitions")
        return [array.copy() for array in (pretrained.detach().numpy(), *fresh)]

    before = weights()
    nlp.update(examples, sgd=Adam(1e-5, L2=0.0))
    steps = [np.abs(new - old).max() for new, old in zip(weights(), before, strict=True)]
    assert steps == pytest.approx([1e-5, 1e-3, 1e-2], rel=0.05)


def test_a_shared_transformer_and_empty_texts(checkpoints):
    nlp = blank()
    nlp.add_pipe("transformer", config={"model": {"name": str(checkpoints["bert"])}})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    overfit(tiny_pipeline(listener, nlp), [example(nlp, "[头痛|SYM]三天")], steps=20)
    assert [found(doc) for doc in nlp.pipe([""])] == [[]]
    assert [found(doc) for doc in nlp.pipe(["", "头痛三天"])] == [[], [(0, 2, "SYM")]]
    with pytest.raises(MednerError, match="encoder that has not run"):
        nlp("头痛", disable=["transformer"])


def test_a_missing_checkpoint_is_named(tmp_path):
    with pytest.raises(MednerError, match="Cannot load the checkpoint"):
        overfit(embedded(tmp_path), steps=0)
