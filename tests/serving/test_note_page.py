"""Reading a note's findings, and not losing the note, in Chromium."""

import re

import pytest

from medner_spacy.pages.theme import label_colour
from medner_spacy.schema.findings import ASSERTIONS
from medner_spacy.serving.limits import MOST_PAGE_CHARACTERS, PAGE_WAIT_SECONDS
from tests.evaluation.browser import CHINESE, DARK, PHONE, opened
from tests.serving.looks import assert_readable

NOTE = (
    "咳嗽3天，无发热。考虑肺炎。既往高血压病。母亲有哮喘。如出现呼吸衰竭，及时就诊。对青霉素过敏。\n"
    "辅助检查：血红蛋白102g/L↓。"
)
LOOK = """nodes => nodes.map(node => {
    const { borderTop, borderBottom, background, color } = getComputedStyle(node);
    return [borderTop, borderBottom, background, color].join();
})"""
# Through the panes too: it is what a click at its middle would hit.
IS_IN_VIEW = """node => {
    const { x, y, width, height } = node.getClientRects()[0];
    return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
STORED = """async () => [localStorage.length, sessionStorage.length, document.cookie, history.state,
    await indexedDB.databases(), await caches.keys()]"""


@pytest.fixture(scope="module")
def page(browser, full_url):
    """Loading it takes longer than most tests do, so each leaves it usable."""
    with opened(full_url) as page:
        yield page


def tag(page, text):
    page.evaluate("note => { text.value = note; tag.click(); }", text)
    page.wait_for_selector("#result:not([inert]) mark")


def answer_with(page, url, **fields):
    answer = {"entities": [{"text": "咳", "label": "A", "start": 0, "end": 1, **fields}]}
    page.route(f"{url}tag", lambda route: route.fulfill(json=answer), times=1)
    tag(page, "咳嗽")


def mentions(page):
    return page.locator("#rows td.text").all_inner_texts()


def test_each_class_has_its_own_look_and_the_legend_is_in_view(page):
    tag(page, NOTE)
    classes = [f"mark.{each}" for each in ("uncertain", "historical", "family", "hypothetical")]
    assert page.locator(",".join(classes)).all_text_contents() == [
        *("肺炎", "高血压病", "哮喘", "呼吸衰竭")
    ]
    assert len(set(page.eval_on_selector_all(",".join(classes), LOOK))) == 4
    assert len(set(page.eval_on_selector_all("#legend .badge", LOOK))) == len(ASSERTIONS)
    assert all(key.evaluate(IS_IN_VIEW) for key in page.locator("#legend button").all())
    colour = "node => node.style.getPropertyValue('--label')"
    for selector in ("mark.family", "tr.family .swatch"):
        assert page.eval_on_selector(selector, colour) == label_colour("DISEASE")


def test_the_table_has_the_new_fields(page):
    tag(page, NOTE)
    assert page.inner_text("tr.uncertain .concept") == "肺炎 J18"
    assert page.inner_text("tr.allergy .text") == "青霉素"
    assert page.inner_text("#rows tbody tr:last-child .section") == "辅助检查"
    details = page.locator("#rows tbody tr:last-child .details")
    assert details.inner_text() == "Result 102 g/L Flag low"
    page.click("#language")
    assert details.inner_text() == "结果 102 g/L 高低 偏低"
    page.click("#language")


def test_confidence_is_apart_from_the_assertion(page, full_url):
    answer_with(page, full_url, assertion="negated", confidence=0.97)
    assert "97" not in page.inner_html("mark.negated")
    assert page.inner_text("th.confidence") == "Confidence in span and label"
    assert page.inner_text("td.confidence") == "97%"


def test_a_model_without_assertions_promises_none(page, full_url):
    answer_with(page, full_url, assertion=None, length=1)
    assert page.is_hidden("#legend") and page.is_visible("#unassessed")
    assert page.locator("#rows td").all_inner_texts() == ["咳", "A", "length 1", "0–1"]


def test_the_note_survives_example_clear_and_the_api(page):
    page.fill("#text", NOTE)
    for button in ("#example", "#clear"):
        page.click(button)
        assert page.input_value("#text") != NOTE
        page.keyboard.press("ControlOrMeta+z")
        assert page.input_value("#text") == NOTE
        page.click(button)
        page.click("#undo")
        assert page.input_value("#text") == NOTE
    page.click("nav >> text=API")
    page.click(".reference a[href='#api-OneText']")
    page.wait_for_selector("#text", state="hidden")
    page.go_back()
    page.go_back()
    page.wait_for_selector("#result:not([inert]) mark.allergy")
    assert page.input_value("#text") == NOTE
    assert page.evaluate(STORED) == [0, 0, "", None, [], []]
    assert page.get_attribute("#text", "autocomplete") == "off"


def test_old_results_fade_at_once_and_go_if_no_answer_comes(page):
    tag(page, NOTE)
    page.clock.install()
    page.evaluate("() => { window.realFetch = fetch; fetch = () => new Promise(() => {}); }")
    page.fill("#text", "另一位患者")
    faded = "node => [node.inert, getComputedStyle(node).filter, +getComputedStyle(node).opacity]"
    assert page.eval_on_selector("#result", faded) == [True, "grayscale(1)", 0.3]
    assert page.inner_text("#status") == "Working…"
    page.clock.run_for(1000 * (PAGE_WAIT_SECONDS + 1))
    assert page.inner_text("#status.problem").startswith("No answer came in 60 seconds")
    assert page.is_hidden("#result") and not mentions(page)
    page.evaluate("() => { fetch = realFetch; }")


def test_errors_come_in_the_pages_language(browser, url):
    with opened(url, **CHINESE) as page:
        page.fill("#text", "头痛")
        for answer, words in {
            """new Response('{"detail": "The request failed."}', { status: 500 })""": "处理失败",
            "new Response('Service Unavailable', { status: 503 })": "正忙",
            "new Response('<html>', { status: 502 })": "被拒绝（HTTP 502）",
            "Promise.reject()": "没有响应",
        }.items():
            page.evaluate(f"() => {{ fetch = async () => {answer}; tag.click(); }}")
            assert words in page.inner_text("#status.problem")
        page.click("#language")
        assert page.inner_text("#status").startswith("The server does not answer")


def test_filters_narrow_the_table_and_the_highlights(page):
    tag(page, NOTE)
    page.click("#legend [value=negated]")
    page.click("#legend [value=family]")
    assert mentions(page) == page.locator("mark").all_text_contents() == ["发热", "哮喘"]
    page.select_option("#label-filter", "DISEASE")
    assert mentions(page) == ["哮喘"]
    tag(page, NOTE)
    assert len(mentions(page)) == 8
    page.fill("#search", "ｊ18")
    assert mentions(page) == ["肺炎"]


def test_the_longest_note_is_drawn_in_parts_and_rows_lead_to_highlights(page):
    filler = "今日查房，患者一般情况可，咳嗽减轻，无发热。" * 9 + "\n"
    note = (filler * 600)[: MOST_PAGE_CHARACTERS - 7] + "。母亲有哮喘。"
    tag(page, note)
    assert page.text_content("#highlighted") == note
    assert int(re.sub(r"\D", "", page.inner_text("#status"))) > 9000
    assert page.locator("#result *").count() < 3000
    assert page.locator("#rows").bounding_box()["y"] < 900
    page.click("#next")
    assert page.inner_text("#shown").startswith("51–100 of")
    page.fill("#search", "哮喘")
    page.press("#rows td.text button", "Enter")
    page.wait_for_function(f"({IS_IN_VIEW})(document.querySelector('mark.selected'))")
    page.fill("#search", "")
    page.click("mark.family")
    assert page.inner_text("tr.selected .text") == "哮喘"
    assert page.eval_on_selector("tr.selected", IS_IN_VIEW)


@pytest.mark.parametrize("options", [{}, PHONE | DARK | CHINESE], ids=["desktop", "dark phone"])
def test_every_view_can_be_read(browser, full_url, options):
    with opened(full_url, **options) as page:
        tag(page, NOTE)
        assert_readable(page)
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 50) == bool(options)
        page.focus("#text")
        page.keyboard.press("Tab")
        assert page.evaluate("getComputedStyle(document.activeElement).outlineWidth") == "3px"
        page.goto(f"{full_url}docs")
        assert_readable(page)
        descriptions = page.locator(".reference td:last-child").all_inner_texts()
        assert not options or all(re.search("[一-鿿]", each) for each in descriptions)
