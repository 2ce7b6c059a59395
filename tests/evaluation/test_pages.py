import re
from pathlib import Path

import pytest

from medner_spacy.evaluation.compare import compare
from medner_spacy.evaluation.evaluate import evaluate
from medner_spacy.evaluation.visualise import visualise
from medner_spacy.pages.highlighting import Look, highlight
from medner_spacy.schema.gold import Entity
from tests.evaluation.browser import opened, shared_browser
from tests.evaluation.samples import (
    TRAINING,
    gold_doc,
    save_docs,
    save_ruler,
    with_stand_in_crf,
)
from tests.tagging.notes import cells, read

TERMS = {"血糖<b且>3": "A<B", "头痛": "症状", "感冒": "症状"}
TEXT = "血糖<b且>3，头痛，否认感冒<img src=x.png>"
NOTES = "marks => marks.map(mark => mark.textContent + ':' + mark.lastChild.dataset.note)"


@pytest.fixture(scope="module", autouse=True)
def browser():
    with shared_browser():
        yield


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_inputs():
    docs = [
        gold_doc(TEXT + "\r\n\r\n", (0, 7, "A<B"), (0, 2, "指标"), (8, 10, "症状")),
        gold_doc("无事"),
    ]
    return save_ruler("model", TERMS, training=TRAINING), save_docs(Path("test.spacy"), *docs)


def scored(name, terms, docs, **options):
    data = save_docs(Path(f"{name}.spacy"), *docs)
    evaluate(save_ruler(f"{name}-model", terms, **options), data, Path(name))
    return Path(name)


def test_report(monkeypatch):
    model, data = save_inputs()
    nlp = with_stand_in_crf(model, {"血糖<b且>3": 0.99, "头痛": 0.875, "感冒": 0.4})
    monkeypatch.setattr("medner_spacy.evaluation.evaluate.load_pipeline", lambda _: nlp)
    evaluate(model, data, Path())
    with opened(Path("report.html")) as page:

        def texts(selector):
            return page.locator(selector).all_text_contents()

        assert page.evaluate("document.characterSet") == "UTF-8"
        assert "patient text" in page.inner_text(".private")
        assert texts("figcaption")[1:5] == ["Reliability", "Precision and recall", "Loss", "Dev F1"]
        assert {"A<B", "症状"} <= set(texts("#confusion th"))
        assert page.locator("#transitions td[title]").count() == 4
        assert page.locator("td[title='B-A<B → L-症状: +2.00']").count() == 1
        assert '"components.ner_crf.threshold": 0.87}' in page.inner_text("body")
        assert page.eval_on_selector_all(".gold .entity .wrong", NOTES) == ["血糖:指标"]
        assert page.eval_on_selector_all(".predicted .wrong", NOTES) == ["感冒:症状"]
        assert "<img src=x.png>" in texts(".gold")[1]


def test_mistakes_lead_with_the_worst_label_and_each_label_has_examples_with_ids():
    docs = [gold_doc("头痛", (0, 2, "SYM"))] * 30 + [gold_doc("乏力", (0, 2, "SYM"))] * 9
    docs += [gold_doc("查CT", (1, 3, "TEST"))] * 4 + [gold_doc("查胸片", (1, 3, "TEST"))] * 7
    docs += [gold_doc("吸烟", (0, 2, "HABIT"))]
    for number, doc in enumerate(docs := [doc.copy() for doc in docs]):
        doc.spans["sc"].attrs["patient"] = f"<P{number}>"
    run = scored("run", {"头痛": "SYM", "CT": "TEST", "查胸片": "TEST"}, docs)
    with opened(run / "report.html") as page:
        assert page.inner_text("#lead").startswith("The worst label is TEST, with an F1 of 36.4.")
        assert page.locator(".mistakes .swatch").all_text_contents() == ["TEST", "SYM", "HABIT"]
        assert page.locator("#lead").bounding_box()["y"] < 900
        assert page.locator(".mistakes .example").first.is_visible()
        assert [" ".join(x.split()) for x in page.locator(".where").all_text_contents()] == [
            "boundary 7 times, as in Record 44, id <P43>, offset 0",
            "missed 9 times, as in Record 31, id <P30>, offset 0",
            "missed Record 51, id <P50>, offset 0",
        ]
    rows = cells(read(run / "mistakes.csv"), "label", "kind", "id", "gold_text", "predicted_text")
    assert len(rows) == 17
    assert rows[0] == ["TEST", "boundary", "<P43>", "胸片", "查胸片"]
    assert rows[-1] == ["HABIT", "missed", "<P50>", "吸烟", ""]


