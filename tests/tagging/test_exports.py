"""What hospital systems and Office really write."""

import csv
import json
import zipfile
from datetime import date
from html import escape
from pathlib import Path

import docx
import opencc
import pytest
import xlwt
from openpyxl import load_workbook
from openpyxl.styles import PatternFill

from tests.tagging.notes import cells, save, save_sheets

HEADER = ["住院号", "科室", "主诉"]
NOTES = [["P1", "内科", "无发热，咳嗽三天。"], ["P2", "儿科", "头痛<两天>。"]]
FOUND = [["P1", "内科", "发热"], ["P1", "内科", "咳嗽"], ["P2", "儿科", "头痛"]]
KINDS = ["xlsx", "xls", "html", "xml"]


def found(medner, *arguments, **options):
    return cells(medner.rows(*arguments, **options), "住院号", "科室", "text")


def save_as(kind, rows, down=()):
    """Each (row, column) of `down` is merged with the cell below, which is None."""
    if kind == "xlsx":
        workbook = load_workbook(save(Path("a.xlsx"), rows))
        for r, c in down:
            workbook.active.merge_cells(None, r + 1, c + 1, r + 2, c + 1)
        workbook.save("a.xlsx")
        return "a.xlsx"
    filled = [[(r, c, v) for c, v in enumerate(row) if v is not None] for r, row in enumerate(rows)]
    if kind == "xls":
        sheet = (workbook := xlwt.Workbook()).add_sheet("notes")
        for r, c, value in (cell for row in filled for cell in row):
            sheet.write_merge(r, r + ((r, c) in down), c, c, value)
        workbook.save("a.xls")
    elif kind == "html":
        lines = [
            "".join(f"<td rowspan={1 + ((r, c) in down)}>{escape(v)}</td>" for r, c, v in row)
            for row in filled
        ]
        Path("a.xls").write_text(f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>", "gb18030")
    else:
        cell = '<Cell ss:Index="{}" ss:MergeDown="{:d}"><Data>{}</Data></Cell>'.format
        lines = [
            "".join(cell(c + 1, (r, c) in down, escape(v)) for r, c, v in row) for row in filled
        ]
        space = '"urn:schemas-microsoft-com:office:spreadsheet"'
        Path("a.xls").write_text(
            f'<?xml version="1.0" encoding="UTF-8"?><Workbook xmlns={space} xmlns:ss={space}>'
            f'<Worksheet ss:Name="notes"><Table><Row>{"</Row><Row>".join(lines)}</Row></Table>'
            "</Worksheet></Workbook>",
            "utf-8",
        )
    return "a.xls"


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_workbook_with_a_title_empty_rows_and_totals(medner, kind):
    rows = [["门诊记录"], [], HEADER, NOTES[0], [], NOTES[1], ["合计", "", "2例"], ["制表人：某某"]]
    assert found(medner, save_as(kind, rows)) == FOUND
    assert medner.said.count("a total or a footer") == 2


@pytest.mark.parametrize("kind", KINDS)
def test_a_merged_cell_belongs_to_each_of_its_rows_but_a_merged_text_is_one_note(medner, kind):
    rows = [HEADER, ["P1", "内科", "咳嗽。"], [None, None, "头痛。"], ["P2", "儿科", "发热。"]]
    source = save_as(kind, [*rows, ["P3", "儿科", None]], down=[(1, 0), (1, 1), (3, 2)])
    assert found(medner, source) == [
        ["P1", "内科", "咳嗽"],
        ["P1", "内科", "头痛"],
        ["P2", "儿科", "发热"],
        ["P3", "儿科", ""],
    ]


@pytest.mark.parametrize(
    "header",
    [
        [["住院号", "基本信息", "", "主诉"], ["", "科室", "床号", ""]],
        [["住院号", "基本信息", "", "病历"], ["", "科室", "床号", "主诉"]],
        [["ZYH", "KS", "CH", "ZS"], ["住院号", "科室", "床号", "主诉"]],
        [["住院号", "科室", "床号", "text"], ["编号", "病区", "床位", "病历内容"]],
    ],
)
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_header_of_two_rows(medner, header, suffix):
    rows = [[id_, ward, "3", text] for id_, ward, text in NOTES]
    assert found(medner, save(Path(f"a{suffix}"), header + rows)) == FOUND


@pytest.mark.parametrize(
    "rows",
    [
        [["P1", "咳嗽三天伴发热"], ["P2", "头痛两天伴恶心"]],
        [["张某", "男", "高血压病史"], ["李某", "男", "头痛两天伴恶心"]],
        [["咳嗽三天"], ["头痛两天"], ["发热一天"]],
        [["P1", "入院记录", "咳嗽"], ["P2", "出院记录", "头痛"]],
    ],
)
def test_a_first_record_is_never_taken_for_a_header(medner, rows):
    assert "no header" in medner.refusal("tag", save(Path("a.csv"), rows), "-o", "b.csv")


def test_a_note_that_starts_like_a_total_is_a_note(medner):
    rows = [["text"], ["合计发热3次"], ["共3次头痛"]]
    assert cells(medner.rows(save(Path("a.csv"), rows)), "text") == [["发热"], ["头痛"]]


def test_big5(medner):
    rows = [[opencc.OpenCC("s2tw").convert(cell) for cell in row] for row in NOTES]
    records = medner.rows(
        save(Path("a.csv"), [["id", "a", "text"], *rows], encoding="big5"), to="a.jsonl"
    )
    assert [record["text"] for record in records] == [row[2] for row in rows]


def test_old_excel_keeps_days_and_leading_zeros(medner):
    sheet = (workbook := xlwt.Workbook()).add_sheet("notes")
    values = [(7, "000"), (date(2024, 3, 1), "yyyy-mm-dd"), (38.5, "0.0"), ("发热", "@")]
    for column, (name, (value, style)) in enumerate(zip([*"abc", "text"], values, strict=True)):
        sheet.write(0, column, name)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=style))
    workbook.add_sheet("secret").visibility = 1
    workbook.save("a.xls")
    assert cells(medner.rows("a.xls"), *"abc") == [["007", "2024-03-01", "38.5"]]
    assert "sheet secret: it is hidden" in medner.said


