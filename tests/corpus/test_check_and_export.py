import json

import pytest
import spacy
from typer.testing import CliRunner

from medner_spacy.cli.corpus import app
from medner_spacy.corpus.exporting import export
from medner_spacy.corpus.loading import load
from medner_spacy.corpus.options import ExportFormat
from medner_spacy.schema.notes import patient_in
from medner_spacy.util.errors import MednerError
from tests.corpus import writers
from tests.corpus.writers import contents, jsonl, random_corpus, save, written


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def test_check(tmp_path):
    train = [
        {"text": "左肺腺癌", "label": [[0, 4, "Disease"], [0, 2, "BODY"]], "patient_id": 7},
        {"text": "头痛三天", "label": [[0, 2, "症状和体征"], [2, 40, "BODY"]]},
    ]
    test = [
        {"text": "头痛 三天", "label": [[0, 2, "症状体征"]]},
        {"text": "胃炎", "label": [[0, 2, "disease"]], "meta": {"patient_id": "7"}},
    ]
    save(tmp_path, {"train.jsonl": jsonl(train), "test.jsonl": jsonl(test)})
    output = run("check", tmp_path)
    rows = [line.split() for line in output.splitlines()]
    assert [str(tmp_path / "train"), "2", "8", "4", "4", "0", "1", "1"] in rows
    assert ["Disease", "0", "1", "4", "4"] in rows
    for finding in [
        "6 read = 5 kept + 0 repaired + 1 set aside",
        "Labels that the training data lacks: 2",
        "Texts in more than one split: 1",
        "Patients in more than one split: 1",
        "'症状体征' (1) and '症状和体征' (1)",
        "'disease' (1) and 'Disease' (1)",
        "'头痛': 症状体征 1, 症状和体征 1",
    ]:
        assert finding in output


def test_a_clean_corpus_has_no_findings(tmp_path):
    save(tmp_path, written(writers.brat, random_corpus(2, nested=False)))
    assert run("check", tmp_path).count(": none") == 4


@pytest.mark.parametrize("to", ExportFormat)
def test_an_export_reads_back_with_no_option(to, tmp_path):
    nested = to in (ExportFormat.DOCCANO, ExportFormat.LABEL_STUDIO)
    for seed in range(15):
        corpus = [("\ufeff头", [(1, 2, "S")]), *random_corpus(seed, nested=nested)]
        export([save(tmp_path / "in", written(writers.cmeee, corpus))], tmp_path / "out", to=to)
        assert contents(tmp_path / "out") == corpus


def test_tag_columns_say_what_they_cannot_hold(tmp_path):
    spans = [[0, 3, "D"], [0, 1, "B"], [4, 9, "T"]]
    save(tmp_path, {"a.jsonl": jsonl([{"text": "肺腺癌\n术", "label": spans}])})
    output = run("export", tmp_path, "-o", tmp_path / "a.bmes", "--max-set-aside", 50)
    assert (tmp_path / "a.bmes").read_text(
        "utf-8"
    ) == "肺\tB-D\n腺\tM-D\n癌\tE-D\n\\n\tO\n术\t-\n\n"
    assert "leaves out 1 shorter span" in output
    with pytest.raises(MednerError, match="one of the inputs"):
        run("export", tmp_path / "a.bmes", "-o", tmp_path / "a.bmes")
    with pytest.raises(MednerError, match="--to"):
        run("export", tmp_path / "a.bmes", "-o", tmp_path / "a.xyz")


def test_predictions_go_out_for_correction_and_are_not_gold(tmp_path):
    nlp = spacy.blank("zh")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "SYMPTOM", "pattern": "低热"}])
    nlp.to_disk(tmp_path / "model")
    records = [{"text": "😷低热", "patient": "p1"}, {"text": "头痛", "label": [[0, 2, "OLD"]]}]
    source = save(tmp_path, {"a.jsonl": jsonl(records)}) / "a.jsonl"
    for name in ("out.json", "out.jsonl"):
        said = run("export", source, "-o", tmp_path / name, "--model", tmp_path / "model")
        assert "Spans: 1 guessed by the model" in said
        assert "0 read" not in said

    first = json.loads((tmp_path / "out.jsonl").read_bytes().splitlines()[0])
    assert first["label"] == [[2, 4, "SYMPTOM"]]
    with pytest.raises(MednerError, match="predictions and no annotation"):
        load([tmp_path / "out.json"])
    tasks = json.loads((tmp_path / "out.json").read_bytes())
    save(
        tmp_path, {"done.json": json.dumps([t | {"annotations": t["predictions"]} for t in tasks])}
    )
    texts = load([tmp_path / "done.json"]).texts
    assert [(t.entities, t.patient) for t in texts] == [([(1, 3, "SYMPTOM")], "p1"), ([], None)]


@pytest.mark.parametrize(
    "name",
    [
        "住院号",
        "病案号",
        "病历号",
        "患者ID",
        "病人编号",
        "门诊号",
        "ＭＲＮ",
        "Patient ID",
        "病歷號",
    ],
)
def test_check_knows_what_hospitals_call_a_patient(name, tmp_path):
    train = jsonl([{"text": "头痛", "label": [], name: 7.0}])
    test = writers.table([[name, "text", "label"], ["7", "咳嗽", "[]"]])
    save(tmp_path, {"train.jsonl": train, "test.csv": test})
    assert "Patients in more than one split: 1\n  '7'" in run("check", tmp_path)


@pytest.mark.parametrize(
    ("patients", "verdict"),
    [
        (["1", "2"], "none\n"),
        (["1", ""], "could not tell for 1 of 2 records"),
        ([None, float("nan")], "could not tell, as no record has a patient id"),
    ],
)
def test_check_says_when_it_could_not_tell_the_patients(patients, verdict, tmp_path):
    for name, patient in zip(["train", "test"], patients, strict=True):
        record = {"text": name, "label": [], "住院号": patient, "床号": 3}
        save(tmp_path, {f"{name}.jsonl": jsonl([record])})
    assert f"Patients in more than one split: {verdict}" in run("check", tmp_path)


def test_a_patients_own_id_comes_before_that_of_a_stay():
    assert patient_in({"住院号": "Z1", "meta": {"病案号": "B1"}, "patient_id": ""}) == "B1"
    assert patient_in({"患者姓名": "某某", "身份证号": "1", "住院天数": 3}) is None
