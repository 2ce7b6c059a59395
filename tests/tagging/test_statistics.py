import csv
import random
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from medner_spacy.analysis.counting import MentionCounts
from medner_spacy.io.tagged import Tagged
from tests.evaluation.browser import opened
from tests.tagging.notes import HEADER, NOTES, cells, pipeline, read, save

MORE = [["011", "<b>科", "疑感冒，咳嗽，咳嗽，头痛。CT ct CT =1+1"]]


@pytest.fixture
def notes(medner):
    return save(Path("notes.csv"), [HEADER, *NOTES, *MORE])


def line(report, start):
    return next(row for row in report.splitlines() if row.startswith(start))[len(start) :].split()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".spacy"])
def test_every_format_gives_the_same_figures(medner, notes, suffix):
    for name in ("a.jsonl", f"a{suffix}"):
        medner("tag", notes, "-o", name)
    report = medner("stats", f"a{suffix}", "--by", "Board")
    assert report == medner("stats", "a.jsonl", "--by", "board")
    assert "All: 5 records, 11 mentions counted, 2 not counted" in report
    assert "内科: 2 records, 1 mentions counted, 1 not counted" in report
    assert line(report, "SYM") == ["3", "60.0", "6", "54.5"]
    assert line(report, "咳嗽 (SYM)") == ["3", "60.0", "4", "0"]
    assert line(report, "CT (TEST)") == ["1", "20.0", "3", "0"]
    assert line(report, "发热 (SYM)") == ["1", "0", "0", "0", "0", "0"]
    assert line(report, "咳嗽 (SYM) + 头痛 (SYM)") == ["2", "40.0", "1.67"]


def test_sorted_rows_and_rows_without_record_numbers(medner, notes):
    rows = sorted(medner.rows(notes), key=lambda row: row["text"])
    for names in (list(rows[0]), list(rows[0])[1:]):
        save(Path("sorted.csv"), [names, *cells(rows, *names)], encoding="gb18030")
        report = medner("stats", "sorted.csv")
        assert "All: 5 records" in report
        assert line(report, "咳嗽 (SYM) + 头痛 (SYM)")[0] == "2"
    assert "if they agree in id, board" in report
    assert "All: 10 records" in medner("stats", "sorted.csv", "out.csv")