def test_predictions_page():
    visualise(*save_inputs(), Path("new/page.html"), limit=1)
    with opened(Path("new/page.html")) as page:
        marks = page.eval_on_selector_all("mark", NOTES)
        assert marks == ["血糖<b且>3:A<B", "头痛:症状", "感冒:症状"]
        assert page.locator(".text").all_inner_texts() == [TEXT]


def test_a_real_gain_and_noise_get_different_verdicts():
    words = ["头痛"] * 120 + ["乏力"] * 60 + ["咳嗽"] * 6 + ["发热"] * 7 + ["恶心"] * 8
    docs = [gold_doc(word, (0, 2, "SYM")) for word in words]
    finds = {"甲&amp;": "头痛 咳嗽", "gain": "头痛 咳嗽 恶心", "noise": "头痛 发热"}
    runs = [scored(name, dict.fromkeys(x.split(), "SYM"), docs) for name, x in finds.items()]
    comparison = compare(runs, Path())
    gain = comparison.contrasts[0]
    assert gain.run.f_interval[0] < gain.baseline.f_interval[1]
    with opened(Path("compare.html")) as page:
        first, second = page.locator(".verdict").all_inner_texts()
        assert first.startswith("gain is better than 甲&amp;.\nF1 +2.94 points")
        assert f"95% paired interval {gain.interval}; 8 of 201 texts differ" in first
        assert second.startswith("No clear difference between noise and 甲&amp;.\nF1 +0.37")
        zero = page.locator(".interval .zero").first.bounding_box()["x"]
        starts = [x.bounding_box()["x"] for x in page.locator(".interval line[stroke]").all()]
        assert starts[1] < zero < starts[0]
        row = page.locator("#labels tbody td").all_text_contents()
        assert row == ["SYM", "77.1", "80.0", "77.4"]
    assert re.search(rf"\+2.94 \| +{re.escape(gain.interval)} \| +gain is better", saved_table())


def saved_table():
    return Path("compare.md").read_text("utf-8")


def test_a_harder_dev_set_does_not_look_like_a_worse_model():
    harder = {**TRAINING, "history": [{**x, "dev_f": x["dev_f"] / 2} for x in TRAINING["history"]]}
    docs = [gold_doc("头痛", (0, 2, "SYM"))]
    trainings = {"a": TRAINING, "b": harder}
    runs = [scored(name, {"头痛": "SYM"}, docs, training=x) for name, x in trainings.items()]
    compare(runs, Path())
    with opened(Path("compare.html")) as page:
        first, second = (x.get_attribute("points") for x in page.locator("polyline").all())
        assert first == second
        assert "own best dev F1" in page.inner_text("#progress")


def test_warnings_are_in_every_saved_file():
    terms = {"头痛": "SYM", "感冒": "DIS"}
    first = scored("a", terms, [gold_doc("头痛感冒", (0, 2, "SYM"))])
    second = scored("b", terms, [gold_doc("头痛感冒", (0, 2, "SYM"), marked=["SYM"])])
    assert not compare([first, second], Path()).contrasts
    foreign, unmarked = "The gold has no DIS", "does not mark their label or stretch: DIS 1"
    expected = {
        first / "report.html": [foreign],
        second / "report.html": [unmarked],
        Path("compare.html"): ["not all scored on the same data", f"a: {foreign}", unmarked],
    }
    for path, warnings in expected.items():
        with opened(path) as page:
            shown = " ".join(page.locator(".notice").all_inner_texts())
        beside = saved_table() if path.stem == "compare" else metrics_beside(path)
        assert all(warning in shown and warning in beside for warning in warnings)


def metrics_beside(path):
    return path.with_name("metrics.json").read_text("utf-8")


def test_a_long_text_is_shown_round_its_mistake():
    text = "今日查房。" * 400 + "恶心" + "今日查房。" * 400
    run = scored("run", {"头痛": "S"}, [gold_doc(text, (2000, 2002, "S"))])
    page = (run / "report.html").read_text(encoding="utf-8")
    assert "offset 2,000" in page
    assert page.count("今日查房") == 16


def test_every_overlapping_entity_is_drawn_once():
    spans = [(0, 4, "A"), (0, 4, "B"), (0, 2, "C"), (1, 3, "D"), (3, 6, "E")]
    markup = highlight("一二三四五六", {Entity(*span): Look() for span in spans}, 0, 6)
    labelled = re.sub('<small data-note="(.)".*?></small></mark>', r"\1]", str(markup))
    outline = re.sub("<.*?>", "", re.sub("<mark.*?>", "[", labelled))
    assert outline == "[[[一二C]三四B]A]五六" + "一[二三D][四五六E]"
