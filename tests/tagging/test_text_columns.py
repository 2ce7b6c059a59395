"""Long names of places are no prose, and notes are never taken for them."""

from pathlib import Path

import pytest

from .notes import save

NOTE = "发热三天，咳嗽。"


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("科室", "呼吸与危重症医学科第二病区"),
        ("入院科室名称", "感染性疾病科发热门诊（东院）"),
        ("病区", "疼痛科与康复医学联合病房A"),
        ("现住址", "某某省某某市，幸福路18号3单元502室"),
        ("就诊医院", "某某医科大学附属第一医院"),
        ("dept_name", "中西医结合肿瘤内科日间治疗组"),
        ("KSMC", "呼吸与危重症医学科第二病区"),
    ],
)
def test_a_column_of_places_is_not_the_text(medner, heading, cell):
    medner.rows(save(Path("a.csv"), [["编号", heading, "记录"], ["1", cell, NOTE]]))
    assert "Text column: 记录" in medner.said
    assert "More prose" not in medner.said


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("科室", "头痛，已好转。"),
        ("科室", "反复胸闷气促伴双下肢水肿"),
        ("医院", "反复头痛伴恶心在外院治疗无效"),
        ("转出科室", "血压控制不佳，加用硝苯地平"),
        ("去向", "肺部感染加重后转入重症医学科"),
        ("科室意见", "继续抗感染并请示上级医院"),
        ("乙", "慢性阻塞性肺疾病急性加重"),
    ],
)
def test_notes_under_any_heading_are_still_asked_about(medner, heading, cell):
    rows = [["编号", heading, "记录"], ["1", "某某医科大学附属第一医院", NOTE], ["2", cell, NOTE]]
    message = medner.refusal("tag", save(Path("a.csv"), rows), "-o", "b.csv")
    assert message.endswith(f"'{heading}', '记录'.")
