import json

import pytest

from tests.evaluation.browser import opened
from tests.pages.notes import HOSPITAL, medner, tagged
from tests.tagging.notes import cells, read

pytestmark = pytest.mark.usefixtures("browser")
PRIVATE = ["王建国", "李秀英", "13812345678", "2021-03-05", "ZY0"]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return tagged(tmp_path_factory.mktemp("stats") / "findings.jsonl")[0]


def page_of(findings, folder, *options):
    medner("stats", findings, "-o", folder / "stats.html", *options)
    return folder / "stats.html"


def opened_count(page, term, within="#whole"):
    count = page.locator(f"{within} .count", has=page.locator(".term", has_text=term)).first
    assert not count.locator("p").is_visible()
    count.locator("summary").press("Enter")
    return " ".join(count.inner_text().split())


def test_groups_come_first_under_their_whole_names_and_with_their_own_leaders(findings, tmp_path):
    names = [HOSPITAL + ward for ward in ("儿科", "内科", "骨科")]
    with opened(page_of(findings, tmp_path, "--by", "ward", "--top", "1")) as page:
        assert page.locator(".group").first.bounding_box()["y"] < 600
        assert page.locator(".group h3").all_inner_texts() == names
        leaders = page.locator(".leaders .count:first-child .term").all_inner_texts()
        assert leaders == ["湿疹", "高血压", "骨折"]
        assert "88.9 / 0.0" in opened_count(page, "糖尿病", ".typical")
        assert page.locator(".side-by-side").first.inner_text().strip().splitlines() == [
            f"DISEASE\t{names[0]} (2)\t{names[1]} (9)\t{names[2]} (3)",
            "高血压\t0.0\t100.0\t33.3",
            "湿疹\t100.0\t0.0\t0.0",
            "骨折\t0.0\t0.0\t100.0",
        ]
        assert "Record 12" in opened_count(page, "高血压", ".group:last-child")
    printed = medner("stats", findings, "--by", "ward", "--top", "1")
    assert f"[3] {names[2]} (3)" in printed
    assert ["湿疹", "(DISEASE)", "100.0", "0.0", "0.0"] in map(str.split, printed.splitlines())


def test_the_page_names_its_inputs_and_filters(findings, tmp_path):
    options = ["--labels", "disease", "--count", "present,uncertain", "--per", "住院号"]
    with opened(page_of(findings, tmp_path, *options)) as page:
        facts = page.locator(".facts dd").all_inner_texts()
        assert facts == [str(findings), "patients, by 住院号", "disease"]
        assert "Only present and uncertain mentions count." in page.inner_text("body")


@pytest.mark.parametrize("name", ["findings.jsonl", "findings.csv"])
def test_a_count_opens_onto_examples_that_name_nobody(name, tmp_path):
    source, _ = tagged(tmp_path / name, context=name.endswith("csv"))
    path = page_of(source, tmp_path, "--by", "ward")
    assert not [word for word in PRIVATE if word in path.read_text("utf-8")]
    with opened(path) as page:
        cough, pressure = opened_count(page, "咳嗽"), opened_count(page, "高血压")
        assert "●●●咳嗽三天，无发热" in cough
        assert "Record 1 Section 现病史 Days 3" in cough
        assert "Code I10 Written as 高血压病" in pressure
        assert pressure.count("Record") == 3
        assert "青霉素过敏" in opened_count(page, "青霉素", ".allergens")
        assert "Record" not in opened_count(page, "56岁")
        assert "现病史\n3" in page.locator("figure", has_text="by section").first.inner_text()


def test_there_are_no_examples_without_contexts_or_when_none_are_wanted(findings, tmp_path):
    assert "<li>" not in page_of(findings, tmp_path, "--examples", "0").read_text("utf-8")
    page = page_of(tagged(tmp_path / "a.csv")[0], tmp_path / "csv").read_text("utf-8")
    assert "<li>" not in page and "tag with --context" in page


def test_names_are_counted_but_listed_only_on_request(findings, tmp_path):
    printed = medner("stats", findings, "--by", "ward", "-o", tmp_path / "a.csv")
    assert ["NAME", "2", "14.3", "2"] in [line.split()[:4] for line in printed.splitlines()]
    assert "王建国" not in printed + (tmp_path / "a.csv").read_text("utf-8")
    assert ["高血压", "I10"] in cells(read(tmp_path / "a.csv"), "text", "code")
    assert "王建国 (NAME)" in medner("stats", findings, "--labels", "name")


def test_many_groups_and_labels_make_a_bounded_page(tmp_path, monkeypatch):
    limits = {"MOST_LABELS": 2, "_MOST_GROUP_COUNTS": 20, "_MOST_EXAMPLES": 20}
    for name, limit in limits.items():
        monkeypatch.setattr(f"medner_spacy.analysis.page.{name}", limit)
    text = "甲乙丙丁戊己庚辛"
    entities = [
        {"text": char, "label": label, "start": at, "end": at + 1}
        for label in "ABCD"
        for at, char in enumerate(text)
    ]
    lines = [{"record": n, "g": n % 5, "text": text, "entities": entities} for n in range(1, 200)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    page = page_of(tmp_path / "a.jsonl", tmp_path, "--by", "g").read_text("utf-8")
    whole, in_groups = 2 * 8, 5 * (2 * 2 + 5)
    assert page.count('class="count"') == whole + in_groups
    assert page.count("<li>") == 3 * whole + in_groups
    assert "the 2 commonest labels" in page
