"""What is said of a file. Each fault is made for real, so a message that changes fails here."""

import io
import re
import zipfile
from base64 import b64decode

import openpyxl
import pytest
import spacy

from medner_spacy.serving import spreadsheets
from medner_spacy.serving.choices import Upload
from medner_spacy.serving.messages import reworded
from tests.serving.samples import workbook

HEAD = "住院号,日期,主诉\n"
ROW = "001,2024-03-05,咳嗽三天，无发热。\n"
CHOSEN = {"is_chosen": True, "text_columns": ["主诉"], "patient_column": "住院号"}


@pytest.fixture(scope="module")
def nlp(model):
    nlp = spacy.load(model)
    nlp.max_length = 100
    return nlp


@pytest.fixture
def events_of(nlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(spreadsheets, "load_pipeline", lambda model: nlp)
    (tmp_path / "upload").mkdir()

    def run(content, **choices):
        path = tmp_path / "upload" / ("a.csv" if isinstance(content, str) else "a.xlsx")
        if isinstance(content, dict):
            workbook(path, **content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        events = []
        spreadsheets.answer(Upload(name=path.name, **choices), path, "", events.append)
        return events

    return run


def messages_in(events):
    return [event[kind] for event in events for kind in ("notice", "error") if kind in event]


def small_zip_of_much():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(51 * 2**20))
    return data.getvalue()


SHEET = [["住院号", "主诉"], ["001", "咳嗽"]]
FAULTS = [
    (b"PK\x03\x04 cut short", {}, "a.xlsx：文件已损坏"),
    (b"%PDF-1.7", {}, "不是可读取的表格"),
    (small_zip_of_much, {}, "解压后达 51 MiB"),
    (",".join(["a"] * 2001), {}, "超过 2,000 列"),
    (ROW * 2, {}, "a.csv：未能识别表头"),
    ("", {}, "没有数据行"),
    (HEAD, {}, "没有数据行"),
    ((HEAD + ROW).encode("utf-16-le"), {}, "a.xlsx：字符编码无法识别"),
    (HEAD + "1,2,3,4\n", CHOSEN, "所有行都无法读取。a.csv 第 2 行：表头有 3 列"),
    (HEAD + ROW + '2,,"咳嗽"x\n', CHOSEN, "已跳过 a.csv 第 3 行：单元格的引号不成对"),
    (HEAD + ROW + "2\n", CHOSEN, "缺少 '主诉' 列"),
    (HEAD + ROW + "2,," + "咳" * 101, CHOSEN, "有 101 个字符"),
    (HEAD + '1,,"咳嗽\n2,,发热"\n', CHOSEN, "请检查 a.csv 第 2 行 的引号"),
    ("出院登记\n" + HEAD + ROW, CHOSEN, "表头上方的 1 行"),
    (HEAD + ROW + "合计,1,\n", CHOSEN, "该行是合计"),
    (HEAD + ROW + ",,发热\n", CHOSEN, "1 条记录没有“住院号”"),
    (HEAD + ROW + "2,不详,发热\n", CHOSEN | {"date_column": "日期"}, "最早见于第 2 条"),
    (HEAD + ROW, CHOSEN | {"date_column": "无"}, "没有“无”列"),
    (HEAD + ROW, CHOSEN | {"patient_column": "无"}, "没有“无”列"),
    (HEAD + ROW, CHOSEN | {"text_columns": ["主诉", "无"]}, "没有 '无' 列"),
    (HEAD + ROW, CHOSEN | {"concepts": "甲乙丙"}, "都没有 '甲乙丙'。"),
    (HEAD + ROW, CHOSEN | {"concepts": "咳甲"}, "是否指：咳嗽"),
    (HEAD + ROW, CHOSEN | {"concepts": "哮喘"}, "哮喘：识别结果中没有"),
    (HEAD + ROW, CHOSEN | {"concepts": "高血压3级"}, "按 高血压 处理"),
    (HEAD + ROW, CHOSEN | {"concepts": "甲," * 501}, "最多可指定 500 个"),
    ({"甲": SHEET, "乙": [["id"], [1]]}, CHOSEN, "a.xlsx 工作表“乙”：其中没有所选的列"),
    ({"甲": [*SHEET, [2, "=A1"]]}, CHOSEN, "工作表“甲” 第 3 行：文本是公式"),
]


@pytest.mark.parametrize(("content", "choices", "chinese"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_is_worded_in_both_languages(events_of, tmp_path, content, choices, chinese):
    messages = messages_in(events_of(content() if callable(content) else content, **choices))
    assert any(chinese in message["zh"] for message in messages), messages
    for message in messages:
        assert not re.search("[a-z]+ [a-z]+ [a-z]+", message["zh"])
        assert "--" not in message["en"] and tmp_path.name not in message["en"]


def test_an_unforeseen_message_is_kept():
    assert reworded("Odd {thing}.")[1:] == ("Odd {thing}.", "程序的英文提示：Odd {thing}.")


@pytest.mark.parametrize(
    ("content", "texts", "patient"),
    [
        (HEAD + ROW, ["主诉"], "住院号"),
        ("编号,现病史,既往史\n1,咳嗽三天，无发热。,否认哮喘。\n", ["现病史", "既往史"], None),
        (
            "科室,家庭住址,出院诊断,随访\n"
            "第一附属医院内科住院部一病区,东城区幸福路十八号三单元,慢性阻塞性肺疾病急性加重,仍咳嗽，无发热。\n",
            ["出院诊断", "随访"],
            None,
        ),
    ],
)
def test_the_likely_columns_are_suggested(events_of, content, texts, patient):
    (sheet,) = events_of(content)[-1]["sheets"]
    assert (sheet["text_columns"], sheet["patient_column"]) == (texts, patient)


def test_a_header_that_is_not_recognised_can_be_named(events_of):
    content = "甲,乙\nx,咳嗽三天，无发热。\n"
    assert events_of(content)[-1]["error"]["kind"] == "no_header"
    (sheet,) = events_of(content, text_columns=["乙"])[-1]["sheets"]
    assert sheet["text_columns"] == ["乙"]


def test_findings_are_told_from_notes(events_of):
    (sheet,) = events_of("text,label,start,end,assertion\n咳嗽,SYM,0,2,present\n")[-1]["sheets"]
    assert sheet["is_tagged"]


@pytest.mark.parametrize(("patient_column", "patients"), [("record", 1), (None, 2)])
def test_patients_are_told_apart_by_any_column_or_by_row(events_of, patient_column, patients):
    choices = CHOSEN | {"patient_column": patient_column}
    totals = events_of("record,主诉\n7,咳嗽\n7,发热\n", **choices)[-1]["totals"]
    assert totals == {"records": 2, "findings": 2, "skipped": 0, "patients": patients}


def test_progress_and_notices_stay_few(events_of):
    events = events_of(HEAD + ROW * 450 + "1,2,3,4\n" * 150 + ",,发热\n", **CHOSEN)
    done = [event["done"] for event in events if event.get("total") == 451]
    assert done == sorted(done) and 100 <= len(done) <= 200
    kinds = [message["kind"] for message in messages_in(events)]
    assert (kinds.count("skipped"), kinds.count("no_id")) == (100, 1)
    assert events[-1]["totals"]["skipped"] == 150


def test_the_findings_survive_a_table_that_fails(events_of):
    *events, last = events_of(HEAD + ROW, **CHOSEN, concepts="甲乙丙")
    assert "error" in last
    data = b"".join(b64decode(event["piece"]) for event in events if "piece" in event)
    assert openpyxl.load_workbook(io.BytesIO(data)).active.max_row == 3
