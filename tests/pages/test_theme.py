"""What holds for every saved page."""

import colorsys
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from medner_spacy.evaluation.compare import compare
from medner_spacy.evaluation.evaluate import evaluate
from medner_spacy.evaluation.visualise import visualise
from medner_spacy.io.tagged_rows import KNOWN_FIELDS
from medner_spacy.pages.theme import label_colour
from medner_spacy.pages.words import ASSERTION_NAMES, CHINESE_LABELS, FIELD_NAMES
from medner_spacy.schema.findings import ASSERTIONS
from tests.evaluation.browser import CHINESE, DARK, PHONE, opened
from tests.evaluation.samples import TRAINING, gold_doc, save_docs, save_ruler, with_stand_in_crf
from tests.pages.notes import medner, tagged

pytestmark = pytest.mark.usefixtures("browser")
PAGES = ["tagged", "stats", "report", "compare", "predictions"]
SHOWN_WORDS = (Path(__file__).parent / "shown_words.js").read_text("utf-8")
OPEN_ALL = """() => {
    for (const summary of $$("details:not([open]) > summary")) summary.click();
    for (const note of $$(".note")) note.style.contentVisibility = "visible";
}"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    tagged(folder / "tagged.html")
    medner("stats", tagged(folder / "a.jsonl")[0], "--by", "ward", "-o", folder / "stats.html")
    docs = [gold_doc("咳嗽，肺炎", (0, 2, "SYMPTOM"), (3, 5, "DISEASE")) for _ in range(6)]
    data = save_docs(folder / "test.spacy", *docs, gold_doc("发热", (0, 2, "SYMPTOM")))
    terms = {"咳嗽": "SYMPTOM", "肺炎": "DISEASE", "热": "SYMPTOM"}
    model = save_ruler(folder / "model", terms, training=TRAINING)
    weak = folder / ("很长的名字" * 8)
    evaluate(save_ruler(folder / "weak", {"咳嗽": "SYMPTOM"}), data, weak)
    nlp = with_stand_in_crf(model, {"咳嗽": 0.99, "肺炎": 0.8, "热": 0.4})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("medner_spacy.evaluation.evaluate.load_pipeline", lambda _: nlp)
        evaluate(model, data, folder)
    compare([weak, folder], folder)
    visualise(model, data, folder / "predictions.html")
    return {name: folder / f"{name}.html" for name in PAGES}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_can_be_read_on_a_phone_in_dark_and_light_and_in_both_languages(pages, name):
    with opened(pages[name], **PHONE, **DARK, **CHINESE) as page:
        page.evaluate(OPEN_ALL)
        for scheme, language in [("dark", "zh"), ("light", "en")]:
            page.emulate_media(color_scheme=scheme)
            words = page.evaluate(SHOWN_WORDS)
            assert len(words) > 20
            assert [word for word in words if word["pixels"] < 11 or word["contrast"] < 4.5] == []
            assert (np.median([word["behind"] for word in words]) < 0.1) == (scheme == "dark")
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            assert page.get_attribute("html", "lang") == language
            assert page.title() == page.inner_text("h1")
            assert page.title().isascii() == (language == "en")
            if language == "zh":
                assert english_in(words) == set()
            page.click("#language")


def english_in(words):
    """Less what is the same in Chinese: commands, files, labels, units and the switch itself."""
    texts = (
        word["text"] for word in words if not re.search(r"/|\.csv|spacy|pages\d", word["text"])
    )
    english = set(re.findall(r"\b[A-Z]?[a-z]{3,}\b", " ".join(texts)))
    options = {"labels", "count", "present", "historical", "family"}
    return english - options - {"ward", "English"}


@pytest.mark.parametrize("name", PAGES)
def test_whatever_has_the_focus_has_a_ring(pages, name):
    ring = """() => {
        const { outlineStyle, outlineWidth } = getComputedStyle(document.activeElement);
        return document.activeElement === document.body ? null : `${outlineStyle} ${outlineWidth}`;
    }"""
    with opened(pages[name]) as page:
        rings = set()
        for _ in range(6):
            page.keyboard.press("Tab")
            rings.add(page.evaluate(ring))
        assert rings - {None} == {"solid 3px"}


def test_a_label_has_one_colour_on_every_page_and_in_javascript(pages):
    colours = """nodes => nodes
        .filter(x => (x.matches("mark") ? x.lastChild.dataset.note : x.textContent) === "SYMPTOM")
        .map(x => getComputedStyle(x).getPropertyValue("--label"))"""
    labels = ["SYMPTOM", "症状", "symptom", "症状和体征", "A<B😀", "constructor"]
    for path in pages.values():
        with opened(path) as page:
            found = page.eval_on_selector_all(".swatch, .text mark", colours)
            assert set(found) == {label_colour("SYMPTOM")}
            assert page.evaluate("x => x.map(labelColour)", labels) == [*map(label_colour, labels)]


def test_each_assertion_has_a_look_of_its_own_even_without_colour(pages):
    looks = """marks => marks.map(mark => {
        const own = getComputedStyle(mark), badge = mark.querySelector(".badge");
        const shape = [own.borderTopStyle, own.borderBottomStyle, own.borderLeftWidth];
        const sign = badge && getComputedStyle(badge, "::before").content;
        return [mark.classList[1], shape.join(), sign];
    })"""
    with opened(pages["tagged"]) as page:
        found = {tuple(look) for look in page.eval_on_selector_all(".text mark", looks)}
    classes, shapes, signs = map(set, zip(*found, strict=True))
    assert classes == set(ASSERTIONS)
    assert len(found) == len(shapes) == len(signs) == len(ASSERTIONS)


def test_the_ready_trained_labels_colours_are_far_apart():
    def rgb(label):
        hue, saturation, lightness = map(float, re.findall(r"\d+", label_colour(label)))
        return 255 * np.array(colorsys.hls_to_rgb(hue / 360, lightness / 100, saturation / 100))

    assert len(CHINESE_LABELS) == 20
    assert min(np.linalg.norm(rgb(a) - rgb(b)) for a, b in combinations(CHINESE_LABELS, 2)) > 45


def test_every_class_and_field_has_its_words():
    assert set(ASSERTION_NAMES) == set(ASSERTIONS)
    assert set(KNOWN_FIELDS.names) <= set(FIELD_NAMES)
