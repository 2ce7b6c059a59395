"""Files as people save them give the rows of a clean file, or a message that names the cause."""

import csv
import json
import random
from datetime import date, datetime
from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.tagging.notes import HEADER, NOTES, ROWS, cells, save, save_sheets

CLEAN = [HEADER, *NOTES]


def messy(rng):
    title = rng.choice([[], [["门诊记录"]], [["门诊记录", "", ""], [], ["导出", "今天"]]])
    body = [
        [rng.choice(["text", " Text ", "内容", "现病史"]) if c == "text" else c for c in HEADER]
    ]
    for note in NOTES:
        body += [note, *rng.choice([[], [[]], [["", "", ""]], [body[0]]])]
    padding = rng.choice([[], ["", ""]])
    return [row + padding for row in title + body]


@pytest.mark.parametrize("seed", range(25))
def test_spreadsheets_as_people_save_them(medner, seed):
    rng = random.Random(seed)
    clean = medner.rows(save(Path("clean.csv"), CLEAN))
    assert cells(clean) == ROWS
    messy_csv = save(
        Path("messy.csv"),
        messy(rng),
        encoding=rng.choice(["utf-8", "utf-8-sig", "gb18030", "utf-16"]),
        delimiter=rng.choice(",;\t"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    assert medner.rows(messy_csv) == clean
    if seed < 8:
        assert medner.rows(save(Path("messy.xlsx"), messy(rng))) == clean


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_json_in_any_encoding_and_shape(medner, encoding):
    assert cells(medner.rows(save(Path("a.jsonl"), CLEAN, encoding=encoding))) == ROWS
    array = json.dumps([dict(zip(HEADER, note, strict=True)) for note in NOTES], indent=1)
    Path("a.json").write_text(array, encoding)
    assert cells(medner.rows("a.json")) == ROWS


def test_the_encoding_is_found_after_a_long_stretch_of_ascii(medner):
    rows = [["text"], *[["x" * 30_000]] * 3, ["无发热"]]
    assert medner.rows(save(Path("a.csv"), rows, encoding="gb18030"))[-1]["text"] == "发热"


def test_a_single_column_keeps_its_commas(medner):
    Path("a.csv").write_text('主诉\n头痛;发热\n"咳嗽,\n三天;"\n头痛,咳嗽;发热\n', "utf-8")
    texts = [record["text"] for record in medner.rows("a.csv", to="a.jsonl")]
    assert texts == ["头痛;发热", "咳嗽,\n三天;", "头痛,咳嗽;发热"]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".xlsx", ".parquet"])
def test_standard_input_takes_every_format(medner, suffix):
    data = save(Path(f"a{suffix}"), CLEAN).read_bytes()
    assert cells(medner.rows("-", stdin=data)) == ROWS


def test_a_text_is_one_record_or_one_a_line(medner):
    data = "\ufeff发热\r\n\r\n咳嗽\r\n".encode("gb18030")
    names = ("record", "text", "start")
    assert cells(medner.rows("-", stdin=data), *names) == [["1", "发热", "0"], ["1", "咳嗽", "6"]]
    by_line = medner.rows("-", "--lines", stdin=data)
    assert cells(by_line, *names) == [["1", "发热", "0"], ["2", "咳嗽", "0"]]


def test_a_folder_of_mixed_files_and_earlier_output(medner):
    Path("in/deep").mkdir(parents=True)
    Path("in/a.txt").write_text("发热", "utf-16")
    Path("in/bad.txt").write_bytes(b"\xff\xff\xff")
    Path("in/scan.png").write_bytes(b"\x89PNG")
    save(Path("in/deep/b.csv"), [["ward", "文本"], ["3", "咳嗽"]])
    save(Path("in/deep/c.jsonl"), [["id", "text"], [5, "头痛"]])
    for _ in range(2):
        rows = medner.rows("in", "in/a.txt", to="in/out.csv", code=3)
        assert cells(rows, "record", "source_file", "ward", "id", "text") == [
            ["1", "in/a.txt", "", "", "发热"],
            ["3", "in/deep/b.csv", "3", "", "咳嗽"],
            ["4", "in/deep/c.jsonl", "", "5", "头痛"],
        ]
    assert all(name in medner.said for name in ("scan.png", "bad.txt", "out.csv: it is tagged"))


def test_bad_json_records_are_named_and_the_rest_go_on(medner, models, monkeypatch):
    monkeypatch.setattr(models["zh_medner_crf"], "max_length", 20)
    lines = [
        '{"text": "秘密'.encode(),
        '{"text": "发热"}'.encode(),
        b'{"text": "\xff"}',
        b'{"id": 1}',
        b"[1]",
        b'{"text": ["a"]}',
        json.dumps({"text": "秘密" * 11}).encode(),
        rb'{"text": "\ud83d\u5934\u75db", "id": "\udc00"}',
        b'{"text": null}',
        b'{"text": NaN}',
    ]
    Path("a.jsonl").write_bytes(b"\n".join(lines))
    rows = cells(medner.rows("a.jsonl", code=3), "record", "id", "start")
    assert rows == [["2", "", "0"], ["8", "\ufffd", "1"], ["9", "", ""], ["10", "", ""]]
    named = [n for n in range(1, 11) if f"a.jsonl, line {n}:" in medner.said]
    assert named == [1, 3, 4, 5, 6, 7]
    assert "秘密" not in medner.said


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_reading_resumes_after_a_broken_row(medner, encoding):
    text = 'id,text\n1,"发热\n2,"咳嗽\n三天"\n3,头痛,很重\n4,@\n5,"头痛\n6,今日感冒\n7,今日头痛\n'
    Path("a.csv").write_bytes(text.encode(encoding).replace(b"@", b"\xff"))
    if encoding != "utf-8":
        # Damage among the first lines hides which encoding it is.
        assert "--encoding" in medner.refusal("tag", "a.csv", "-o", "b.csv")
    rows = medner.rows("a.csv", *["--encoding", encoding] * (encoding != "utf-8"), code=3)
    assert [row["id"] for row in rows] == ["2", "6", "7"]
    assert [n for n in range(1, 10) if f"line {n}:" in medner.said] == [2, 5, 6, 7]


