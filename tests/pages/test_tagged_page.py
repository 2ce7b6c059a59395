import pytest

from tests.evaluation.browser import CHINESE, opened
from tests.pages.notes import tagged

pytestmark = pytest.mark.usefixtures("browser")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return tagged(tmp_path_factory.mktemp("tagged") / "notes.html")[0]


def ids_once_there_are(page, count):
    page.locator("#count b", has_text=f"{count} / 14").wait_for()
    return page.locator(".note:visible .facts > :first-child dd").all_text_contents()


def test_a_notes_id_shows_though_a_long_column_comes_before_it(saved):
    with opened(saved) as page:
        assert page.locator(".note .facts").first.inner_text().startswith("住院号 ZY001")


def test_the_browser_and_the_search_box_find_a_notes_own_words(saved):
    with opened(saved) as page:
        assert page.evaluate("find('王建国咳嗽三天，无发热，血糖最高7.8mmol')")
        page.fill("#search", "湿疹，咳嗽")
        assert ids_once_there_are(page, 1) == ["ZY014"]
        page.fill("#search", "骨科 ｚｙ01")
        assert ids_once_there_are(page, 3) == ["ZY010", "ZY011", "ZY012"]
        page.fill("#search", "I10")
        assert len(ids_once_there_are(page, 10)) == 10
        page.select_option("#assertion", "allergy")
        assert ids_once_there_are(page, 1) == ["ZY001"]
        assert page.locator(".wanted").all_text_contents() == ["青霉素"]


def test_a_highlight_opens_its_row_with_every_field(saved):
    with opened(saved, **CHINESE) as page:

        def row(mention):
            page.locator(".note mark", has_text=mention).first.click()
            return page.inner_text("tr.chosen").split()

        assert row("高血压病") == ["高血压病", "疾病", "既往", "既往", "高血压", "I10", "既往史"]
        assert "结果 7.8 单位 mmol/L 数值性质 最高值 现病史" in " ".join(row("血糖"))
        page.click("#language")
        assert row("青霉素")[:3] == ["青霉素", "DRUG", "allergy"]


def test_no_negation_marks_are_promised_if_negation_was_not_assessed(saved, tmp_path):
    with opened(tagged(tmp_path / "notes.html", assesses=False)[0]) as page:
        assert "Negation was not assessed" in page.inner_text("#unassessed")
        assert "negated" not in page.inner_text("body")
    with opened(saved) as page:
        assert not page.locator("#unassessed").count()
        assert page.locator("#legend .badge").count() == 7


@pytest.mark.parametrize(("limit", "size"), [("NOTES", 1), ("CHARACTERS", 20), ("FINDINGS", 5)])
def test_a_page_that_stops_at_a_limit_says_so(limit, size, tmp_path, monkeypatch):
    monkeypatch.setattr(f"medner_spacy.tagging.page.MOST_{limit}", size)
    path, (warning,) = tagged(tmp_path / "notes.html")
    page = path.read_text("utf-8")
    assert "only the first 1 of 14 texts" in warning
    assert warning in page
    assert page.count("<section") == 1
