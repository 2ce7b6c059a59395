import json

import pytest
import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab
from typer.testing import CliRunner

from medner_spacy.cli import app
from medner_spacy.evaluation.evaluate import evaluate
from medner_spacy.util.errors import MednerError
from tests.evaluation.samples import TRAINING, gold_doc, save_docs, save_ruler


def medner(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    save_ruler(folder / "model", {"头痛": "症状", "感冒": "疾病"}, training=TRAINING)
    (folder / "run" / "model-best").mkdir(parents=True)
    (folder / "broken").mkdir()
    (folder / "broken" / "config.cfg").write_text("[nlp]")
    (folder / "broken" / "metrics.json").write_text('{"ents_f": 0.5}')
    unannotated = Doc(Vocab(), words=["头", "痛"], spaces=[False, False])
    save_docs(folder / "unannotated.spacy", unannotated)
    save_docs(folder / "empty.spacy")
    docs = [gold_doc("头痛伴恶心", (0, 2, "症状"), (3, 5, "症状")), gold_doc("否认感冒")]
    save_docs(folder / "test.spacy", *docs, gold_doc(""), unannotated)
    (folder / "notes.txt").write_text("头痛", encoding="utf-8")
    return folder


def test_evaluate_writes_metrics_without_the_text(inputs, tmp_path):
    data = inputs / "test.spacy"
    printed = medner("evaluate", inputs / "model", data, "-o", tmp_path, "--train", data)
    written = (tmp_path / "metrics.json").read_text(encoding="utf-8")
    metrics = json.loads(written)
    assert (metrics["ents_p"], metrics["ents_r"], metrics["ents_f"]) == (0.5, 0.5, 0.5)
    assert (metrics["texts"], metrics["unannotated_texts"]) == (2, 2)
    assert metrics["mentions"]["unseen"] == {"gold": 0, "r": None}
    assert metrics["training"] == TRAINING
    assert metrics["confidence"] is None
    assert not set("头痛伴恶心否认感冒") & set(written)
    assert ["症状", "100.0", "50.0", "66.7", "2", "1"] in map(str.split, printed.splitlines())
    assert "The gold has no 疾病" in printed


def test_an_entity_inside_a_word_is_a_miss(tmp_path):
    model = save_ruler(tmp_path / "model", {"CT": "检查"}, lang="en")
    data = save_docs(
        tmp_path / "test.spacy", gold_doc("查CT 及 CT", (1, 3, "检查"), (6, 8, "检查"))
    )
    assert evaluate(model, data, tmp_path)["counts"] == {"right": 1, "predicted": 1, "gold": 2}


def test_a_pipeline_that_sets_only_spans_has_no_flat_scores(tmp_path):
    terms = {"胃溃疡": "疾病", "胃": "部位"}
    model = save_ruler(tmp_path / "model", terms, factory="span_ruler", config={"spans_key": "sc"})
    data = save_docs(tmp_path / "test.spacy", gold_doc("胃溃疡", (0, 3, "疾病"), (0, 1, "部位")))
    metrics = evaluate(model, data, tmp_path)
    assert (metrics["ents_f"], metrics["flat"], metrics["token_accuracy"]) == (1.0, None, None)


@pytest.mark.parametrize("factory", ["ner", "spancat"])
def test_stock_components(factory, inputs, tmp_path):
    nlp = spacy.blank("zh")
    nlp.add_pipe(factory).add_label("症状")
    nlp.initialize()
    nlp.to_disk(tmp_path / "model")
    metrics = evaluate(tmp_path / "model", inputs / "test.spacy", tmp_path)
    assert metrics["counts"]["gold"] == 2
    assert metrics["confidence"] is None


def test_compare(inputs, tmp_path):
    other = save_docs(tmp_path / "other.spacy", gold_doc("头痛", (0, 2, "症状")))
    runs = {"a": inputs / "test.spacy", "x/b": inputs / "test.spacy", "y/b": other}
    for name, data in runs.items():
        evaluate(inputs / "model", data, tmp_path / name)

    printed = medner("compare", tmp_path / "a", tmp_path / "x/b", "-o", tmp_path)
    table = (tmp_path / "compare.md").read_text(encoding="utf-8")
    rows = [[cell.strip() for cell in line.split("|")[1:-2]] for line in table.splitlines()[2:4]]
    assert rows == [[name, "50.0", "50.0", "50.0", "0.0 to 66.7", "30 s"] for name in "ab"]
    assert table.partition("**Warning")[0].strip() in printed
    assert "b and a score the same on every text." in printed
    assert "same data" not in printed

    printed = medner("compare", tmp_path / "x/b", tmp_path / "y/b", "-o", tmp_path)
    assert all(words in printed for words in ("x/b", "y/b", "not all scored on the same data"))


def test_metrics_without_counts_for_each_text_are_compared_without_a_verdict(inputs, tmp_path):
    evaluate(inputs / "model", inputs / "test.spacy", tmp_path / "new")
    metrics = json.loads((tmp_path / "new/metrics.json").read_bytes())
    assert metrics["counts_per_text"] == {"right": [1, 0], "predicted": [1, 1], "gold": [2, 0]}
    for key in ("counts_per_text", "coverage_fingerprint", "unjudged_per_type", "warnings"):
        del metrics[key]
    (tmp_path / "metrics.json").write_text(json.dumps(metrics))
    printed = medner("compare", tmp_path, tmp_path / "new", "-o", tmp_path)
    assert f"No paired interval for {tmp_path.name}" in printed
    assert "same data" not in printed and "Verdict" not in printed


def test_coarse_labels_are_the_same_data_however_a_model_settles_them(tmp_path):
    data = save_docs(tmp_path / "test.spacy", gold_doc("甘草", (0, 2, "any(DRUG|HERB)")))
    models = [save_ruler(tmp_path / label, {"甘草": label}) for label in ("DRUG", "HERB")]
    assert (
        len({evaluate(model, data, tmp_path / "out")["data_fingerprint"] for model in models}) == 1
    )


def test_a_mistake_has_the_id_that_its_record_had_before_it_was_converted(inputs, tmp_path):
    record = {"id": "note-7", "patient_id": "P1", "text": "恶心三天", "label": [[0, 2, "症状"]]}
    (tmp_path / "gold.jsonl").write_text(json.dumps(record))
    medner("convert", tmp_path / "gold.jsonl", "-o", tmp_path / "gold.spacy")
    evaluate(inputs / "model", tmp_path / "gold.spacy", tmp_path)
    assert "症状,missed,1,note-7,恶心" in (tmp_path / "mistakes.csv").read_text("utf-8")


def test_mistakes_quote_names_only_on_request(tmp_path):
    doc = gold_doc("王建国头痛，电话13812345678", (0, 3, "NAME"), (3, 5, "症状"))
    data, model = (
        save_docs(tmp_path / "test.spacy", doc),
        save_ruler(tmp_path / "m", {"头": "症状"}),
    )
    for options in ([], ["--show-identifiers"]):
        medner("evaluate", model, data, "-o", tmp_path, *options)
        for name in ("report.html", "mistakes.csv"):
            written = (tmp_path / name).read_text("utf-8")
            assert "头痛" in written
            assert ("王建国" in written) == ("13812345678" in written) == bool(options)


def test_a_table_of_mistakes_that_someone_added_a_column_to_is_kept(inputs, tmp_path):
    evaluate(inputs / "model", inputs / "test.spacy", tmp_path)
    table = tmp_path / "mistakes.csv"
    table.write_bytes(table.read_bytes().replace(b"context", b"context,checked"))
    with pytest.raises(MednerError, match="--overwrite"):
        evaluate(inputs / "model", inputs / "test.spacy", tmp_path)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate nowhere test.spacy", "no such model"),
        ("evaluate run test.spacy", "Did you mean"),
        ("evaluate broken test.spacy", "cannot be loaded"),
        ("evaluate model nothing.spacy", "no .spacy file"),
        ("evaluate model notes.txt", "not a DocBin"),
        ("evaluate model empty.spacy", "no annotated text"),
        ("evaluate model unannotated.spacy", "no annotated text"),
        ("evaluate model test.spacy --train nothing.spacy", "no .spacy file"),
        ("evaluate model test.spacy --precision 95", "such as 0.95"),
        ("visualise model empty.spacy", "no texts"),
        ("compare model", "no metrics.json"),
        ("compare broken", "not a file that"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(command, message, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(inputs)
    with pytest.raises(MednerError, match=message):
        medner(*command.split(), "-o", tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_text_over_the_models_limit_is_named(inputs, tmp_path, monkeypatch):
    nlp = spacy.blank("zh")
    nlp.max_length = 4
    monkeypatch.setattr("medner_spacy.evaluation.evaluate.load_pipeline", lambda _: nlp)
    with pytest.raises(MednerError, match="Text 1 has 5 characters"):
        evaluate("model", inputs / "test.spacy", tmp_path)