def test_a_damaged_record_further_down_does_not_hide_the_encoding(medner):
    rows = [["id", "text"], *([n, "无发热，咳嗽三天。"] for n in range(300)), [300, "头@"]]
    path = save(Path("a.csv"), rows, encoding="gb18030")
    path.write_bytes(path.read_bytes().replace(b"@", b"\xcd"))
    assert len(medner.rows(path, code=3)) == 600
    assert "line 302" in medner.said


def test_an_unclosed_quote_does_not_swallow_a_large_file(medner, monkeypatch):
    for module in ("decoding", "readers.delimited"):
        monkeypatch.setattr(f"medner_spacy.io.{module}.MAX_ROW_CHARACTERS", 40)
    Path("a.csv").write_text('id,text\n1,"发热\n' + "2,咳嗽\n" * 30 + '3,头痛"\n', "utf-8")
    assert len(medner.rows("a.csv", code=3)) == 31
    Path("a.jsonl").write_text("{}" * 40)
    assert "line 1: past the limit" in medner.refusal("tag", "a.jsonl", "-o", "b.csv")


def test_the_text_column_is_found_or_the_candidates_are_named(medner):
    rows = [["编号", "科室", "甲", "乙"], ["1", "内科", "发热三天，咳嗽。", "头痛，已好转。"]]
    assert medner.rows(save(Path("a.csv"), [row[:3] for row in rows]))[0]["text"] == "发热"
    assert "Text column: 甲" in medner.said
    message = medner.refusal("tag", save(Path("a.csv"), rows), "-o", "b.csv")
    assert message.endswith("--text-column: '甲', '乙'.")
    assert medner.rows("a.csv", "--text-column", "乙")[0]["text"] == "头痛"
    assert "'科室'" in medner.refusal("tag", "a.csv", "-o", "b.csv", "--text-column", "丙")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "1,发热，咳嗽\n甲,头痛\n3,头痛".encode(), "no header"),
        ("a.csv", "id,text\n".encode("utf-16-le"), "--encoding"),
        ("a.csv", b"id,text\n", "no notes"),
        ("a.jsonl", b"", "no notes"),
        ("a.jsonl", b"{oops}", "every record is bad"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        ("a.xlsx", b"PK\x03\x04 cut", "damaged"),
        ("a.parquet", b"PAR1 cut", "damaged"),
    ],
)
def test_what_cannot_be_read_is_refused(medner, name, data, cause):
    Path(name).write_bytes(data)
    assert cause in medner.refusal("tag", name, "-o", "out.csv")


def test_a_table_without_notes_is_refused_but_a_stray_nul_is_not(medner):
    save(Path("a.csv"), [["id", "科室"], ["1", "内科"]])
    assert "--text-column" in medner.refusal("tag", "a.csv", "-o", "b.csv")
    assert medner.rows(save(Path("a.csv"), [["id", "text"], ["1", "\0发热"]]))[0]["start"] == "1"


def test_a_record_is_not_taken_for_the_header(medner):
    rows = [["user", "kind", "said"], ["甲", "图片", "头痛，怎么办"], ["乙", "文本", "发热"]]
    assert cells(medner.rows(save(Path("a.csv"), rows)), "user") == [["甲"], ["乙"]]


def test_a_title_as_wide_as_the_header_is_not_taken_for_it(medner):
    title = [["门诊记录"], ["单位：某院", "制表：某某", "日期：今天"]]
    assert cells(medner.rows(save(Path("a.csv"), title + CLEAN))) == ROWS
    assert "2 rows above the header" in medner.said


def test_sheets(medner):
    sheets = {
        "一": CLEAN[:2],
        "说明": [["事项"], ["发热者，另表登记。"]],
        "空": [],
        "二": CLEAN[::2],
    }
    save_sheets(Path("a.xlsx"), **sheets)
    sources = [row["source_file"] for row in medner.rows("a.xlsx")]
    assert sources == ["a.xlsx, sheet 一"] * 2 + ["a.xlsx, sheet 二"] * 4
    assert "Passed over a.xlsx, sheet 说明" in medner.said
    assert [row["text"] for row in medner.rows("a.xlsx", "--sheet", "说明")] == ["发热"]


def test_cells_are_read_as_excel_shows_them(medner):
    values = [7, 1.101011990e17, date(2024, 3, 1), datetime(2024, 3, 1, 8, 30), 38.5, 120]
    workbook = load_workbook(save(Path("a.xlsx"), [[*"abcde", "text"], values]))
    workbook.active["A2"].number_format = "000"
    workbook.save("a.xlsx")
    assert cells(medner.rows("a.xlsx", to="a.jsonl"), *"abcde", "text") == [
        ["007", "110101199000000000", "2024-03-01", "2024-03-01 08:30:00", "38.5", "120"]
    ]
