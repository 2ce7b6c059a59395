import json
import random
import re
import shlex
from pathlib import Path

import pytest

from medner_spacy.serving.limits import MOST_PAGE_CHARACTERS
from tests.evaluation.browser import opened
from tests.serving.client import ask

# Each mark's range in code points, and its notes.
MARKS = """marks => marks.map(mark => {
    const before = new Range();
    before.setStart(document.querySelector("#highlighted"), 0);
    before.setEndBefore(mark);
    const start = [...before.toString()].length;
    const notes = [...mark.querySelectorAll(":scope > small")].map(note => note.dataset.note);
    return [start, start + [...mark.textContent].length, ...notes];
})"""


@pytest.fixture(scope="module")
def browser_page(url):
    with opened(url) as page:
        yield page


@pytest.fixture
def page(browser_page, url):
    browser_page.goto(url)
    return browser_page


def paste(page, text):
    page.fill("#text", text)
    wait = "text => document.querySelector('#highlighted').textContent === text"
    page.wait_for_function(wait, arg=text)
    page.wait_for_selector("#result:not([inert])")
    return page.eval_on_selector_all("mark", MARKS)


def test_emoji_line_breaks_and_negation_in_both_languages(page):
    marks = paste(page, "😀👨‍👩‍👧𠮷\n\n患糖尿病。\n  否认糖尿病")
    assert [10, 13, "DISEASE"] in marks
    assert [19, 22, "DISEASE", "negated"] in marks
    present, negated = page.locator("mark", has_text="糖尿病").all()
    assert negated.bounding_box()["y"] > present.bounding_box()["y"]
    line = "node => getComputedStyle(node).textDecorationLine"
    assert (present.evaluate(line), negated.evaluate(line)) == ("none", "line-through")
    cells = page.locator("#rows tr:last-child td")
    assert cells.all_inner_texts() == ["糖尿病", "DISEASE", "negated 否认", "100%", "19–22"]
    page.click("#language")
    assert cells.all_inner_texts() == ["糖尿病", "疾病", "否定 否认", "100%", "19–22"]
    assert page.inner_text("#tag") == "识别"


def test_markup_stays_text(page):
    marks = paste(page, "血糖<b且>3<img src=x.png></div><script>document.title=1</script>&amp;")
    assert marks[:2] == [[0, 7, "A<B"], [7, 22, "'><i>"]]
    assert page.locator(":is(#highlighted, #findings) :is(b, i, img, script)").count() == 0
    assert page.locator("#rows td").first.inner_text() == "血糖<b且>3"


def test_nested_and_crossing_spans(page):
    marks = paste(page, "左肺下叶结节")
    assert marks[:4] == [[0, 4, "BODY"], [0, 2, "BODY"], [0, 1, "SIDE"], [2, 4, "constructor"]]
    assert [4, 6, "constructor"] in marks
    assert page.locator("mark mark mark").first.inner_text() == "左"


def test_any_spans_cover_exactly_their_own_characters(page, url):
    rng = random.Random(0)
    text = "".join(rng.choices("痛😀\n <&", k=400))
    spans = [(start, start + rng.randint(1, 12)) for start in rng.choices(range(388), k=150)]
    unscored = {"text": "", "confidence": None, "assertion": None, "cue": None}
    entities = [
        {"start": start, "end": end, "label": str(number), **unscored}
        for number, (start, end) in enumerate(spans)
    ]
    page.route(f"{url}tag", lambda route: route.fulfill(json={"entities": entities}), times=1)
    covered = [[] for _ in spans]
    for start, end, label in paste(page, text):
        covered[int(label)] += range(start, end)
    assert covered == [list(range(*span)) for span in spans]


def test_the_example_the_limit_and_clearing(page):
    page.click("#example")
    page.wait_for_selector("mark")
    page.fill("#text", "a" * (MOST_PAGE_CHARACTERS + 1))
    assert "100,000 characters" in page.inner_text("#status.problem")
    assert page.is_hidden("#result")
    page.click("#clear")
    assert (page.input_value("#text"), page.inner_text("#status")) == ("", "")


def test_half_an_emoji_is_tagged_as_one_character(page):
    page.evaluate("text.value = '\\ud83d糖尿病'")
    page.click("#tag")
    assert page.inner_text("#rows td.offsets >> nth=-1") == "1–4"


def test_the_api_page_shows_the_schema_and_every_example_runs(page, url):
    page.goto(f"{url}docs")
    shown = page.inner_text("main")
    schema = ask(url, "/openapi.json")[1]
    assert "1,000,000 characters" in shown
    for model in schema["components"]["schemas"].values():
        assert all(field["description"] in shown for field in model["properties"].values())
    commands = page.locator("pre").all_inner_texts()
    assert len(commands) == len(schema["paths"]) == 3
    manual = (Path(__file__).parents[2] / "docs" / "serving.md").read_text("utf-8")
    commands += re.findall(r"```sh\n(curl .*?)```", manual, re.DOTALL)
    for command in commands:
        _, address, *options = shlex.split(command.replace("\\\n", ""))
        body = json.loads(options[-1]) if options else None
        assert ask(url, "/" + address.split("/", 3)[3], body)[0] == 200