def test_choices_and_refusals(medner, notes):
    medner.rows(notes)
    medner("stats", "out.csv", "--count", "negated", "--labels", "sym", "-o", "counts.csv")
    counts = cells(read(Path("counts.csv")), "text", "records", "of_records", "negated", "present")
    assert sorted(counts) == [
        ["发热", "1", "5", "1", "0"],
        ["咳嗽", "0", "5", "0", "4"],
        ["头痛", "0", "5", "0", "2"],
    ]
    assert "'board'" in medner.refusal("stats", "out.csv", "--by", "ward")
    assert "SYM" in medner.refusal("stats", "out.csv", "--labels", "DRUG")
    assert "negated" in medner.refusal("stats", "out.csv", "--count", "absent")
    assert "medner tag" in medner.refusal("stats", notes)
    assert "inputs" in medner.refusal("stats", "out.csv", "-o", "out.csv", "--overwrite")
    with Path("out.csv").open("a", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([n, n, "", *[""] * 7] for n in range(10, 70))
    assert "limit of 50" in medner.refusal("stats", "out.csv", "--by", "id")


def test_a_pipeline_without_assertions_or_without_entities(medner, notes):
    medner.rows(notes, "--model", "unassessed")
    assert "Negation was not assessed" in medner.said
    report = medner("stats", "out.csv", "-o", "a.html")
    assert "13 mentions counted" in report
    assert all(
        "Negation was not assessed" in x for x in (report, Path("a.html").read_text("utf-8"))
    )
    medner.rows(notes, "--model", "blank")
    assert "5 records, 0 mentions" in medner("stats", "out.csv", "--by", "board", "-o", "b.html")


def test_counts_agree_with_counting_one_by_one(monkeypatch):
    monkeypatch.setattr("medner_spacy.analysis.counting._BLOCK_RECORDS", 7)
    rng = random.Random(0)
    terms = [(label, text) for label in "AB" for text in "甲乙丙丁"]
    rows = [
        (rng.randrange(60), rng.choice(terms), rng.choice(["present", "family"]))
        for _ in range(300)
    ]
    parts = [
        Tagged(n, {"g": n % 2}, None, {"text": [text], "label": [label], "assertion": [state]})
        for n, (label, text), state in rows
    ]
    summary = MentionCounts(parts, "g").summary(["present"], [], top=100, group="1")
    held = {(n, term) for n, term, state in rows if n % 2 and state == "present"}
    assert summary.records == len({n for n, _, _ in rows if n % 2})
    assert {x[:2]: x.records for x in summary.mentions} == Counter(term for _, term in held)
    both = Counter(frozenset((a, b)) for (n, a), (m, b) in combinations(held, 2) if n == m)
    assert {frozenset((p.first[:2], p.second[:2])): p.records for p in summary.pairs} == both
    with_a, with_b = ({n for n, (label, _) in held if label == wanted} for wanted in "AB")
    assert summary.label_pairs[0, 1] == len(with_a & with_b)


def test_doses_are_paired_only_on_request():
    findings = {
        "text": ["6g", "柴胡", "甘草"],
        "label": ["DOSE", "HERB", "HERB"],
        "assertion": [None] * 3,
    }
    tally = MentionCounts([Tagged(None, {}, None, findings)], None)
    (pair,) = tally.summary(["present"], [], top=9).pairs
    assert {pair.first.text, pair.second.text} == {"柴胡", "甘草"}
    assert len(tally.summary(["present"], ["DOSE", "HERB"], top=9).pairs) == 3


def test_the_page_has_charts_and_keeps_markup_as_text(medner, notes):
    medner.rows(notes)
    medner("stats", "out.csv", "--by", "board", "-o", "stats.html")
    with opened(Path("stats.html")) as page:
        assert page.locator(".own > summary").all_inner_texts() == ["<b>科", "儿科", "内科"]
        chart = page.locator("#whole figure.card", has_text="A<B")
        assert "=1+1" in chart.text_content()
        assert "发热 SYM\n1" in page.inner_text("#whole .left-out")


def two_runs(medner, columns):
    """The rows of two runs, each of whose records are numbered from 1."""
    rng, runs = random.Random(0), []
    for run in "ab":
        texts = [
            "，".join(rng.sample(["发热", "咳嗽", "头痛", "感冒", "查房"], 2)) for _ in range(20)
        ]
        notes = [[f"{run}{n}", text][-len(columns) :] for n, text in enumerate(texts)]
        runs += medner.rows(save(Path("notes.csv"), [columns, *notes]))
    return runs


def saved(rows):
    return save(Path("pasted.csv"), [list(rows[0]), *cells(rows, *rows[0])])


@pytest.mark.parametrize("order", [None, "record", "text"])
def test_runs_that_were_pasted_together_keep_their_records_apart(medner, order):
    for columns in (["id", "text"], ["text"]):
        rows = two_runs(medner, columns)
        rows = sorted(rows, key=lambda row: row[order]) if order else rows
        if order and "id" not in columns:
            assert "joins several runs" in medner.refusal("stats", saved(rows))
        else:
            assert "All: 40 records" in medner("stats", saved(rows))


def test_a_column_that_a_reviewer_added_does_not_part_a_record(medner, notes):
    rows = [{"n": n, **row, "checked": n % 2} for n, row in enumerate(medner.rows(notes))]
    assert "All: 5 records" in medner("stats", saved(sorted(rows, key=lambda row: row["text"])))


def test_one_result_in_several_formats_counts_once(medner, notes):
    for suffix in ("csv", "jsonl", "parquet", "spacy", "xlsx"):
        medner("tag", notes, "-o", f"results/a.{suffix}")
    other = save(Path("other.csv"), [HEADER, *([f"x{id_}", *rest] for id_, *rest in NOTES)])
    medner("tag", other, "-o", "results/b.csv")
    report = medner("stats", "results")
    assert "All: 9 records" in report
    assert report.count("the same results as results/a.csv") == 4


def test_headings_in_another_case_and_a_remark_under_the_table(medner, notes):
    rows = medner.rows(notes)
    header = [name.upper() for name in rows[0]]
    save(Path("a.csv"), [header, *cells(rows, *rows[0]), ["核对无误"]], delimiter=";")
    assert medner("stats", "a.csv") == medner("stats", "out.csv")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl", ".spacy"])
def test_a_concepts_spellings_count_together_and_are_listed(medner, models, monkeypatch, suffix):
    nlp = pipeline()
    patterns = [{"label": "SYMPTOM", "pattern": text} for text in ("拉肚子", "拉稀", "怪感觉")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("medner_linker")
    monkeypatch.setitem(models, "linked", nlp)
    save(Path("in.csv"), [["text"], ["拉稀，拉肚子"], ["拉肚子"], ["怪感觉"]])
    medner("tag", "in.csv", "-o", f"a{suffix}", "--model", "linked")
    assert "拉肚子 拉稀" in medner("stats", f"a{suffix}", "-o", "counts.csv")
    assert cells(read(Path("counts.csv")), "text", "records", "mentions", "spellings") == [
        ["腹泻", "2", "3", "拉肚子|拉稀"],
        ["怪感觉", "1", "1", "怪感觉"],
    ]


def test_relatives_and_allergens_are_left_out_and_the_report_says_how_to_count_relatives(medner):
    header = ["record", "text", "label", "start", "end", "assertion"]
    rows = [[1, "咳嗽", "SYM", 0, 2, "family"], [1, "青霉素", "DRUG", 3, 6, "allergy"]]
    save(Path("posts.csv"), [header, *rows, [2, "头痛", "SYM", 0, 2, "present"]])
    report = medner("stats", "posts.csv", "-o", "posts.html")
    assert "1 mentions counted, 2 not counted" in report
    for each in (report, Path("posts.html").read_text("utf-8")):
        assert "1 of 3 mentions" in each
        assert "--count present,historical,family" in each
    report = medner("stats", "posts.csv", "--count", "present,historical,family")
    assert "2 mentions counted, 1 not counted" in report
    assert "--count" not in report
