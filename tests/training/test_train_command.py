import zipfile
from importlib import metadata

import pytest
import spacy
import torch
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab
from thinc.api import require_cpu

from medner_spacy.training import blending
from medner_spacy.training.recipes import config_path
from medner_spacy.util.shipped import shipped
from tests.support import NOTES, example, found, mentions, parse

CONFIGS = sorted(path.stem for path in shipped("configs").glob("*.cfg"))
SMALL = ["--training.batcher.size", 400]
SURNAME = "欧阳"


@pytest.fixture(scope="module")
def base(medner, corpus, write_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    # One dev text disagrees with the training data, so the model is too sure of itself.
    dev = write_corpus([*NOTES, "心悸失眠"])
    assert medner("train", corpus, dev, "-o", folder, *SMALL, "training.max_steps=300") == 0
    return folder / "model-best"


def short_run(config, checkpoints):
    overrides = {"training.max_steps": 2}
    if config.startswith("bert"):
        overrides["transformer.name"] = str(checkpoints["albert" if "lstm" in config else "bert"])
    return overrides


def test_the_model_has_its_curves_and_its_temperature(base):
    nlp = spacy.load(base)
    assert mentions(nlp("头痛伴恶心三天")) == [("头痛", "SYM"), ("恶心", "SYM")]
    first, *_, last = nlp.meta["training"]["history"]
    assert last["dev_loss"] < first["dev_loss"] / 2
    assert last["train_loss"] < first["train_loss"] / 10
    assert nlp.get_pipe("ner_crf").cfg["temperature"] > 1


def test_training_stops_early_once_dev_stalls(medner, corpus, write_corpus, tmp_path):
    hopeless = write_corpus(["[某|NAME]"])
    steps = ["--training.max_steps", 500]
    plateau = ["--training.before_update", '{"@callbacks": "medner.SlowOnPlateau.v1"}']
    assert medner("train", corpus, hopeless, "-o", tmp_path, *SMALL, *steps, *plateau) == 0
    assert spacy.load(tmp_path / "model-best").meta["training"]["history"][-1]["step"] == 300


@pytest.mark.parametrize("config", CONFIGS)
def test_plain_spacy_train_runs_each_config_and_no_name_is_saved(
    config, checkpoints, medner, tmp_path
):
    doc = Doc(Vocab(), words=[SURNAME, "头痛", "，", SURNAME, "头痛"], spaces=[False] * 5)
    doc.ents = [Span(doc, 0, 1, "NAME"), Span(doc, 1, 2, "SYM")]
    corpus = tmp_path / f"{SURNAME}.spacy"
    DocBin(docs=[doc] * 3).to_disk(corpus)
    paths = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    spacy_train(config_path(config), tmp_path, overrides=paths | short_run(config, checkpoints))
    best = tmp_path / "model-best"
    assert spacy.load(best).get_pipe("ner_crf").labels == ("NAME", "SYM")
    assert medner("package", best, "-o", tmp_path / "wheels") == 0
    with zipfile.ZipFile(next((tmp_path / "wheels").glob("zh_*"))) as wheel:
        saved = [wheel.read(name) for name in wheel.namelist()]
    for data in [*saved, (best / "vocab" / "strings.json").read_bytes()]:
        assert SURNAME.encode() not in data
        assert SURNAME.encode("unicode_escape") not in data


def test_a_sourced_component_learns_new_labels_under_spacy_train(base, write_corpus, tmp_path):
    config = spacy.util.load_config(config_path("bilstm_crf"))
    config["components"]["ner_crf"] = {"source": str(base)}
    config.to_disk(tmp_path / "sourced.cfg", interpolate=False)
    corpus = str(write_corpus(["[舌红|TONGUE]，[头痛|SYM]"] * 5))
    overrides = {"paths.train": corpus, "paths.dev": corpus, "training.max_steps": 150}
    spacy_train(tmp_path / "sourced.cfg", tmp_path, overrides=overrides)
    doc = spacy.load(tmp_path / "model-best")("舌红，头痛")
    assert mentions(doc) == [("舌红", "TONGUE"), ("头痛", "SYM")]


def test_fine_tuning_learns_a_label_and_keeps_unmarked_ones(medner, base, write_corpus, tmp_path):
    tongues = [
        f"[舌{body}苔{coat}|TONGUE]，头痛" for body in "红淡暗紫胖瘦" for coat in "黄白腻薄少"
    ]
    corpus = write_corpus(tongues)
    assert (
        medner("train", corpus, corpus, "-o", tmp_path, "--base", base, "training.max_steps=200")
        == 0
    )
    nlp = spacy.load(tmp_path / "model-best")
    assert mentions(nlp("舌红苔黄，头痛")) == [("舌红苔黄", "TONGUE"), ("头痛", "SYM")]
    # The new lines show none of these. A base that knows a dozen texts by heart loses a few.
    old = [(text, entity) for text, entities in map(parse, NOTES) for entity in entities]
    kept = [entity.label for text, entity in old if entity in found(nlp(text))]
    assert len(kept) >= len(old) / 2
    assert "DRUG" in kept


def test_the_recorded_f1_is_that_of_the_blended_model(
    medner, base, write_corpus, tmp_path, monkeypatch
):
    nlp = spacy.load(base)
    nlp.meta["ready_trained"] = True
    nlp.to_disk(tmp_path / "ready")
    # Too small a share to learn the new labelling.
    monkeypatch.setattr(blending, "SHARES", (0.01,))
    notes = ["[头痛|DRUG]伴[恶心|DRUG]三天", "[咳嗽|SYM]，[发热|SYM]三天", "查[ＣＴ|TEST]"]
    corpus = write_corpus(notes)
    options = ["--base", tmp_path / "ready", "training.max_steps=100"]
    assert medner("train", corpus, corpus, "-o", tmp_path, *options) == 0
    tuned = spacy.load(tmp_path / "model-best")
    scores = tuned.evaluate([example(tuned, note) for note in notes])
    assert tuned.meta["performance"]["ents_f"] == pytest.approx(scores["ents_f"])
    assert scores["ents_f"] < max(row["dev_f"] for row in tuned.meta["training"]["history"])


@pytest.mark.parametrize(("unchanged", "share"), [(0.8, 0.25), (0.926, 0.5), (0.99, 0.75)])
def test_blending_takes_no_share_below_the_base_if_it_can(base, monkeypatch, unchanged, share):
    scores = iter([0.924, 0.927, 0.929, 0.928, unchanged])
    monkeypatch.setattr(blending, "strict_scores", lambda _: {"ents_f": next(scores)})
    assert blending.blend(spacy.load(base), spacy.load(base), []) == share


def test_the_version_is_shown(medner, capsys):
    assert medner("--version") == 0
    assert capsys.readouterr().out == f"medner-spacy {metadata.version('medner-spacy')}\n"


def test_fine_tuning_cannot_change_the_scheme(medner, base, corpus, tmp_path):
    options = ["--base", base, "components.ner_crf.scheme=BIO"]
    assert "cannot change" in medner("train", corpus, corpus, "-o", tmp_path, *options)


def test_the_dictionary_command_saves_a_model_that_uses_it(medner, base, tmp_path):
    (tmp_path / "terms.txt").write_text("三天 TIME\n", encoding="utf-8")
    assert medner("dictionary", base, tmp_path / "terms.txt", "-o", tmp_path / "model") == 0
    assert ("三天", "TIME") in mentions(spacy.load(tmp_path / "model")("头痛伴恶心三天"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--config", "lstm"], "bilstm_crf"),
        (["--base", "nowhere"], "no such model"),
        (["--vectors", "v.txt"], "uses no vectors"),
        (["--config", "bigru_crf", "--vectors", "missing.txt"], "missing.txt"),
        (["--components.ner_crf.scheme", "IOB"], "BILUO"),
        (["--training.max_step", "3"], "max_step"),
        (["--training.dropout", "much"], "dropout"),
    ],
)
def test_a_mistake_is_named_and_the_old_model_stays(
    medner, corpus, tmp_path, capsys, options, cause
):
    (tmp_path / "model-best").mkdir()
    (tmp_path / "model-best" / "kept").touch()
    code = medner("train", corpus, corpus, "-o", tmp_path, "--overwrite", *options)
    assert code
    assert cause in f"{code}{capsys.readouterr().out}"
    assert [path.name for path in tmp_path.rglob("*")] == ["model-best", "kept"]


def test_data_without_entities_is_refused(medner, corpus, write_corpus, tmp_path):
    assert "no entities" in medner("train", write_corpus(["今日查房"]), corpus, "-o", tmp_path)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("config", CONFIGS)
def test_each_config_learns_on_a_gpu_and_loads_on_a_cpu(
    config, checkpoints, medner, write_corpus, tmp_path
):
    corpus, overrides = write_corpus(NOTES * 3), short_run(config, checkpoints)
    overrides["training.max_steps"] = 200
    options = [f"--{key}={value}" for key, value in overrides.items()]
    code = medner(
        "train", corpus, corpus, "-o", tmp_path, "--config", config, "--device=cuda", *options
    )
    require_cpu()
    assert code == 0
    assert ("头痛", "SYM") in mentions(spacy.load(tmp_path / "model-best")("头痛伴恶心三天"))