def test_a_formula_with_no_stored_value_is_named(medner):
    save(Path("a.xlsx"), [HEADER, ["P0", "内科", "=A1&B1"], *NOTES, ["P3", "=B2", "今日查房。"]])
    assert found(medner, "a.xlsx", code=3) == [*FOUND, ["P3", "", ""]]
    assert "row 2: its text is a formula with no stored value" in medner.said
    assert "2 formulas" in medner.said


def test_word_and_rtf_in_a_folder_and_rtf_in_a_cell(medner):
    Path("in").mkdir()
    document = docx.Document()
    document.add_paragraph("无发热。")
    row = document.add_table(1, 3).rows[0].cells
    row[0].text, row[1].merge(row[2]).text = "主诉", "咳嗽<3天>"
    document.save("in/a.docx")
    rtf = r"{\rtf1\ansi\ansicpg936{\fonttbl{\f0\fcharset134 CT;}}"
    rtf += r"\f0 \'cd\'b7\'cd\'b4\u21683?\u22013?}"
    Path("in/b.rtf").write_text(rtf)
    save(Path("in/c.csv"), [["text"], [rtf]])
    texts = [record["text"].strip() for record in medner.rows("in", to="a.jsonl")]
    assert texts == ["无发热。\n主诉\t咳嗽<3天>", "头痛咳嗽", "头痛咳嗽"]


def test_records_in_a_web_services_answer(medner):
    records = [dict(zip(HEADER, note, strict=True)) for note in NOTES]
    Path("a.json").write_text(
        json.dumps({"message": "成功", "data": {"total": 2, "list": records}})
    )
    assert found(medner, "a.json") == FOUND
    Path("a.json").write_text(
        json.dumps(records[1] | {"items": [{"名称": "发热待查，原因不明。"}]})
    )
    assert found(medner, "a.json") == FOUND[2:]


def test_a_stray_quote_that_swallows_rows_is_named(medner):
    Path("a.csv").write_text('id,text\n1,"发热\n2,咳嗽\n3,头痛"\n4,"头痛\n三天"\n', "utf-8")
    medner.rows("a.csv")
    assert "line 2: a cell runs over 3 lines" in medner.said
    assert "line 5" not in medner.said


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl", ".spacy"])
def test_several_text_columns_are_each_tagged_and_stay_one_record(medner, suffix):
    rows = [
        ["id", "text", "既往史"],
        ["P1", "咳嗽，三天。", "曾感冒，已愈。"],
        ["P2", "", "头痛，多年。"],
    ]
    medner.rows(save(Path("a.csv"), rows))
    assert "'既往史'. Repeat --text-column" in medner.said
    both = ["--text-column", "text", "--text-column", "既往史"]
    assert cells(medner.rows("a.csv", *both), "record", "id", "column", "text", "start") == [
        ["1", "P1", "text", "咳嗽", "0"],
        ["1", "P1", "既往史", "感冒", "1"],
        ["2", "P2", "text", "", ""],
        ["2", "P2", "既往史", "头痛", "0"],
    ]
    medner("tag", "a.csv", *both, "-o", f"b{suffix}")
    assert "All: 2 records, 3 mentions" in medner("stats", f"b{suffix}")


def test_a_long_cell_is_read_and_the_limit_of_the_csv_module_is_left_alone(medner):
    limit = csv.field_size_limit()
    rows = medner.rows(save(Path("a.csv"), [["id", "text"], ["1", "之" * 140_000 + "发热"]]))
    assert rows[0]["start"] == "140000"
    assert csv.field_size_limit() == limit < 140_000


def test_a_far_coloured_cell_is_nothing_and_a_far_value_is_refused(medner):
    workbook = load_workbook(save(Path("a.xlsx"), [HEADER, *NOTES]))
    workbook.active["XFD1048576"].fill = PatternFill("solid", "FFFF00")
    workbook.save("a.xlsx")
    assert found(medner, "a.xlsx") == FOUND
    workbook.active["XFD3"] = "x"
    workbook.save("a.xlsx")
    assert "2,000 columns" in medner.refusal("tag", "a.xlsx", "-o", "b.csv")


def test_too_many_columns_and_a_workbook_that_unpacks_to_too_much_are_refused(medner):
    save(Path("a.csv"), [["text", *["a"] * 20_000], ["发热", *["1"] * 20_000]])
    assert "2,000 columns" in medner.refusal("tag", "a.csv", "-o", "b.csv")
    with zipfile.ZipFile(
        save_sheets(Path("a.xlsx"), a=[HEADER]), "a", zipfile.ZIP_DEFLATED
    ) as book:
        book.writestr("xl/sharedStrings2.xml", b" " * 60 * 2**20)
    assert "unpacks to 60 MiB" in medner.refusal("tag", "a.xlsx", "-o", "b.csv")
