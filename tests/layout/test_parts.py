import pytest

from medner_spacy.schema.structure import structure_of


def test_fields(nlp):
    found = structure_of(nlp("10:30 血压：120/80 mmHg 腹泻：否；发热？是\n咳嗽（无）\n吸烟 有"))
    pairs = [(found.text[a:b], found.text[c:d]) for a, b, c, d in found.fields]
    expected = [
        ("血压", "120/80 mmHg"),
        ("腹泻", "否"),
        ("发热", "是"),
        ("咳嗽", "无"),
        ("吸烟", "有"),
    ]
    assert pairs == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("病史：□哮喘 ☑痛风", [("哮喘", False), ("痛风", True)]),
        ("哮喘□ 痛风☑", [("哮喘", False), ("痛风", True)]),
        ("吸烟 □有 ☑无 饮酒", [("有", False), ("无", True)]),
        ("发热（×）咳嗽（√）", [("发热", False), ("咳嗽", True)]),
        ("- [x] 发热\n- [ ] 咳嗽", [("发热", True), ("咳嗽", False)]),
        ("二○○八年，王××，3×4cm，● 头痛（ ），咽□痛", []),
    ],
)
def test_boxes(nlp, text, expected):
    found = structure_of(nlp(text))
    labels = [(found.text[box.label_start : box.label_end], box.is_ticked) for box in found.boxes]
    assert labels == expected


@pytest.mark.parametrize(
    "text",
    [
        "项目 参考范围 结果 单位\n血钾 3.5-5.3 3.1 mmol/L\n尿蛋白 阴性 2+\n\n复查 血钾",
        "|项目|参考范围|结果|单位|\n|-|-|-|-|\n|血钾|3.5-5.3|3.1|mmol/L|\n|尿蛋白|阴性|2+||",
        "项目,参考范围,结果,单位\r\n血钾,3.5-5.3,3.1,mmol/L\r\n尿蛋白,阴性,2+,",
        "项目\t参考范围\t结果\t单位\n血钾\t3.5-5.3\t3.1\tmmol/L\n尿蛋白\t阴性\t2+\t\n无发热。",
    ],
)
def test_table_rows_with_their_header(nlp, text):
    found = structure_of(nlp(text))
    (table,) = found.tables
    rows = [{cell.role: found.text[cell.start : cell.end] for cell in row} for row in table.rows]
    assert rows == [
        {"item": "血钾", "reference": "3.5-5.3", "result": "3.1", "unit": "mmol/L"},
        {"item": "尿蛋白", "reference": "阴性", "result": "2+"},
    ]
    assert found.text[slice(*table.rows[0][2][2:4])] == "结果"


def test_turns(nlp):
    found = structure_of(nlp("张医生：咳吗？患者（女）：不咳\n【医生】好"))
    turns = [(turn.role, found.text[turn.body : turn.end].strip()) for turn in found.turns]
    assert turns == [("clinician", "咳吗？"), ("patient", "不咳"), ("clinician", "好")]
    assert structure_of(nlp("诊断：肺炎\n医生：张某")).turns == []
