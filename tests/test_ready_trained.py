"""The committed model, and fine-tuning it."""

import re

import opencc
import pytest
import spacy

from benchmarks.marks import checked_marks
from benchmarks.ready_trained import FULL_WIDTH, MARKS, scores
from medner_spacy.schema.gold import Gold
from medner_spacy.training.corpus_files import labels_in, sample_texts
from medner_spacy.training.run import train_on_texts
from tests.support import READY_FOLDER, found, mentions

TEST = sample_texts("test")


@pytest.fixture(scope="module")
def ready():
    return spacy.load(READY_FOLDER)


def test_it_is_small_and_names_no_path_and_no_word(ready):
    files = [path for path in READY_FOLDER.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 15_000_000
    assert not any(ready.config["paths"].values())
    assert "/" not in str(ready.config["components"])
    assert (READY_FOLDER / "vocab/strings.json").read_bytes().isascii()
    assert "\\u" not in (READY_FOLDER / "vocab/strings.json").read_text()


def test_it_has_the_20_labels_and_knows_the_samples_test_part(ready):
    assert set(ready.pipe_labels["ner_crf"]) == labels_in(TEST)
    assert len(labels_in(TEST)) == 20
    assert scores(ready, TEST)["ents_f"] > 0.9


def test_it_meets_the_marks(ready):
    marks = list(checked_marks(ready, MARKS))
    assert sum(is_met for _, is_met in marks) >= 0.95 * len(marks), marks


def test_it_tells_what_is_negated(ready):
    doc = ready("患者咳嗽三天，无发热，否认糖尿病史。")
    assert [(span.text, span.label_, span._.assertion) for span in doc.ents] == [
        ("咳嗽", "SYMPTOM", "present"),
        ("发热", "SYMPTOM", "negated"),
        ("糖尿病", "DISEASE", "negated"),
    ]


@pytest.mark.parametrize(
    "convert", [opencc.OpenCC("s2tw").convert, lambda t: t.translate(FULL_WIDTH)]
)
def test_script_and_width_do_not_matter(ready, convert):
    same = [found(ready(text)) == found(ready(convert(text))) for text, _ in TEST]
    assert sum(same) >= 0.97 * len(same)


def tuned(tmp_path, renames, marked=None, **options):
    texts = []
    for text, gold in sample_texts("dev")[:40]:
        entities = [e._replace(label=renames[e.label]) for e in gold.flat if e.label in renames]
        texts.append((text, Gold(entities, entities, gold.unknown, marked)))
    options["overrides"] = {"training.max_steps": 3, **options.get("overrides", {})}
    base = str(READY_FOLDER)
    return spacy.load(
        train_on_texts(texts[::2], texts[1::2], tmp_path, default_base=base, **options)
    )


def test_a_corpus_with_its_own_labels_gets_just_those(tmp_path):
    nlp = tuned(tmp_path, {"SYMPTOM": "症状", "DISEASE": "DISEASE"})
    assert nlp.pipe_labels["ner_crf"] == ["DISEASE", "症状"]
    assert nlp.pipe_names == spacy.load(READY_FOLDER).pipe_names
    assert "ready_trained" not in nlp.meta


@pytest.mark.parametrize("swapped", [False, True])
def test_it_moves_only_as_far_as_the_corpus_needs(tmp_path, capsys, swapped):
    renames = {label: label for label in labels_in(TEST)}
    renames |= {"SYMPTOM": "DISEASE", "DISEASE": "SYMPTOM"} if swapped else {}
    steps = {"training.max_steps": 300 if swapped else 1, "training.batcher.size": 400}
    nlp = tuned(tmp_path, renames, labels_in(TEST), overrides=steps)
    share = float(re.search(r"changes kept: (.*)", capsys.readouterr().out)[1])
    assert (share > 0.5) == swapped
    assert mentions(nlp("患者咳嗽三天")) == [("咳嗽", renames["SYMPTOM"])]


def test_ours_stay_when_asked_for(tmp_path):
    nlp = tuned(tmp_path, {"SYMPTOM": "症状"}, keep_labels=True)
    assert set(nlp.pipe_labels["ner_crf"]) == {"症状", *labels_in(TEST)}
    assert ("桂枝汤", "FORMULA") in mentions(nlp("方用桂枝汤加减"))


@pytest.mark.parametrize(
    "options", [{"config": "crf"}, {"overrides": {"components.ner_crf.scheme": "BIO"}}]
)
def test_another_model_trains_from_scratch(tmp_path, options):
    nlp = tuned(tmp_path, {"DISEASE": "DISEASE"}, **options)
    assert nlp.pipe_labels == {"ner_crf": ["DISEASE"]}
