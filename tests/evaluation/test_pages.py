import re

from medner_spacy.evaluation.compare import compare
from medner_spacy.evaluation.evaluate import evaluate
from medner_spacy.evaluation.visualise import visualise
from medner_spacy.pages.highlighting import Highlighter, Look
from medner_spacy.schema.gold import Entity
from tests.evaluation.browser import opened
from tests.evaluation.samples import TRAINING, gold_doc, save_docs, save_ruler, with_stand_in_crf

TERMS = {"血糖<b且>3": "A<B", "头痛": "症状", "感冒": "症状"}
TEXT = "血糖<b且>3，头痛，否认感冒<img src=x.png>"


def save_inputs(folder):
    docs = [
        gold_doc(TEXT + "\r\n\r\n", (0, 7, "A<B"), (0, 2, "指标"), (8, 10, "症状")),
        gold_doc("无事"),
    ]
    model = save_ruler(folder / "model", TERMS, training=TRAINING)
    return model, save_docs(folder / "test.spacy", *docs)


def test_report(tmp_path, monkeypatch):
    model, data = save_inputs(tmp_path)
    nlp = with_stand_in_crf(model, {"血糖<b且>3": 0.99, "头痛": 0.875, "感冒": 0.4})
    monkeypatch.setattr("medner_spacy.evaluation.evaluate.load_pipeline", lambda _: nlp)
    evaluate(model, data, tmp_path)
    with opened(tmp_path / "report.html") as page:

        def texts(selector):
            return page.locator(selector).all_text_contents()

        assert page.evaluate("document.characterSet") == "UTF-8"
        assert "patient text" in page.inner_text("h1 + .notice")
        assert texts("figcaption") == ["Reliability", "Precision and recall", "Loss", "Dev F1"]
        assert {"A<B", "症状"} <= set(texts("[aria-label='Confusion matrix'] text"))
        moves = texts("[aria-label='Transition scores'] title")
        assert len(moves) == 5
        assert "B-A<B → L-症状: +2.00" in moves
        assert '"components.ner_crf.threshold": 0.87}' in page.inner_text("body")
        assert texts(".gold .entity .wrong") == ["血糖指标 · missed"]
        assert texts(".predicted .entity") == ["血糖<b且>3A<B", "头痛症状", "感冒症状 · spurious"]
        assert "<img src=x.png>" in page.inner_text(".gold")


def test_predictions_page(tmp_path):
    visualise(*save_inputs(tmp_path), tmp_path / "new" / "page.html", limit=1)
    with opened(tmp_path / "new" / "page.html") as page:
        assert page.locator(".label").all_text_contents() == ["A<B", "症状", "症状"]
        page.add_style_tag(content=".label { display: none }")
        assert page.locator(".text").all_inner_texts() == [TEXT]


def test_comparison_page(tmp_path):
    model, data = save_inputs(tmp_path)
    evaluate(model, data, tmp_path / "甲&amp;")
    evaluate(save_ruler(tmp_path / "untrained", {"头痛": "症状"}), data, tmp_path / "乙")
    compare([tmp_path / "甲&amp;", tmp_path / "乙"], tmp_path)
    with opened(tmp_path / "compare.html") as page:
        assert page.locator("svg").count() == 4
        assert page.locator("svg text", has_text="甲&amp;").count() == 3
        row = page.locator("tr", has_text="A<B")
        assert row.locator("td").all_text_contents() == ["A<B", "100.0", "0.0"]


def test_a_long_text_is_shown_round_its_errors(tmp_path):
    text = "今日查房。" * 400 + "头痛" + "之" * 19 + "恶心" + "今日查房。" * 400
    data = save_docs(tmp_path / "test.spacy", gold_doc(text, (2000, 2002, "S"), (2021, 2023, "S")))
    evaluate(save_ruler(tmp_path / "model", {"头痛": "S"}), data, tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "characters 2,000 to 2,043 of 4,023" in page  # widened by one, for 头痛
    assert page.count("今日查房") == 8


def test_every_overlapping_entity_is_drawn_once():
    spans = [(0, 4, "A"), (0, 4, "B"), (0, 2, "C"), (1, 3, "D"), (3, 6, "E")]
    looks = {Entity(*span): Look() for span in spans}
    markup = Highlighter("ABCDE")("一二三四五六", looks, 0, 6)
    outline = re.sub("<.*?>", "", re.sub("<mark.*?>", "[", str(markup)).replace("</mark>", "]"))
    assert outline == "[[[一二C]三四B]A]五六" + "一[二三D][四五六E]"
